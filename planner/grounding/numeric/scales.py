"""Chooses how the value of each fluent is stored.

A fluent is *scaled* if some whole number of steps makes a unit, and each of its values is a whole
number of steps. A state then holds that integer. Any other fluent is *boxed*: the state holds a
position in a list of exact fractions, which is far slower.
"""

from collections.abc import Collection, Sequence
from fractions import Fraction
from math import lcm

from planner.grounding.expressions.fluents import FluentUpdate
from planner.grounding.expressions.forms import Form, Linear
from planner.support.numbers import Rational

_FINEST_SCALE = 10**9


def scales_of(
    initial: Sequence[Rational | None], fluents: Collection[int], updates: Collection[FluentUpdate]
) -> dict[int, int]:
    """Returns the steps in a unit, for each of the fluents that can be scaled.

    A fluent that is halved again and again outgrows every scale, and so does all that it feeds.
    """
    scales = {fluent: (initial[fluent] or 0).denominator for fluent in fluents}
    readers: dict[int, list[FluentUpdate]] = {}
    for update in updates:
        for fluent, _ in update.amount.terms if isinstance(update.amount, Linear) else ():
            readers.setdefault(fluent, []).append(update)
    waiting = list(updates)
    while waiting:
        fluent, _, amount = waiting.pop()
        if fluent not in scales:
            continue
        linear = in_steps(amount, scales)
        scale = lcm(scales[fluent], denominator_of(linear)) if linear else _FINEST_SCALE + 1
        if scale > _FINEST_SCALE:
            del scales[fluent]
        elif scale > scales[fluent]:
            scales[fluent] = scale
        else:
            continue
        waiting += readers.get(fluent, ())
    return scales


def in_steps(form: Form, scales: dict[int, int]) -> Linear | None:
    """Returns the form over stored integers, or None unless it is linear in scaled fluents."""
    if not isinstance(form, Linear) or any(fluent not in scales for fluent, _ in form.terms):
        return None
    terms = [(f, w if scales[f] == 1 else Fraction(w, scales[f])) for f, w in form.terms]
    return Linear(tuple(terms), form.constant)


def denominator_of(form: Linear) -> int:
    return lcm(form.constant.denominator, *(weight.denominator for _, weight in form.terms))
