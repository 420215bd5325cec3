"""Flattens the nested `when` and `forall` effects of an action."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import assert_never

from planner.model.actions import Action
from planner.model.formulas import Add, Delete, Effect, ForEach, Update, When
from planner.model.subtypes import ObjectsByType
from planner.model.traversal import renamed
from planner.support.records import NamedTuple
from planner.validation.semantics.facts import LiftedFact, as_tuple, ground
from planner.validation.semantics.joins import BindingSearch, Joins
from planner.validation.semantics.normal_form import (
    NormalForm,
    Normaliser,
    Renaming,
    all_of,
    literal,
)


class FlatEffect(NamedTuple):
    """Atoms to delete and to add, for each binding that the search finds."""

    search: BindingSearch
    deletes: list[LiftedFact]
    adds: list[LiftedFact]


class SplitEffects(NamedTuple):
    """A list of effects, sorted by kind. Those in `nested` hold further effects."""

    deletes: list[LiftedFact]
    adds: list[LiftedFact]
    updates: list[Update]
    nested: list[When | ForEach]


def split_effects(effects: Iterable[Effect], scope: Renaming) -> SplitEffects:
    split = SplitEffects([], [], [], [])
    for effect in effects:
        match effect:
            case Delete():
                split.deletes.append(ground(as_tuple(effect.atom), scope))
            case Add():
                split.adds.append(ground(as_tuple(effect.atom), scope))
            case Update():
                target = replace(effect.target, terms=ground(effect.target.terms, scope))
                value = renamed(effect.value, scope)
                split.updates.append(Update(effect.span, effect.operation, target, value))
            case When() | ForEach():
                split.nested.append(effect)
            case _:
                assert_never(effect)
    return split


def conditional_effects(
    action: Action, objects: ObjectsByType, as_written: bool
) -> list[FlatEffect]:
    """Returns the effects under `when` and `forall`.

    Unless `as_written`, they may skip deletes of facts that are false.
    """
    nested = split_effects(action.effects, {}).nested
    return list(_Flattener(action, objects, as_written).nested(nested))


def guarded_updates(
    action: Action, objects: ObjectsByType
) -> list[tuple[BindingSearch, tuple[str, ...], list[Update]]]:
    """Returns the updates of an action in groups, each with its search and `forall` variables.

    The search finds the bindings under which the group takes place.
    """
    return list(_Flattener(action, objects, True).updates(action.effects))


class _Context(NamedTuple):
    """The variables and conditions of the `forall`s and `when`s around an effect."""

    scope: Renaming
    variables: tuple[str, ...]
    conditions: tuple[NormalForm, ...]


_OUTERMOST = _Context({}, (), ())


class _Flattener:
    """Makes one join of all the `forall`s and `when`s around an effect."""

    def __init__(self, action: Action, objects: ObjectsByType, as_written: bool) -> None:
        self._normaliser = Normaliser(objects, action.parameters)
        self._parameters = frozenset(parameter.name for parameter in action.parameters)
        self._as_written = as_written

    def nested(
        self, effects: Iterable[When | ForEach], outer: _Context = _OUTERMOST
    ) -> Iterator[FlatEffect]:
        for effect in effects:
            inner = self._inside(effect, outer)
            deletes, adds, _, nested = split_effects(effect.effects, inner.scope)
            if not inner.conditions and not self._as_written:
                # To clear a predicate, look at the facts that it has, not at all it could have.
                for lifted in deletes:
                    yield self._effect(inner.variables, [literal(lifted)], [lifted], [])
                deletes = []
            if deletes or adds:
                yield self._effect(inner.variables, inner.conditions, deletes, adds)
            yield from self.nested(nested, inner)

    def updates(
        self, effects: Iterable[Effect], context: _Context = _OUTERMOST
    ) -> Iterator[tuple[BindingSearch, tuple[str, ...], list[Update]]]:
        _, _, updates, nested = split_effects(effects, context.scope)
        if updates:
            joins, condition = Joins(self._normaliser.ranges), all_of(context.conditions)
            search = joins.search(condition, self._parameters, context.variables)
            yield search, context.variables, updates
        for effect in nested:
            yield from self.updates(effect.effects, self._inside(effect, context))

    def _inside(self, effect: When | ForEach, outer: _Context) -> _Context:
        match effect:
            case When():
                condition = self._normaliser.node(effect.condition, outer.scope)
                return outer._replace(conditions=(*outer.conditions, condition))
            case ForEach():
                new = self._normaliser.declare(effect.variables)
                variables = (*outer.variables, *new.values())
                return _Context(outer.scope | new, variables, outer.conditions)
            case _:
                assert_never(effect)

    def _effect(
        self,
        variables: Iterable[str],
        conditions: Iterable[NormalForm],
        deletes: list[LiftedFact],
        adds: list[LiftedFact],
    ) -> FlatEffect:
        used = set(variables) & {term for lifted in deletes + adds for term in lifted}
        condition = self._normaliser.some(set(variables) - used, all_of(conditions))
        search = Joins(self._normaliser.ranges).search(condition, self._parameters, used)
        return FlatEffect(search, deletes, adds)
