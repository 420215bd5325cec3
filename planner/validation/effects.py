"""The effects of an action, with their nesting taken out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from planner.model.definitions import Action
from planner.model.formulas import Add, Delete, Effect, ForEach, When
from planner.validation.facts import Pattern, ground, pattern_of
from planner.validation.joins import Joins, Search
from planner.validation.normal_form import Node, Normaliser, Scope, all_of, literal
from planner.validation.objects import Objects


class ConditionalEffect(NamedTuple):
    """Atoms to delete and to add for each binding that the search finds."""

    search: Search
    deletes: list[Pattern]
    adds: list[Pattern]


def plain_effects(effects: Iterable[Effect], scope: Scope) -> tuple[list[Pattern], list[Pattern]]:
    """The deletes and the adds that stand in no further `when` or `forall`."""
    deletes, adds = [], []
    for effect in effects:
        if isinstance(effect, Delete):
            deletes.append(ground(pattern_of(effect.atom), scope))
        elif isinstance(effect, Add):
            adds.append(ground(pattern_of(effect.atom), scope))
    return deletes, adds


def conditional_effects(
    action: Action, objects: Objects, as_written: bool
) -> list[ConditionalEffect]:
    """The other effects. Unless `as_written`, they may skip deletes of facts that are false."""
    return list(_Flattener(action, objects, as_written).nested(action.effects))


class _Context(NamedTuple):
    """The variables and conditions of the `forall`s and `when`s around an effect."""

    scope: Scope
    variables: tuple[str, ...]
    conditions: tuple[Node, ...]


_OUTERMOST = _Context({}, (), ())


class _Flattener:
    """Makes one join of all the `forall`s and `when`s around an effect."""

    def __init__(self, action: Action, objects: Objects, as_written: bool) -> None:
        self._normaliser = Normaliser(objects, action.parameters)
        self._parameters = frozenset(parameter.name for parameter in action.parameters)
        self._as_written = as_written

    def nested(
        self, effects: Iterable[Effect], outer: _Context = _OUTERMOST
    ) -> Iterator[ConditionalEffect]:
        for effect in effects:
            if isinstance(effect, When):
                condition = self._normaliser.node(effect.condition, outer.scope)
                inner = outer._replace(conditions=(*outer.conditions, condition))
            elif isinstance(effect, ForEach):
                new = self._normaliser.declare(effect.variables)
                variables = (*outer.variables, *new.values())
                inner = _Context(outer.scope | new, variables, outer.conditions)
            else:
                continue
            deletes, adds = plain_effects(effect.effects, inner.scope)
            if not inner.conditions and not self._as_written:
                # To clear a predicate, look at the facts that it has, not at all it could have.
                for pattern in deletes:
                    yield self._effect(inner.variables, [literal(pattern)], [pattern], [])
                deletes = []
            if deletes or adds:
                yield self._effect(inner.variables, inner.conditions, deletes, adds)
            yield from self.nested(effect.effects, inner)

    def _effect(
        self,
        variables: Iterable[str],
        conditions: Iterable[Node],
        deletes: list[Pattern],
        adds: list[Pattern],
    ) -> ConditionalEffect:
        used = set(variables) & {term for pattern in deletes + adds for term in pattern}
        condition = self._normaliser.some(set(variables) - used, all_of(conditions))
        search = Joins(self._normaliser.ranges).search(condition, self._parameters, used)
        return ConditionalEffect(search, deletes, adds)
