"""Finds the values past which a fluent makes no difference, so that a state can stop counting.

A counter that only rises, and that a goal only compares with 1, has the two values 0 and "1 or
more". Without this, a small task with such a counter would have endless states.
"""

from collections.abc import Collection, Iterable
from fractions import Fraction
from math import ceil, floor

from planner.grounding.expressions.fluents import FluentUpdate
from planner.grounding.expressions.forms import Linear, fluents_in
from planner.grounding.propositional.comparisons import Inequality
from planner.support.numbers import Rational

Range = tuple[int | None, int | None]


def saturation_ranges(
    fluents: Collection[int],
    scales: dict[int, int],
    updates: Iterable[FluentUpdate],
    inequalities: Iterable[Inequality],
) -> dict[int, Range]:
    """Returns the lowest and the highest stored value that matter, for some of these fluents.

    A fluent qualifies if no update reads it, each comparison reads it alone, and it only rises or
    only falls between assignments. Every value past its range then satisfies the same comparisons,
    now and after any updates. One that nothing reads has the range (0, 0), in any unit.
    """
    thresholds: dict[int, list[Rational]] = {fluent: [] for fluent in fluents}
    for form, _ in inequalities:
        if isinstance(form, Linear) and len(form.terms) == 1 and form.terms[0][0] in scales:
            [(fluent, weight)] = form.terms
            if fluent in thresholds and weight:
                thresholds[fluent].append(-Fraction(form.constant) / weight * scales[fluent])
        else:
            for fluent in fluents_in(form):
                thresholds.pop(fluent, None)
    can_rise, can_fall = set[int](), set[int]()
    for update in updates:
        for fluent in fluents_in(update.amount):
            thresholds.pop(fluent, None)
        if update.is_additive:
            step = update.fixed_step
            can_rise.update([update.fluent] if step is None or step > 0 else ())
            can_fall.update([update.fluent] if step is None or step < 0 else ())
    ranges: dict[int, Range] = {}
    for fluent, values in thresholds.items():
        if not values:
            ranges[fluent] = 0, 0
        elif fluent in can_rise and fluent not in can_fall:
            ranges[fluent] = None, floor(max(values)) + 1
        elif fluent in can_fall and fluent not in can_rise:
            ranges[fluent] = ceil(min(values)) - 1, None
    return ranges
