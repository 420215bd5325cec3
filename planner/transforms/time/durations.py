"""Takes `?duration` out of the conditions and effects of a durative action."""

from collections.abc import Container, Iterable
from dataclasses import replace
from fractions import Fraction

from planner.model.formulas import (
    DURATION,
    Add,
    And,
    Arithmetic,
    Atom,
    Comparison,
    Delete,
    Effect,
    Expression,
    Formula,
    FunctionTerm,
    SimpleEffect,
    Update,
    conjuncts,
)
from planner.model.time import SEPARATION, DurationBound, DurativeAction
from planner.model.traversal import (
    function_terms,
    numeric_parts,
    terms_read,
    with_effects,
    with_sides,
    with_signed_leaves,
    with_terms,
)

# The start of the name of a function that remembers a duration. No name in a file has a space.
REMEMBERED = "duration of "

_PARTS = (2, 4, 10)


def reads_duration(action: DurativeAction) -> bool:
    """Returns whether a condition or an effect uses the duration."""
    plain = replace(action, bounds=()).timeless()
    parts = numeric_parts([plain.precondition, *plain.effects])
    return any(term.function == DURATION for part in parts for term in terms_read(part))


def is_fixed(action: DurativeAction) -> bool:
    return any(bound.relation == "=" and not bound.at_end for bound in action.bounds)


def has_sampled_duration(action: DurativeAction) -> bool:
    """Returns whether `variants` tries only some of the durations that an action may have."""
    return reads_duration(action) and not is_fixed(action)


def without_duration(action: DurativeAction) -> DurativeAction | None:
    """Returns the variant of duration 0, whose `over all` conditions hold trivially.

    Returns None if it has no such condition, or plainly cannot last 0.
    """
    start, end, nothing = action.start, action.end, And(action.span, ())
    is_long = any(
        each.relation[0] != "<" and isinstance(each.expression, Fraction) and each.expression > 0
        for each in action.bounds
    )
    used = {*conjuncts(start.precondition), *(e.atom for e in start.effects if isinstance(e, Add))}
    interferes = any(
        Delete(e.span, e.atom) in start.effects if isinstance(e, Add) else e.atom in used
        for e in end.effects
        if isinstance(e, Add | Delete)
    )
    if is_long or interferes or not action.has_over_all:
        return None
    spanning = tuple(replace(each, over_all=nothing) for each in action.spanning)
    return _lasting(replace(action, invariant=nothing, spanning=spanning), Fraction(0), ())


def variants(action: DurativeAction, changing: Container[str]) -> list[DurativeAction]:
    """Returns actions that stand for this one, with no strict bound and no use of the duration.

    If the duration is used and the planner may choose it, there is a variant for each bound, for
    some parts of the upper bound, and for 1. `Ranges` has the other durations. `changing` are
    the functions that can change.
    """
    bounds = tuple(map(closed, action.bounds))
    action = replace(action, bounds=bounds)
    if not reads_duration(action):
        return [action]
    choices = [each.expression for each in bounds if each.relation == "=" and not each.at_end][:1]
    if not choices:
        uppers = [each.expression for each in bounds if each.relation == "<="][:1]
        parts = [Arithmetic(action.span, "/", (u, Fraction(n))) for u in uppers for n in _PARTS]
        choices = [c for c in (*(b.expression for b in bounds), Fraction(1), *parts) if c != 0]
    return [_lasting(action, choice, changing) for choice in dict.fromkeys(choices)]


def closed(bound: DurationBound) -> DurationBound:
    """Returns a bound that is not strict, and lies just within this one."""
    if bound.relation not in ("<", ">"):
        return bound
    sign = "+" if bound.relation == ">" else "-"
    inside = Arithmetic(bound.span, sign, (bound.expression, SEPARATION))
    return replace(bound, relation=f"{bound.relation}=", expression=inside)


def remembered(
    action: DurativeAction, value: Expression, name: str, changing: Container[str]
) -> tuple[Expression, list[Effect], list[Effect]]:
    """Stores a value at the start of an action, if it can change, so that the end can read it.

    Returns the expression to read later, the effects for the start, and those for the end.
    """
    if not any(term.function in changing for term in function_terms(value)):
        return value, [], []
    span, names = action.span, tuple(parameter.name for parameter in action.parameters)
    later = FunctionTerm(span, REMEMBERED + name, names)
    return (
        later,
        [Update(span, "assign", later, value)],
        [Update(span, "assign", later, Fraction(0))],
    )


def _lasting(
    action: DurativeAction, duration: Expression, changing: Container[str]
) -> DurativeAction:
    """Returns the action with this duration. Its other bounds become conditions."""
    span, start, end = action.span, action.start, action.end
    later, remember, forget = remembered(action, duration, action.name, changing)
    early, late = _Substitution(duration), _Substitution(later)
    others = [
        b for b in action.bounds if b.expression != duration or b.at_end or "=" not in b.relation
    ]
    first, last = (
        [b.comparison() for b in others if b.at_end == at_end] for at_end in (False, True)
    )
    spanning = tuple(
        replace(
            each,
            at_start=early.formula(each.at_start),
            over_all=late.formula(each.over_all),
            at_end=late.formula(each.at_end),
            effects=late.effects(each.effects),
        )
        for each in action.spanning
    )
    return replace(
        action,
        bounds=(DurationBound(span, "=", duration, False),),
        start=replace(
            start,
            precondition=early.formula(And(span, (start.precondition, *first))),
            effects=(*early.effects(start.effects), *remember),
        ),
        invariant=late.formula(action.invariant),
        end=replace(
            end,
            precondition=late.formula(And(span, (end.precondition, *last))),
            effects=(*late.effects(end.effects), *forget),
        ),
        spanning=spanning,
    )


class _Substitution:
    """Puts an expression in the place of the duration."""

    def __init__(self, duration: Expression) -> None:
        self._duration = duration

    def formula(self, formula: Formula) -> Formula:
        return with_signed_leaves(formula, self._leaf)

    def effects(self, effects: Iterable[Effect]) -> tuple[Effect, ...]:
        return with_effects(effects, self._effect, self.formula)

    def _expression(self, expression: Expression) -> Expression:
        return with_terms(expression, lambda t: self._duration if t.function == DURATION else t)

    def _leaf(self, leaf: Atom | Comparison, _: bool) -> Formula:
        return leaf if isinstance(leaf, Atom) else with_sides(leaf, self._expression)

    def _effect(self, effect: SimpleEffect) -> list[Effect]:
        if isinstance(effect, Add | Delete):
            return [effect]
        return [replace(effect, value=self._expression(effect.value))]
