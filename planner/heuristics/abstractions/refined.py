"""Abstractions that are refined where their plans fail in the real task."""

import random
from collections.abc import Iterator

from planner.grounding.task.constants import DEAD_END
from planner.grounding.task.simulator import Simulator
from planner.grounding.task.task import State, Task
from planner.heuristics.abstractions.cartesian import Refinement
from planner.heuristics.abstractions.patterns import Pattern, PatternDatabase
from planner.heuristics.abstractions.projection import Projector
from planner.heuristics.abstractions.saturation import RemainingCosts
from planner.heuristics.landmarks.discovery import Landmarks
from planner.heuristics.relaxation.hff import HFF
from planner.heuristics.relaxation.relaxed_task import UNIT_COSTS
from planner.support.meter import Meter


def cartesian_databases(
    task: Task, projector: Projector, meter: Meter
) -> Iterator[PatternDatabase]:
    """Yields an abstraction for each landmark of a STRIPS task, and another for each goal."""
    state, full = State(task), RemainingCosts(task, meter)
    Simulator(task, meter).start(state)
    hff, start = HFF(task, meter, UNIT_COSTS), set(task.initial.tolist())
    if hff.evaluate(state) == DEAD_END:
        return
    readers = task.precondition.transposed(task.facts)
    targets = [(fact, False) for fact in Landmarks(hff, state, meter).facts.tolist()]
    targets += [(fact, True) for fact in task.goal.tolist()]
    targets = [each for each in targets if each[0] not in start]
    for fact, is_goal in targets:
        refinement = Refinement(task, projector.changers, fact, meter)
        if is_goal:
            refinement.allow_all()
        else:
            refinement.allow_those_before(readers)
        projection = refinement.refined(meter.tuning.cartesian_work // len(targets))
        full.reset()
        distance = full.distances(projection, -1)
        yield PatternDatabase(projection, distance, full.claim(projection, distance))


class PatternRefiner:
    """Grows a large pattern from each goal in turn (Rovner, Sievers and Helmert 2019).

    It adds a variable on which the abstract plan fails, until there is no room. Each round of goals
    allows more room than the last.
    """

    def __init__(self, task: Task, projector: Projector, meter: Meter) -> None:
        self._task, self._projector, self._meter = task, projector, meter
        self._random, self._costs = random.Random(0), RemainingCosts(task, meter)
        self._variable_of = task.variable_of.tolist()
        self._simulator, self._state, self._values = (
            Simulator(task, meter),
            State(task),
            State(task),
        )

    def databases(self) -> Iterator[PatternDatabase | None]:
        """Yields each new database, and None between the steps of its work."""
        goals = [self._variable_of[fact] for fact in self._task.goal.tolist()]
        goals = [variable for variable in goals if variable < self._task.basic_variables]
        seen: set[Pattern] = set()
        for room, patterns in self._meter.tuning.refined_patterns:
            for goal in self._random.sample(goals, min(patterns, len(goals))):
                yield from self._grown(goal, room, seen)

    def _grown(self, goal: int, room: int, seen: set[Pattern]) -> Iterator[PatternDatabase | None]:
        pattern: Pattern = ()
        wanted, refused, best = [goal], set[int](), None
        while wanted and len(refused) < self._meter.tuning.most_pattern_refusals:
            larger = tuple(sorted((*pattern, added := self._random.choice(wanted))))
            if (projection := self._projector.project(larger, room)) is None:
                refused.add(added)
            else:
                self._costs.reset()
                pattern, best = larger, (projection, self._costs.distances(projection, -1))
                self._simulator.start(self._state)
                self._projector.abstract(self._state, self._values)
                start = projection.number(self._values, self._state)
                wanted = self._flaws(self._costs.plan(*best, start))
            wanted = [each for each in wanted if each not in refused and each not in pattern]
            yield None
        if best is not None and pattern not in seen:
            seen.add(pattern)
            yield PatternDatabase(*best, self._costs.claim(*best))

    def _flaws(self, steps: list[list[int]]) -> list[int]:
        """Runs an abstract plan, and returns the basic variables on which it fails."""
        task, simulator, state = self._task, self._simulator, self._state
        needed = task.goal.tolist()
        for actions in steps:
            self._meter.spend(200 * len(actions))
            if (action := next((a for a in actions if simulator.applies(state, a)), None)) is None:
                needed = task.precondition.row(self._random.choice(actions))
                break
            simulator.apply(state, action)
        unmet = [self._variable_of[f] for f in needed if state.facts[self._variable_of[f]] != f]
        return [variable for variable in unmet if variable < task.basic_variables]
