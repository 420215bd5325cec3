"""Mends a schedule that no longer works, and keeps as much of it as it can."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from planner.grounding.task.task import State
from planner.model.actions import VIOLATION
from planner.model.solutions import GaveUp, Schedule, Unsolvable
from planner.solvers.job import Job
from planner.solvers.time.constants import END, GUARD, INSTANT, START, TIMED
from planner.solvers.time.deadlines import last_deletes
from planner.solvers.time.explanation import missed_deadline
from planner.solvers.time.first_plan import StagedSearch, until_finished
from planner.solvers.time.formulation import Formulation
from planner.solvers.time.improvement import followed
from planner.solvers.time.plan_search import ScheduleSearch, can_be_searched
from planner.solvers.time.scheduling import Plans, scheduled
from planner.solvers.time.stage import Stage, Style
from planner.support.scheduler import for_work
from planner.transforms.time.sequential import SequentialProblem, Splitting

Choices = list[list[int]]  # for each event of a plan, the steps that can stand for it


class Mender:
    """Tries a few insertions, the search over plans, and a new ending, until one gives a plan."""

    def __init__(self, stages: StagedSearch, job: Job) -> None:
        assert job.request.mending is not None and isinstance(job.request.given, Schedule)
        self._stages, self._job, self._meter = stages, job, job.meter
        self._mending, self._old = job.request.mending, job.request.given

    def plans(self) -> Plans:
        ways = [self._by_insertions, self._by_annealing]
        tried = []
        for stage in self._stages_to_try():
            tried.append((stage, choices := self._choices(stage)))
            for way in reversed(ways) if self._mending.minds_metric else ways:
                yield from way(stage, choices)
                if self._mending.minds_metric and self._stages.miss is not None:
                    return
        for stage, choices in tried:
            yield from self._with_new_ending(stage, choices)

    def unless_hopeless(self, plans: Plans) -> Plans:
        """Passes on the search for a new plan. If it minds the metric, it gives up on late ones."""
        for found in plans:
            yield found
            if self._mending.minds_metric and self._stages.miss is not None:
                break
        yield from for_work(plans, self._meter.tuning.replanning_work, self._meter)
        assert self._stages.miss is not None
        miss = missed_deadline(self._stages.miss)
        raise GaveUp(f"No plan was found. {miss}", miss.names)

    def _stages_to_try(self) -> Iterator[Stage]:
        """Yields each stage that splits more than the one before."""
        splittings: list[Splitting] = ["few", "envelopes", "all"]
        seen = []
        for splitting in splittings[: 3 - self._mending.minds_metric]:
            if (split := SequentialProblem(self._job.problem, splitting).split) not in seen:
                seen.append(split)
                with suppress(Unsolvable):
                    yield self._stages.stage(Formulation(splitting))

    def _choices(self, stage: Stage) -> Choices:
        """Returns the old events. A timed literal that ends something for good comes last."""
        deadlines = set(last_deletes(stage.sequential.temporal).values())
        origins = [schema.origin for _, schema, _ in stage.timing.steps]
        return sorted(
            filter(None, stage.choices_for(self._old)),
            key=lambda own: (
                stage.timing.table.kind[own[0]] == TIMED and origins[own[0]] in deadlines
            ),
        )

    def _by_annealing(self, stage: Stage, choices: Choices) -> Plans:
        if can_be_searched(stage):
            old = _Replay(stage).forced(choices)
            search = ScheduleSearch(stage, self._job)
            yield from search.mended(old, self._mending.stability, self._stages.note_late)

    def _by_insertions(self, stage: Stage, choices: Choices) -> Plans:
        replay, replayer = _Replay(stage), stage.new_search(0)
        if self._mending.is_midway:
            yield scheduled(stage, followed(replayer, list(chain(*choices))), self._job)
        orders = replay.with_insertions(choices, self._meter.tuning.insertions)
        for steps in for_work(orders, self._meter.tuning.insertions_work, self._meter):
            found = None if steps is None else followed(replayer, steps)
            is_whole = found is not None and len(found.plan) >= len(steps or ())
            yield scheduled(stage, found, self._job) if is_whole else None

    def _with_new_ending(self, stage: Stage, choices: Choices) -> Plans:
        """Takes those of the old steps that can be taken, and searches on from there."""
        search, kinds = stage.new_search(0), stage.timing.table.kind
        stage.steer(search, Style(), False)
        while choices and kinds[choices[-1][0]] == TIMED:
            choices = choices[:-1]
        search.restart(list(chain(*choices)))
        yield from for_work(
            until_finished(search), self._meter.tuning.timed_attempt_work, self._meter
        )
        if search.plan is not None:
            yield scheduled(stage, followed(stage.new_search(0), search.plan), self._job)


class _Outcome(NamedTuple):
    """The steps that were taken, the number of events that they stand for, and the state then."""

    steps: list[int]
    events: int
    state: State


class _Replay:
    """Runs events with no regard to time. It takes each helper step as soon as that applies."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._task, self._simulator = (
            stage,
            stage.context.task,
            stage.context.simulator,
        )
        table, self._helpers, self._excuses = stage.timing.table, list[int](), list[int]()
        self._start_of: dict[int, list[int]] = {}
        for step, (_, schema, _) in enumerate(stage.timing.steps):
            if table.is_helper[step] and table.kind[step] == INSTANT:
                is_excuse = getattr(schema.origin, "meaning", "") == VIOLATION
                (self._excuses if is_excuse else self._helpers).append(step)
            elif table.kind[step] == START:
                self._start_of.setdefault(table.instance[step], []).append(step)
        self._achievers = self._task.effect.transposed(self._task.facts)

    def _taken(self, choices: Choices, is_forced: bool = False) -> Iterator[_Outcome]:
        """Yields the outcome before each event and at the end, up to one that cannot happen."""
        state, steps, helpers = self._stage.context.initial_state(), list[int](), self._helpers
        applies, apply = self._simulator.applies, self._simulator.apply
        for position in range(len(choices) + 1):
            own = choices[position] if position < len(choices) else None
            self._stage.meter.spend(300 + 30 * len(helpers))
            waiting, helpers = helpers + (self._excuses if own is None else []), []
            for step in waiting:
                if is_due := applies(state, step):
                    apply(state, step)
                (steps if is_due else helpers).append(step)
            yield _Outcome(steps, position, state)
            if own is not None and not any(applies(state, each) for each in own):
                own = self._overtaking(choices, position, state)
            usable = [each for each in own or () if applies(state, each)]
            if own is None or not (usable or is_forced):
                return
            steps.append((usable or own)[-1])
            apply(state, steps[-1])

    def _overtaking(self, choices: Choices, position: int, state: State) -> list[int]:
        """Moves a near event before one that it enables. Returns the event that then comes next.

        Steps that overlap in time may not work in the order of their starts.
        """
        simulator, end = self._simulator, position + self._stage.meter.tuning.overtaking_events
        for later in range(position + 1, min(end, len(choices))):
            for step in (each for each in choices[later] if simulator.applies(state, each)):
                simulator.apply(state, step)
                enables = any(simulator.applies(state, each) for each in choices[position])
                simulator.undo(state)
                if enables:
                    choices.insert(position, choices.pop(later))
                    return choices[position]
        return choices[position]

    def forced(self, choices: Choices) -> list[int]:
        """Returns a step for each event, whether it applies or not, and the helper steps."""
        *_, last = self._taken(choices, is_forced=True)
        return last.steps

    def with_insertions(self, choices: Choices, most: int) -> Iterator[list[int] | None]:
        """Yields the orders that reach the goal with all these events and up to so many more."""
        *_, (steps, done, state) = self._taken(choices)
        if done == len(choices) and self._task.is_goal(state):
            yield steps
            return
        lacking, closer = self._lacking(choices, done, state), []
        for longer in self._insertions(choices, done, lacking) if most else ():
            *_, (steps, reached, after) = self._taken(longer)
            left = len(longer) - reached, len(self._lacking(longer, reached, after))
            yield steps if left == (0, 0) else None
            if (0, 0) < left <= (len(choices) - done, len(lacking)):
                closer.append((left, longer))
        closer.sort(key=lambda each: each[0])
        for _, longer in closer[: self._stage.meter.tuning.insertion_branches]:
            yield from self.with_insertions(longer, most - 1)

    def _lacking(self, choices: Choices, done: int, state: State) -> set[int]:
        """Returns the facts that the next event lacks, or at the end those that the goal lacks."""
        task, facts = self._task, set(state.facts)
        needs = (
            map(task.precondition.row, choices[done])
            if done < len(choices)
            else [task.goal.tolist()]
        )
        return min((set(each) - facts for each in needs), key=len)

    def _insertions(self, choices: Choices, done: int, lacking: set[int]) -> Iterator[Choices]:
        """Yields the plan with one more action that may supply what lacks, from the last place."""
        task, table, applies = self._task, self._stage.timing.table, self._simulator.applies
        is_direct = any(task.variable_of.items[fact] < task.basic_variables for fact in lacking)
        useful = {step for fact in lacking for step in self._achievers.row(fact)}
        if not is_direct or task.conditional_effect.count:
            useful = set(range(task.actions))
        ways = [[step] for step in sorted(useful) if table.kind[step] not in (GUARD, TIMED)]
        ways += [
            [s, end]
            for [end] in ways
            if table.kind[end] == END
            for s in self._start_of.get(table.instance[end], ())
        ]
        found = []
        for _, position, state in self._taken(choices[:done]):
            self._stage.meter.spend(30 * len(ways))
            found += [(position, way) for way in ways if applies(state, way[0])]
        for position, way in sorted(found, key=lambda each: -each[0]):
            yield [*choices[:position], *([step] for step in way), *choices[position:]]
