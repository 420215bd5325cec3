"""Regression: breadth-first search backward from the goal, through relevant actions."""

from collections.abc import Iterator
from typing import NamedTuple

from planner.grounding.task.strips import StripsTask, holds, mutex_pair
from planner.search.context import SearchContext
from planner.search.streams import SearchResult, Stream
from planner.support.trace import listed


class Subgoal(NamedTuple):
    """A node of the search. From any state with these literals, `action` leads to the `parent`."""

    literals: frozenset[int]
    parent: int
    action: int


class SubsetIndex:
    """A trie of sorted sets, which finds one that a given set contains."""

    def __init__(self) -> None:
        self._children: list[dict[int, int]] = [{}]
        self._number: dict[int, int] = {}  # for each trie node at which a set ends

    def add(self, items: frozenset[int], number: int) -> None:
        node = 0
        for item in sorted(items):
            node = self._children[node].setdefault(item, len(self._children))
            if node == len(self._children):
                self._children.append({})
        self._number[node] = number

    def subset_of(self, items: frozenset[int]) -> int | None:
        pending = [0]
        while pending:
            node = pending.pop()
            if node in self._number:
                return self._number[node]
            children = self._children[node]
            pending += [children[item] for item in children.keys() & items]
        return None


class Regression:
    """Searches breadth first from the goal, so its plan has the fewest steps.

    A subgoal is dropped if a mutex rules it out, or if it contains an earlier subgoal. The earlier
    one is no deeper, so no shorter plan is lost.
    """

    def __init__(self, context: SearchContext, strips: StripsTask) -> None:
        self._strips = strips
        self._action_name = context.task.action_name
        self._meter = context.meter
        self._subgoals: list[Subgoal] = []
        self._index = SubsetIndex()

    def run(self, optimal: bool) -> Stream:
        trace = self._meter.trace
        reached = self._add(Subgoal(frozenset(self._strips.goal), -1, -1))
        expanded = 0
        while not reached and expanded < len(self._subgoals):
            if trace.is_on:
                trace.line(f"Regress g{expanded}: {self._shown(self._subgoals[expanded].literals)}")
            reached = any(map(self._consider, self._regressions(expanded)))
            expanded += 1
            self._meter.expanded += 1
            yield None
        if reached:
            trace.line(f"The start state satisfies g{len(self._subgoals) - 1}.")
        reason = f"Regression exhausted the subgoals, after {expanded:,}."
        yield SearchResult(self._plan() if reached else None, optimal, reason)

    def _regressions(self, parent: int) -> Iterator[Subgoal]:
        """Yields a subgoal for each action that achieves some literal and contradicts none."""
        strips, wanted = self._strips, self._subgoals[parent].literals
        opposites = {literal ^ 1 for literal in wanted}
        for number in sorted({each for literal in wanted for each in strips.achievers[literal]}):
            action = strips.actions[number]
            self._meter.spend(200)
            if opposites.isdisjoint(action.effects):
                yield Subgoal(
                    wanted.difference(action.effects).union(action.preconditions), parent, number
                )

    def _consider(self, subgoal: Subgoal) -> bool:
        self._meter.generated += 1
        self._meter.spend(500 * len(subgoal.literals))
        clash = mutex_pair(subgoal.literals, self._strips.groups_of)
        earlier = None if clash else self._index.subset_of(subgoal.literals)
        if self._meter.trace.is_on:
            fate = f"g{len(self._subgoals)}: {self._shown(subgoal.literals)}"
            if clash:
                fate = f"dropped, since {' excludes '.join(self._strips.names(clash))}"
            elif earlier is not None:
                fate = f"dropped, since it asks for all of g{earlier}"
            self._meter.trace.line(f"  through {self._action_name(subgoal.action)}, {fate}")
        return not clash and earlier is None and self._add(subgoal)

    def _add(self, subgoal: Subgoal) -> bool:
        """Adds a subgoal. Returns whether the start state satisfies it."""
        self._index.add(subgoal.literals, len(self._subgoals))
        self._subgoals.append(subgoal)
        return all(holds(literal, self._strips.initial) for literal in subgoal.literals)

    def _plan(self) -> list[int]:
        plan, subgoal = [], self._subgoals[-1]
        while subgoal.parent >= 0:
            plan.append(subgoal.action)
            subgoal = self._subgoals[subgoal.parent]
        return plan

    def _shown(self, literals: frozenset[int]) -> str:
        return listed(sorted(self._strips.names(literals)))
