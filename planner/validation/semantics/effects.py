"""The effects of an action, with their nesting taken out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, assert_never

from planner.model.definitions import Action
from planner.model.formulas import Add, Delete, Effect, ForEach, When
from planner.validation.semantics.facts import LiftedFact, as_tuple, ground
from planner.validation.semantics.joins import BindingSearch, Joins
from planner.validation.semantics.normal_form import (
    NormalForm,
    Normaliser,
    Renaming,
    all_of,
    literal,
)
from planner.validation.semantics.objects import ObjectsByType


class FlatEffect(NamedTuple):
    """Atoms to delete and to add for each binding that the search finds."""

    search: BindingSearch
    deletes: list[LiftedFact]
    adds: list[LiftedFact]


class SplitEffects(NamedTuple):
    """A list of effects, sorted by kind. Those in `nested` hold further effects."""

    deletes: list[LiftedFact]
    adds: list[LiftedFact]
    nested: list[When | ForEach]


def split_effects(effects: Iterable[Effect], scope: Renaming) -> SplitEffects:
    split = SplitEffects([], [], [])
    for effect in effects:
        match effect:
            case Delete():
                split.deletes.append(ground(as_tuple(effect.atom), scope))
            case Add():
                split.adds.append(ground(as_tuple(effect.atom), scope))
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
            deletes, adds, nested = split_effects(effect.effects, inner.scope)
            if not inner.conditions and not self._as_written:
                # To clear a predicate, look at the facts that it has, not at all it could have.
                for lifted in deletes:
                    yield self._effect(inner.variables, [literal(lifted)], [lifted], [])
                deletes = []
            if deletes or adds:
                yield self._effect(inner.variables, inner.conditions, deletes, adds)
            yield from self.nested(nested, inner)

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
