"""Chooses patterns by saturated cost partitioning (Seipp 2019)."""

from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import NamedTuple

from planner.grounding.task.task import Task
from planner.heuristics.abstractions.projection import Projection, Projector
from planner.heuristics.abstractions.saturation import RemainingCosts, is_informative
from planner.support.containers.arrays import Ints
from planner.support.meter import Meter

Pattern = tuple[int, ...]


class PatternDatabase(NamedTuple):
    """A projection, its goal distances under the full costs, and the sum of its saturated costs."""

    projection: Projection
    distance: Ints
    saturated_cost: int


def useful_databases(
    task: Task, projector: Projector, meter: Meter
) -> Iterator[PatternDatabase | None]:
    """Tries one pattern at a time, and yields its database if it is useful, and otherwise None.

    A pattern is useful if it has a positive distance under the costs that the smaller patterns have
    left. Each pass starts again from the full costs, skips the patterns already chosen, and gets
    twice the work.
    """
    remaining, full = RemainingCosts(task, meter), RemainingCosts(task, meter)
    graph = CausalGraph(task, projector, meter)
    settled: set[Pattern] = set()
    too_large: set[Pattern] = set()
    transitions = 0
    for passes in count():
        remaining.reset()
        work, known = meter.tuning.pattern_pass_work * 2**passes, len(settled)
        for pattern in graph.interesting_patterns(too_large):
            if pattern in settled:
                continue
            before, database = meter.work, None
            if (projection := projector.project(pattern, meter.tuning.pattern_transitions)) is None:
                too_large.add(pattern)
            elif is_informative(distance := remaining.distances(projection, -1)):
                remaining.claim(projection, distance)
                full.reset()
                distance = full.distances(projection, -1)
                database = PatternDatabase(projection, distance, full.claim(projection, distance))
                settled.add(pattern)
                transitions += projection.sources.size + projection.states
            meter.spend(1000)
            work -= meter.work - before
            yield database
            if transitions > meter.tuning.all_patterns_transitions:
                return
            if work <= 0:
                break
        if work > 0 and len(settled) == known:
            return


class CausalGraph:
    """The dependencies between the variables that a pattern may have."""

    def __init__(self, task: Task, projector: Projector, meter: Meter) -> None:
        self._task, self._projector, self._meter = task, projector, meter
        self._variable_of = task.variable_of.tolist()
        self._usable = set(range(task.basic_variables))
        self._goals = {self._variable_of[fact] for fact in task.goal.tolist()} & self._usable
        self._readers = task.precondition.transposed(task.facts)
        self._additions = cache(self._find_additions)

    def interesting_patterns(self, too_large: set[Pattern]) -> Iterator[Pattern]:
        """Yields the connected patterns in which each variable leads to a goal, smallest first."""
        level: dict[Pattern, None] = {(goal,): None for goal in sorted(self._goals)}
        yield from level
        while level:
            smaller, level = level, {}
            for pattern in smaller:
                if pattern in too_large:
                    continue
                additions = set().union(*map(self._additions, pattern)).difference(pattern)
                self._meter.spend(200 * len(additions))
                for variable in sorted(additions):
                    larger = tuple(sorted((*pattern, variable)))
                    if larger not in level:
                        level[larger] = None
                        yield larger

    def _find_additions(self, variable: int) -> set[int]:
        """Returns the variables that this one depends on, and the goal variables it affects."""
        task = self._task
        needed: set[int] = set()
        changed: set[int] = set()
        for action in self._projector.changers.row(variable):
            self._meter.spend(200)
            needed.update(task.precondition.row(action))
            changed.update(task.effect.row(action))
            first = task.first_conditional.items
            for effect in range(first[action], first[action + 1]):
                self._meter.spend(200)
                facts = task.conditional_effect.row(effect)
                changed.update(facts)
                if any(self._variable_of[fact] == variable for fact in facts):
                    needed.update(task.conditional_condition.row(effect))
        for fact in range(task.first_fact.items[variable], task.first_fact.items[variable + 1]):
            for action in self._readers.row(fact):
                self._meter.spend(100)
                changed.update(task.effect.row(action))
        causes = {self._variable_of[fact] for fact in needed} & self._usable
        return causes | {self._variable_of[fact] for fact in changed} & self._goals
