"""Finds the capacities that no plan can exceed: those of locks and of renewable numbers."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from planner.grounding.expressions.forms import Linear
from planner.solvers.time.proofs.activities import Activities, Activity, common_divisor


class Capacity(NamedTuple):
    """The activities that run at one time hold `amounts` that add up to at most `size`.

    `rooms` has the literals that say no more than that at most so much is held. A lock has its own
    `literal`, which holds while it is free.
    """

    size: int
    amounts: dict[Activity, int]
    rooms: dict[int, int]
    literal: int | None = None


def capacities(activities: Activities) -> list[Capacity]:
    return [*_locks(activities), *_renewable_numbers(activities)]


def _locks(activities: Activities) -> Iterator[Capacity]:
    """Yields the literals that are only ever taken at a start, and given back at the end."""
    for literal in sorted(activities.initial.intersection(activities.setters)):
        users = dict.fromkeys(activities.setters[literal] + activities.setters[literal ^ 1], 1)
        if all(_borrows(each, literal) for each in users):
            yield Capacity(1, users, {literal: 0}, literal)


def _borrows(activity: Activity, literal: int) -> bool:
    start, end = activity.start, activity.end
    return literal in start.needs and literal ^ 1 in start.sets and literal in end.sets


def _renewable_numbers(activities: Activities) -> Iterator[Capacity]:
    """Yields the fluents that starts move one way and ends move back, each within a limit."""
    limits: dict[int, dict[int, tuple[Linear, bool]]] = {}
    for atom, (form, is_strict) in activities.inequality_of.items():
        if isinstance(form, Linear) and len(form.terms) == 1:
            limits.setdefault(form.terms[0][0], {})[2 * atom] = form, is_strict
    for fluent, own in limits.items():
        users, first = activities.updaters[fluent], activities.fluents.initial[fluent]
        steps = {each: each.start.steps.get(fluent) or 0 for each in users}
        is_returned = all(s and each.end.steps.get(fluent) == -s for each, s in steps.items())
        if first is None or not is_returned or len({s > 0 for s in steps.values()}) != 1:
            continue
        unit = common_divisor(list(steps.values())) * (1 if steps[users[0]] > 0 else -1)
        amounts, rooms = {each: int(step / unit) for each, step in steps.items()}, {}
        for literal, (form, is_strict) in own.items():
            if (weight := form.terms[0][1]) * unit < 0:
                room = Fraction(form.constant + weight * first) / (-weight * unit)
                rooms[literal] = ceil(room) - 1 if is_strict else floor(room)
        sizes = [min(_sizes(each, n, rooms), default=None) for each, n in amounts.items()]
        if None not in sizes:
            yield Capacity(max([0, *filter(None, sizes)]), amounts, rooms)


def _sizes(activity: Activity, amount: int, rooms: dict[int, int]) -> Iterator[int]:
    """Yields limits on what is held in all, just after an activity has started."""
    yield from (rooms[each] + amount for each in activity.start.needs if each in rooms)
    if activity.least > 0:
        yield from (rooms[each] for each in activity.invariant.needs if each in rooms)
