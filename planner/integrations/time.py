"""From the durative actions and timed effects of unified-planning to those of our model."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from planner.integrations.terms import NOWHERE, Terms, unsupported
from planner.model.actions import Action
from planner.model.formulas import Add, And, Delete, Formula, Update
from planner.model.time import DurationBound, DurativeAction, TimedEffect


def durative_action(name: str, action: Any, terms: Terms) -> DurativeAction:
    if action.simulated_effects or action.continuous_effects:
        raise unsupported(f"the simulated or continuous effect of `{action.name}`")
    conditions: dict[str, list[Formula]] = {"start": [], "all": [], "end": []}
    for interval, nodes in action.conditions.items():
        for time in _times_in(interval, action.name):
            conditions[time] += map(terms.formula, nodes)
    parameters = terms.typed(action.parameters)

    def instant(time: str) -> Action:
        own = [
            e
            for at, each in action.effects.items()
            if _instant(at, action.name) == time
            for e in each
        ]
        condition = And(NOWHERE, (*conditions[time], *terms.within_bounds(own)))
        effects = tuple(part for effect in own for part in terms.effects(effect))
        return Action(NOWHERE, name, parameters, condition, effects, ())

    bounds, invariant = (
        tuple(_bounds(action.duration, terms)),
        And(NOWHERE, tuple(conditions["all"])),
    )
    return DurativeAction(
        NOWHERE, name, parameters, bounds, instant("start"), invariant, instant("end"), ()
    )


def _instant(timing: Any, owner: str) -> str:
    if timing.delay or timing.is_global():
        raise unsupported(f"the time `{timing}`, which is no start or end, in `{owner}`")
    return "start" if timing.is_from_start() else "end"


def _times_in(interval: Any, owner: str) -> Iterator[str]:
    first, last = _instant(interval.lower, owner), _instant(interval.upper, owner)
    yield from () if interval.is_left_open() else (first,)
    if first != last:
        yield "all"
        yield from () if interval.is_right_open() else (last,)


def _bounds(duration: Any, terms: Terms) -> Iterator[DurationBound]:
    lower, upper = terms.expression(duration.lower), terms.expression(duration.upper)
    above, below = (
        ">" if duration.is_left_open() else ">=",
        "<" if duration.is_right_open() else "<=",
    )
    is_fixed = lower == upper and (above, below) == (">=", "<=")
    for relation, value in [("=", lower)] if is_fixed else [(above, lower), (below, upper)]:
        yield DurationBound(NOWHERE, relation, value, False)


def timed_effects(problem: Any, terms: Terms) -> tuple[TimedEffect, ...]:
    found: dict[tuple[Fraction, Any], TimedEffect] = {}
    for timing, effects in problem.timed_effects.items():
        for written in effects:
            effect, *others = terms.effects(written)
            is_constant = isinstance(effect, Add | Delete) or (
                isinstance(effect, Update) and isinstance(effect.value, Fraction)
            )
            key = Fraction(timing.delay), written.fluent
            if others or not is_constant or not timing.is_from_start() or key in found:
                raise unsupported(f"the timed effect `{written}` at `{timing}`")
            if not written.is_assignment() and any(True for _ in terms.within_bounds([written])):
                raise unsupported(f"the timed change `{written}` of a bounded fluent")
            found[key] = TimedEffect(NOWHERE, key[0], effect)
    return tuple(sorted(found.values(), key=lambda each: each.time))
