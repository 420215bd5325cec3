"""Finds the tokens of a STRIPS task: things that are always in just one place, such as a block."""

from collections.abc import Iterator
from functools import cache, reduce
from heapq import heappop, heappush
from math import inf
from operator import and_, or_
from typing import NamedTuple

from planner.grounding.task.task import Task
from planner.support.meter import Meter


class Move(NamedTuple):
    """An action takes a token from one place to another. `excluded` facts are false beside it."""

    source: int
    target: int
    cost: int
    excluded: int


class Token:
    """A mutex group in which one fact, its *place*, always holds. A set of facts is a bit mask.

    `ends` are the places that go with the goal. `before_first` has for each place the facts that
    are false whenever the token leaves it, and `before_last` those for when it reaches an end.
    """

    def __init__(self, places: list[int], moves: list[Move], ends: list[int]) -> None:
        self.places, self.moves, self.ends = places, moves, _mask(ends)
        self._from: dict[int, list[Move]] = {place: [] for place in places}
        for move in moves:
            self._from[move.source].append(move)
        self.before_first = {p: _common(own) for p, own in self._from.items()}
        self.before_last = _common([each for each in moves if self.ends >> each.target & 1])
        self.distances = cache(self._distances)

    def _distances(self, place: int) -> dict[int, int]:
        """Returns the cost to each place by one move or more."""
        found: dict[int, int] = {}
        waiting = sorted((move.cost, move.target) for move in self._from[place])
        while waiting:
            cost, place = heappop(waiting)
            if place not in found:
                found[place] = cost
                for move in self._from[place]:
                    heappush(waiting, (cost + move.cost, move.target))
        return found

    def to_an_end(self, place: int) -> float:
        return min((c for p, c in self.distances(place).items() if self.ends >> p & 1), default=inf)


def tokens_of(task: Task, meter: Meter) -> list[Token]:
    """Returns tokens of which no two have a fact or an action in common."""
    first = task.first_fact.tolist()
    groups = [list(range(first[v], first[v + 1])) for v in range(task.variables)]
    groups += map(task.mutex_groups.row, range(task.mutex_groups.count))
    rivals = [0] * task.facts
    for group in groups:
        mask = _mask(group)
        meter.spend(300 * len(group))
        for fact in group:
            rivals[fact] |= mask & ~(1 << fact)
    variable_of, changers = task.variable_of.tolist(), task.effect.transposed(task.facts)

    def excluded(action: int) -> int:
        facts = task.precondition.row(action) + task.effect.row(action)
        return reduce(or_, map(rivals.__getitem__, facts), 0)

    def steps(group: list[int]) -> Iterator[tuple[int, int, int] | None]:
        """Yields the source, target and action of each move, and None for any other change."""
        places, variables = set(group), sorted({variable_of[fact] for fact in group})
        facts = (fact for v in variables for fact in range(first[v], first[v + 1]))
        for action in sorted({action for fact in facts for action in changers.row(fact)}):
            meter.spend(2000)
            needed, made = task.precondition.row(action), task.effect.row(action)
            sources, targets = places.intersection(needed), places.intersection(made)
            if len(sources) == len(targets) == 1:
                yield from [(*sources, *targets, action)] * (sources != targets)  # type: ignore[misc]
            elif targets or _may_remove(places, needed, made, variable_of, set(variables)):
                yield None

    candidates, start = [], set(task.initial.tolist())
    for group in {tuple(sorted(each)): each for each in groups}.values():
        if len(start.intersection(group)) == 1:
            own = []
            for step in steps(group):
                if step is None:
                    break
                own.append(step)
            else:
                candidates.append((group, own))
    tokens, taken, covered = [], set[int](), set[int]()
    against_goal = reduce(or_, map(rivals.__getitem__, task.goal.tolist()), 0)
    for group, own in sorted(candidates, key=lambda each: len(each[1])):
        ends, actions = [f for f in group if not against_goal >> f & 1], {a for *_, a in own}
        if own and taken.isdisjoint(actions) and covered.isdisjoint(group):
            taken |= actions
            covered.update(group)
            others = ~_mask(group)
            moves = [Move(s, t, task.cost.items[a], excluded(a) & others) for s, t, a in own]
            tokens.append(Token(group, moves, ends))
    return tokens


def _may_remove(
    places: set[int], needed: list[int], made: list[int], variable_of: list[int], own: set[int]
) -> bool:
    """Returns whether an action sets a variable that may have one of the places as its value."""
    known = {variable_of[fact]: fact for fact in needed}
    changed = own.intersection(variable_of[fact] for fact in made)
    is_elsewhere = not places.isdisjoint(needed)
    return any(known[v] in places if v in known else not is_elsewhere for v in changed)


def _mask(facts: list[int]) -> int:
    return sum(1 << fact for fact in facts)


def _common(moves: list[Move]) -> int:
    return reduce(and_, (each.excluded for each in moves)) if moves else 0
