"""Finds an optimal schedule by CP-SAT, for a task in which no activity needs to occur twice.

It solves up to three models, and stops once a plan reaches the bound. The first has no gaps between
events, which is the fastest. Its orders of events may leave no room for the gaps, so the second has
them. The third takes all that the checker accepts: tiny gaps, and durations that are a little off.
"""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from fractions import Fraction
from itertools import filterfalse, groupby
from math import ceil, floor
from queue import SimpleQueue
from typing import Any

from ortools.sat.python import cp_model

from planner.grounding.task.task import State, Task
from planner.model.solutions import GaveUp, Unsolvable
from planner.model.time import SEPARATION, TimedEffect
from planner.solvers.job import Job
from planner.solvers.time.constants import END, GUARD, TICKS_PER_UNIT
from planner.solvers.time.first_plan import StagedSearch
from planner.solvers.time.formulation import LENIENT, SPLIT, Formulation
from planner.solvers.time.improvement import Improver
from planner.solvers.time.proofs.activities import Activity, common_divisor
from planner.solvers.time.proofs.certificate import Certificate
from planner.solvers.time.proofs.constraint_model import ConstraintModel, Precision, TooLarge
from planner.solvers.time.proofs.scheduling_problem import SchedulingProblem
from planner.solvers.time.scheduling import scheduled
from planner.solvers.time.stage import Stage
from planner.solvers.time.timetable import Timetable
from planner.support.cp_sat import solving
from planner.transforms.time.durations import reads_duration

Events = list[tuple[int, Activity, bool]]
Timetables = Generator[Timetable | None, None, None]

_PLAY = 4 * SEPARATION  # for each step: more than its two gaps and its tolerance can add or save


class OptimalSearch:
    """Improves on the `best` plan, if there is one, and raises the certificate's bound."""

    def __init__(
        self, problem: SchedulingProblem, job: Job, certificate: Certificate, best: Timetable | None
    ) -> None:
        self.best, self.is_proved = best, False
        self._problem, self._job, self._certificate = problem, job, certificate
        self._stages = StagedSearch(job, boxed=True)
        self._play = _PLAY * len(problem.partition)

    def timetables(self) -> Timetables:
        """Yields ever better plans. Unless it raises, the best one is then proved optimal."""
        grain = self._problem.activities.grain
        is_coarse = grain > self._play  # then the tolerance allows no other order of events
        fine, finest = common_divisor([grain, SEPARATION]), Fraction(1, TICKS_PER_UNIT)
        fine, finest = max(fine, finest), common_divisor([grain, finest]) if is_coarse else finest
        margin = 2 * finest * len(self._problem.partition)  # for putting all events in a row
        gapless = Precision(max(grain, finest), 0, Fraction(0), max(grain, finest))
        usual = Precision(fine, ceil(SEPARATION / fine), Fraction(0), grain if is_coarse else fine)
        lenient = Precision(finest, 1, SEPARATION + margin, grain if is_coarse else finest)
        for precision in (gapless, usual, lenient):
            try:
                model = ConstraintModel(self._problem, precision)
            except TooLarge:
                raise GaveUp("The times or costs have too many digits for a proof.") from None
            is_loose = precision is gapless and (is_coarse or not model.has_limits)
            ways = [SPLIT, SPLIT._replace(has_small_gaps=True), LENIENT]
            yield from self._solved(
                model, is_loose or precision is lenient, ways[: 3 if precision is lenient else 1]
            )
            if self.is_proved:
                return
        raise GaveUp("No schedule was found for the best order of events.")

    def _solved(
        self, model: ConstraintModel, loses_no_plan: bool, ways: list[Formulation]
    ) -> Timetables:
        """Solves a model. If it `loses_no_plan`, its bounds hold for the task."""
        certificate, last, has_solution = self._certificate, None, False
        if self.best is not None:
            most = floor(
                (certificate.value_of(self.best) - model.start) / model.unit + Fraction(1, 2)
            )
            model.model.add(model.objective <= most)
        if certificate.bound is not None and not loses_no_plan:
            model.model.add(
                model.objective >= floor((certificate.bound - model.start) / model.unit)
            )
        with closing(_progress(model, self._job)) as progress:
            for news in progress:
                if isinstance(news, list):
                    has_solution, last = True, self._timetable(news, ways)
                    if last is not None and (self.best is None or last.rank < self.best.rank):
                        self.best = last
                        yield last
                elif news is not None and loses_no_plan:
                    certificate.raise_to(model.start + model.unit * news)
                if self.best is not None and certificate.is_reached_by(self.best):
                    self.is_proved = True
                    return
                yield None
        if loses_no_plan and last is not None:
            self.is_proved = certificate.is_within(last, self._problem.costs.per_time * self._play)
        elif loses_no_plan and not has_solution and self.best is None:
            actions = self._job.problem.domain.durative_actions.values()
            reason = "No schedule of the actions meets all their conditions and the goal."
            raise (GaveUp if any(map(reads_duration, actions)) else Unsolvable)(reason)

    def _timetable(self, events: Events, ways: list[Formulation]) -> Timetable | None:
        """Returns a schedule with this order of events, in the first formulation that has one."""
        for formulation in ways:
            with suppress(Unsolvable):
                stage = self._stages.stage(formulation)
                plan = Improver(stage, 0).tidied(list(_steps_in_order(stage, events)))
                if found := scheduled(stage, plan, self._job):
                    return found.timetable
        return None


def _steps_in_order(stage: Stage, events: Events) -> Iterator[int]:
    """Yields a stage's steps for the events. At one time it prefers ends, and then short steps."""
    timing, steps = stage.timing, dict[object, list[int]]()
    for step, (_, schema, _) in enumerate(timing.steps):
        stage.meter.spend(500)
        if (kind := timing.table.kind[step]) != GUARD:
            name = schema.origin if isinstance(schema.origin, TimedEffect) else timing.name_of(step)
            steps.setdefault((name, kind == END), []).append(step)
    state = stage.context.initial_state()
    events = sorted(events, key=lambda e: (e[0], e[1].time is not None, not e[2], e[1].least))
    for _, group in groupby(events, key=lambda each: each[0]):
        waiting = [
            steps.get((each.name if each.time is None else each.origin, is_end), [])
            for _, each, is_end in group
        ]
        while (step := _next_step(stage.context.task, state, waiting)) >= 0:
            waiting.remove(next(own for own in waiting if step in own))
            stage.context.simulator.apply(state, step)
            yield step


def _next_step(task: Task, state: State, waiting: list[list[int]]) -> int:
    """Returns a step that applies, if possible one that spoils no other event, or else -1."""
    facts, variable_of = set(state.facts), task.variable_of.items

    def harm(ready: tuple[list[int], int]) -> bool:
        own, step = ready
        lost = {state.facts[variable_of[f]] for f in task.effect.row(step) if f not in facts}
        others = (each for each in waiting if each and each is not own)
        return any(
            all(lost.intersection(task.precondition.row(s)) for s in each) for each in others
        )

    ready = [(own, s) for own in waiting for s in own if facts.issuperset(task.precondition.row(s))]
    return next(filterfalse(harm, ready), ready[0])[1] if ready else -1


class _Listener(cp_model.CpSolverSolutionCallback):
    def __init__(self, model: ConstraintModel, news: SimpleQueue[Any]) -> None:
        super().__init__()
        self._model, self._news = model, news

    def on_solution_callback(self) -> None:
        self._news.put(list(self._model.events(self)))


def _progress(model: ConstraintModel, job: Job) -> Generator[Events | int | None, None, None]:
    """Yields each solution and each bound on the objective, up to the optimum."""
    solver, news = cp_model.CpSolver(), SimpleQueue[Any]()
    solver.parameters.num_workers = job.request.jobs
    solver.best_bound_callback = lambda bound: news.put(floor(bound))
    listener = _Listener(model, news)
    with closing(solving(solver, model.model, job.meter.budget, news, listener)) as items:
        for item in items:
            if not isinstance(item, cp_model.CpSolverStatus):
                yield item
            elif item == cp_model.OPTIMAL:
                yield round(solver.objective_value)
            elif item != cp_model.INFEASIBLE:
                raise GaveUp(f"CP-SAT has stopped: {solver.solution_info() or item.name}.")
