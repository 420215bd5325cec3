"""Conditions and action schemas, prepared to be run many times."""

from collections.abc import Container, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from planner.model.definitions import Action, FunctionTerm
from planner.model.formulas import EQUALS, Add, Delete, Effect, ForEach, Formula, TypedName, When
from planner.validation.facts import Binding, Fact, Pattern, ground, pattern_of
from planner.validation.joins import Joins, Search
from planner.validation.normal_form import AllOf, Literal, Node, Normaliser, Scope, all_of, literal
from planner.validation.objects import Objects
from planner.validation.state import State


def simplest(number: Fraction) -> Fraction | int:
    """Whole numbers as ints, which add up much faster."""
    return number.numerator if number.denominator == 1 else number


class Condition:
    """A formula as a conjunction of basic atoms that are `required`, ones that are `forbidden`,
    and the `rest`, which is None for STRIPS."""

    def __init__(
        self,
        formula: Formula,
        parameters: Iterable[TypedName],
        objects: Objects,
        derived: Container[str],
    ) -> None:
        normaliser = Normaliser(objects, parameters)
        whole = normaliser.node(formula, {})
        self.required: list[Pattern] = []
        self.forbidden: list[Pattern] = []
        rest = []
        for part in whole.parts if isinstance(whole, AllOf) else [whole]:
            if isinstance(part, Literal) and part.table != EQUALS and part.table not in derived:
                (self.required if part.positive else self.forbidden).append(part.pattern)
            else:
                rest.append(part)
        self.rest = Joins(normaliser.ranges).test(all_of(rest)) if rest else None

    def holds(self, state: State, binding: Binding) -> bool:
        """The state must be an ordinary one, and not a bound."""
        fluent, static = state.fluent.facts, state.static.facts
        for pattern in self.required:
            if (fact := ground(pattern, binding)) not in fluent and fact not in static:
                return False
        for pattern in self.forbidden:
            if (fact := ground(pattern, binding)) in fluent or fact in static:
                return False
        return self.rest is None or self.rest(state, binding)


class Changes(NamedTuple):
    deletes: dict[Fact, None]
    adds: dict[Fact, None]


class ConditionalEffect(NamedTuple):
    """Atoms to delete and to add for each binding that the search finds."""

    search: Search
    deletes: list[Pattern]
    adds: list[Pattern]


class Operator:
    """An action schema. It costs `fixed_cost` plus the values of `cost_terms`."""

    def __init__(self, action: Action, objects: Objects, derived: Container[str]) -> None:
        self.action = action
        self.parameters = tuple(parameter.name for parameter in action.parameters)
        self.ranges = tuple(objects.of_type(parameter.types) for parameter in action.parameters)
        self.precondition = Condition(action.precondition, action.parameters, objects, derived)
        numbers = [cost for cost in action.costs if isinstance(cost, Fraction)]
        self.fixed_cost = simplest(sum(numbers, Fraction(0)))
        self.cost_terms = [
            (cost.function, *cost.terms) for cost in action.costs if isinstance(cost, FunctionTerm)
        ]
        self.is_conditional = any(isinstance(effect, When | ForEach) for effect in action.effects)
        self._objects = objects
        self._deletes, self._adds = _plain_effects(action.effects, {})

    def changes(self, state: State, binding: Binding, as_written: bool = False) -> Changes:
        """What the action deletes and adds. Every effect condition is read from the given state.

        Unless `as_written`, it may leave out deletes of facts that are false anyway.
        """
        deletes: dict[Fact, None] = {}
        adds: dict[Fact, None] = {}
        for pattern in self._deletes:
            deletes[ground(pattern, binding)] = None
        for pattern in self._adds:
            adds[ground(pattern, binding)] = None
        if self.is_conditional:
            for effect in self._written_effects if as_written else self._quick_effects:
                for inner in effect.search(state, binding):
                    for pattern in effect.deletes:
                        deletes[ground(pattern, inner)] = None
                    for pattern in effect.adds:
                        adds[ground(pattern, inner)] = None
        return Changes(deletes, adds)

    @cached_property
    def _written_effects(self) -> list[ConditionalEffect]:
        return list(_Flattener(self.action, self._objects, True).nested(self.action.effects))

    @cached_property
    def _quick_effects(self) -> list[ConditionalEffect]:
        return list(_Flattener(self.action, self._objects, False).nested(self.action.effects))


def _plain_effects(effects: Iterable[Effect], scope: Scope) -> tuple[list[Pattern], list[Pattern]]:
    """The deletes and the adds that stand in no further `when` or `forall`."""
    deletes, adds = [], []
    for effect in effects:
        if isinstance(effect, Delete):
            deletes.append(ground(pattern_of(effect.atom), scope))
        elif isinstance(effect, Add):
            adds.append(ground(pattern_of(effect.atom), scope))
    return deletes, adds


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
            deletes, adds = _plain_effects(effect.effects, inner.scope)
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
