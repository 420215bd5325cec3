"""One run of the planner: read, ground, search, and check the plan."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction

from planner.grounding.grounder import Unsolvable, ground
from planner.grounding.relaxation import Relaxation
from planner.model.definitions import Problem
from planner.model.source import Source
from planner.parsing.plan_reader import read_plan
from planner.run.budget import Budget, LimitReached
from planner.run.diagnostics import Diagnostic, InputError
from planner.run.meter import Meter
from planner.run.results import Cost, PlanResult, PlanStatus, Statistics, exact_cost
from planner.search.base import Search
from planner.search.registry import Method
from planner.task.constants import DEAD_END
from planner.task.task import Task
from planner.validation.checker import Checker

Reader = Callable[[Budget], tuple[Problem, tuple[Diagnostic, ...]]]

_WORK_PER_SLICE = 1 << 40


class Run:
    """Holds the state of a run, so that its statistics can be read at any moment."""

    def __init__(self, method: Method, budget: Budget) -> None:
        self.phase = "parse"
        self.has_unit_costs = True
        self._method = method
        self._budget = budget
        self._meter = Meter(budget)
        self._warnings: tuple[Diagnostic, ...] = ()
        self._seconds = {"parse": 0.0, "ground": 0.0, "search": 0.0}
        self._phase_started: float | None = None
        self._task: Task | None = None
        self._search: Search | None = None

    def solve(self, read: Reader) -> PlanResult:
        try:
            with self._timed("parse"):
                problem, self._warnings = read(self._budget)
            return self._solve(problem)
        except Unsolvable as reason:
            return self._without_plan("unsolvable", str(reason))
        except LimitReached as limit:
            return self._without_plan(limit.status, str(limit))
        except MemoryError:
            return self._without_plan("out-of-memory", "The system has no more memory to give.")

    def statistics(self) -> Statistics:
        seconds = dict(self._seconds)
        if self._phase_started is not None:
            seconds[self.phase] += self._budget.elapsed() - self._phase_started
        task = self._task
        return Statistics(
            atoms=sum(task.is_atom.tolist()) if task else 0,
            actions=task.actions if task else 0,
            initial_h=self._initial_h(),
            expanded=self._meter.expanded,
            evaluated=self._meter.evaluated,
            generated=self._meter.generated,
            parse_seconds=seconds["parse"],
            ground_seconds=seconds["ground"],
            search_seconds=seconds["search"],
        )

    def _initial_h(self) -> Cost | None:
        if not self._task or not self._search or self._search.initial_h in (-1, DEAD_END):
            return None
        return exact_cost(Fraction(self._search.initial_h, self._task.cost_scale))

    def _solve(self, problem: Problem) -> PlanResult:
        with self._timed("ground"):
            task = self._task = self._ground(problem)
        with self._timed("search"):
            search = self._search = self._method.start(task, self._meter)
            try:
                while not search.advance(_WORK_PER_SLICE):
                    pass
            except OverflowError as error:
                message = f"{error}; use smaller costs or fewer decimal places"
                raise InputError([problem.place.error(message)], "unsupported") from None
        if search.plan is None:
            raise Unsolvable(search.why_no_plan())
        return self._checked(problem, task, search.plan)

    def _ground(self, problem: Problem) -> Task:
        relaxation = Relaxation(problem, self._meter)
        self._warnings += tuple(relaxation.undefined_costs())
        return ground(relaxation)

    def _checked(self, problem: Problem, task: Task, actions: list[int]) -> PlanResult:
        """The result for a plan, once the checker has read it back from text and agreed."""
        plan = [task.action_name(action) for action in actions]
        steps = read_plan(Source("<plan>", "\n".join(plan)), problem.domain.actions)
        verdict = Checker(problem).check(steps, self._budget)
        cost = Fraction(sum(task.cost.items[action] for action in actions), task.cost_scale)
        if verdict.cost != exact_cost(problem.initial_cost + cost):
            raise RuntimeError(f"the checker refused the plan, or its cost: {verdict.message}")
        self.has_unit_costs = set(task.cost.tolist()) <= {task.cost_scale}
        self.has_unit_costs &= not problem.initial_cost
        return PlanResult(
            status="solved",
            plan=plan,
            cost=verdict.cost,
            optimal=self._method.proves_optimal(task),
            makespan=verdict.makespan,
            diagnostics=self._warnings,
            stats=self.statistics(),
        )

    def _without_plan(self, status: PlanStatus, message: str) -> PlanResult:
        return PlanResult(
            status=status, message=message, diagnostics=self._warnings, stats=self.statistics()
        )

    @contextmanager
    def _timed(self, phase: str) -> Iterator[None]:
        started = self._budget.elapsed()
        self.phase, self._phase_started = phase, started
        try:
            yield
        finally:
            self._seconds[phase] += self._budget.elapsed() - started
            self._phase_started = None
