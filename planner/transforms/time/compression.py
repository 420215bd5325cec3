"""Compresses a durative action into one step, which does its start and then at once its end.

What the action needs later is regressed through the effects of its start. Wherever the step
applies, the start, the invariant and the end apply in turn, with the same result. The converse may
fail where two parameters stand for one object.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import assert_never

from planner.model.actions import Action
from planner.model.definitions import Problem
from planner.model.formulas import (
    EQUALS,
    Add,
    And,
    Atom,
    Comparison,
    Delete,
    Effect,
    Exists,
    Expression,
    Forall,
    ForEach,
    Formula,
    FunctionTerm,
    Not,
    Or,
    SimpleEffect,
    TypedName,
    Update,
    When,
    conjuncts,
)
from planner.model.source import Span
from planner.model.subtypes import ObjectsByType
from planner.model.time import DurativeAction
from planner.model.traversal import (
    ADDITIVE,
    result_of,
    simple_effects,
    with_parts,
    with_sides,
    with_terms,
)
from planner.transforms.time.durations import REMEMBERED
from planner.transforms.time.polarity import Needs, Way, both, moves

_Types = Mapping[str, tuple[str, ...]]  # of the variables in scope


class NotCompressible(Exception):
    """The start's `when` or `forall` effect, or a derived atom it changes, matters later on."""


class Unifier:
    """Tells whether two lists of terms can stand for the same objects."""

    def __init__(self, problem: Problem) -> None:
        self._members = ObjectsByType(problem).of_type

    def equations(
        self, one: tuple[str, ...], other: tuple[str, ...], types: _Types, span: Span
    ) -> And | None:
        """Returns the condition under which they do, or None if they never can."""
        pairs = [pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
        for pair in pairs:
            left, right = (self._members(types[t]).keys() if t in types else {t} for t in pair)
            if left.isdisjoint(right):
                return None
        return And(span, tuple(Atom(span, EQUALS, pair) for pair in pairs))


class Regression:
    """Regresses a formula through the start effects of an action, so it can be tested before.

    It assumes that fluents with different arguments are different fluents. `assumed` collects the
    conditions that make this true.
    """

    def __init__(self, action: DurativeAction, unifier: Unifier, needs: Needs) -> None:
        self.assumed: list[Formula] = []
        self.types = {parameter.name: parameter.types for parameter in action.parameters}
        self._span, self._unifier, self._needs = action.span, unifier, needs
        effects = action.start.effects
        self._literals = [each for each in effects if isinstance(each, Add | Delete)]
        self._updates = [each for each in effects if isinstance(each, Update)]
        self._moved = both(moves(effects))
        self._uncertain = both(moves(e for e in effects if not isinstance(e, SimpleEffect)))

    def condition(self, formula: Formula) -> Formula:
        """Returns a condition that implies the regression, and keeps plain atoms for the joins."""
        parts = [
            self._atom(part, self.types, is_exact=False)
            if isinstance(part, Atom)
            else self.formula(part, self.types)
            for part in conjuncts(formula)
        ]
        return And(formula.span, tuple(parts))

    def formula(self, formula: Formula, types: _Types) -> Formula:
        match formula:
            case Atom():
                return self._atom(formula, types, is_exact=True)
            case Comparison():
                return with_sides(formula, partial(self.expression, types=types))
            case Exists() | Forall():
                inner = self.inside(formula.variables, types)
                return replace(formula, body=self.formula(formula.body, inner))
            case _:
                return with_parts(formula, partial(self.formula, types=types))

    def inside(self, variables: Iterable[TypedName], types: _Types) -> _Types:
        if any(each.name in self.types for each in variables):
            raise NotCompressible
        return {**types, **{each.name: each.types for each in variables}}

    def expression(self, expression: Expression, types: _Types) -> Expression:
        return with_terms(expression, partial(self._term, types=types))

    def earlier_updates(self, term: FunctionTerm, types: _Types) -> list[Update]:
        """Returns the start's updates of this very term."""
        if Way(term.function, True, True) in self._uncertain:
            raise NotCompressible
        own = []
        for update in (each for each in self._updates if each.target.function == term.function):
            same = self._unifier.equations(update.target.terms, term.terms, types, self._span)
            if same is not None and same.parts:
                if any(each in types and each not in self.types for each in term.terms):
                    raise NotCompressible
                self.assumed.append(Not(self._span, same))
            elif same is not None:
                own.append(update)
        if len(own) > 1 and any(each.operation not in ADDITIVE for each in own):
            raise NotCompressible
        return own

    def _term(self, term: FunctionTerm, types: _Types) -> Expression:
        value: Expression = term
        for update in self.earlier_updates(term, types):
            value = result_of(update, value)
        return value

    def matches(
        self, atom: Atom, effects: Iterable[Add | Delete], kind: type[Add | Delete], types: _Types
    ) -> list[And]:
        """Returns the conditions under which an effect of this kind is on the atom."""
        cases = (
            self._unifier.equations(each.atom.terms, atom.terms, types, self._span)
            for each in effects
            if isinstance(each, kind) and each.atom.predicate == atom.predicate
        )
        return [case for case in cases if case is not None]

    def _atom(self, atom: Atom, types: _Types, is_exact: bool) -> Formula:
        span, own = atom.span, both([Way(atom.predicate, False, True)])
        if own & self._uncertain or (self._needs.of(atom) - own) & self._moved:
            raise NotCompressible
        added, deleted = (self.matches(atom, self._literals, k, types) for k in (Add, Delete))
        if any(not case.parts for case in added):
            return And(span, ())
        kept = And(span, (atom, *(Not(span, case) for case in deleted))) if deleted else atom
        return Or(span, (*added, kept)) if added and is_exact else kept


def compressed(action: DurativeAction, regression: Regression) -> Action:
    """Returns the one step, or raises NotCompressible."""
    start, span = action.start, action.span
    conditions = [regression.condition(c) for c in (action.invariant, action.end.precondition)]
    merger = _Merger(action, regression)
    late = merger.late_effects(action.end.effects, regression.types, is_certain=True)
    for each in action.spanning:
        types = regression.inside(each.variables, regression.types)
        later = (regression.formula(part, types) for part in (each.over_all, each.at_end))
        inner = tuple(merger.late_effects(each.effects, types, is_certain=False))
        when = When(span, And(span, (each.at_start, *later)), inner)
        late.append(ForEach(span, each.variables, (when,)))
    effects = [*merger.early_effects(start.effects, regression.types), *late]
    kept = [
        each
        for each in effects
        if not (isinstance(each, Update) and each.target.function.startswith(REMEMBERED))
    ]
    precondition = And(span, (start.precondition, *conditions, *regression.assumed))
    return replace(start, precondition=precondition, effects=tuple(kept))


class _Merger:
    """Merges the start and end effects into one step, in which those of the end win."""

    def __init__(self, action: DurativeAction, regression: Regression) -> None:
        self._regression = regression
        self._early = list(simple_effects(action.start.effects))
        self._deletes = [each for each in action.end.effects if isinstance(each, Delete)]
        nested = [each for each in action.end.effects if not isinstance(each, SimpleEffect)]
        self._uncertain = moves([*nested, *(each.timeless() for each in action.spanning)])
        self._overridden: list[Update] = []

    def late_effects(
        self, effects: Iterable[Effect], types: _Types, is_certain: bool
    ) -> list[Effect]:
        return [self._late_effect(each, types, is_certain) for each in effects]

    def _late_effect(self, effect: Effect, types: _Types, is_certain: bool) -> Effect:
        regression = self._regression
        match effect:
            case Add() | Delete():
                return effect
            case Update():
                return self._late_update(effect, types, is_certain)
            case When():
                inner = self.late_effects(effect.effects, types, False)
                return When(effect.span, regression.formula(effect.condition, types), tuple(inner))
            case ForEach():
                inner = self.late_effects(
                    effect.effects, regression.inside(effect.variables, types), False
                )
                return replace(effect, effects=tuple(inner))
            case _:
                assert_never(effect)

    def _late_update(self, update: Update, types: _Types, is_certain: bool) -> Update:
        regression, target = self._regression, update.target
        update = replace(update, value=regression.expression(update.value, types))
        rivals = [
            e for e in self._early if isinstance(e, Update) and e.target.function == target.function
        ]
        if not rivals or all(each.operation in ADDITIVE for each in (update, *rivals)):
            return update
        if not (earlier := regression.earlier_updates(target, types)):
            return update
        if not is_certain or earlier[0] in self._overridden:
            raise NotCompressible
        self._overridden += earlier
        between = regression.expression(target, types)
        if update.operation == "assign":  # the start's updates must still be defined
            regression.assumed.append(Comparison(update.span, "=", between, between))
        return Update(update.span, "assign", target, result_of(update, between))

    def early_effects(self, effects: Iterable[Effect], types: _Types) -> Iterator[Effect]:
        """Yields the start effects that the end does not undo. Call it after `late_effects`."""
        for effect in effects:
            if isinstance(effect, When | ForEach):
                variables = effect.variables if isinstance(effect, ForEach) else ()
                inner = self.early_effects(
                    effect.effects, self._regression.inside(variables, types)
                )
                yield replace(effect, effects=tuple(inner))
            elif isinstance(effect, Add):
                if Way(effect.atom.predicate, False, False) in self._uncertain:
                    raise NotCompressible
                undone = self._regression.matches(effect.atom, self._deletes, Delete, types)
                if not undone:
                    yield effect
                elif all(case.parts for case in undone):
                    yield When(
                        effect.span, Not(effect.span, Or(effect.span, tuple(undone))), (effect,)
                    )
            elif isinstance(effect, Delete | Update):
                yield from [] if effect in self._overridden else [effect]
            else:
                assert_never(effect)
