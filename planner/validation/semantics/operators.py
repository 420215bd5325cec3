"""Conditions and action schemas, prepared to be run many times."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, chain, pairwise
from operator import contains

from planner.model.actions import Action
from planner.model.formulas import EQUALS, Effect, Formula, TypedName, Update, When
from planner.model.subtypes import ObjectsByType, TypeMembers
from planner.model.traversal import function_terms, numeric_parts
from planner.support.records import NamedTuple
from planner.validation.semantics.arithmetic import Values, as_change, term_tuple
from planner.validation.semantics.effects import FlatEffect, conditional_effects, split_effects
from planner.validation.semantics.facts import Fact, LiftedFact, Substitution, ground, instantiator
from planner.validation.semantics.joins import Joins, StateTest
from planner.validation.semantics.normal_form import (
    AllOf,
    LiteralNode,
    Normaliser,
    Renaming,
    all_of,
    literal,
    literals_in,
)
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.updates import PreparedUpdates


class PreparedCondition:
    """Splits a formula into `required` and `forbidden` basic atoms, and a test of the `rest`.

    `rest` is None for STRIPS.
    """

    def __init__(
        self,
        formula: Formula,
        parameters: Iterable[TypedName],
        objects: ObjectsByType,
        derived: Container[str],
    ) -> None:
        normaliser = Normaliser(objects, parameters)
        whole = normaliser.node(formula, {})
        self.required: list[LiftedFact] = []
        self.forbidden: list[LiftedFact] = []
        rest = []
        for part in whole.parts if isinstance(whole, AllOf) else [whole]:
            if isinstance(part, LiteralNode) and part.table != EQUALS and part.table not in derived:
                (self.required if part.positive else self.forbidden).append(part.lifted)
            else:
                rest.append(part)
        self.rest = Joins(normaliser.ranges).test(all_of(rest)) if rest else None


class GroundCondition(NamedTuple):
    """A `PreparedCondition` with objects for its parameters."""

    required: list[Fact]
    forbidden: list[Fact]
    rest: StateTest | None
    binding: Substitution

    def holds(self, state: CheckerState) -> bool:
        """Returns whether the condition holds. The state must not come from `bounds`."""
        required, forbidden, rest, binding = self
        fluent, static = state.fluent.facts, state.static.facts
        for fact in required:
            if fact not in fluent and fact not in static:
                return False
        for fact in forbidden:
            if fact in fluent or fact in static:
                return False
        return rest is None or rest(state, binding)


class Changes(NamedTuple):
    deletes: Collection[Fact]
    adds: Collection[Fact]


class PreparedAction:
    """An action schema."""

    def __init__(self, action: Action, objects: ObjectsByType, derived: Container[str]) -> None:
        self.action = action
        deletes, adds, updates, nested = split_effects(action.effects, {})
        self.is_conditional = bool(nested)
        self.updates: PreparedUpdates | None = None
        if updates or any(isinstance(part, Update) for part in numeric_parts(nested)):
            self.updates = PreparedUpdates(action, objects)
        self._objects = objects
        self._parameters = tuple(parameter.name for parameter in action.parameters)
        self._ranges = tuple(objects.of_type(parameter.types) for parameter in action.parameters)
        precondition = PreparedCondition(action.precondition, action.parameters, objects, derived)
        self._rest = precondition.rest
        lists = [precondition.required, precondition.forbidden, deletes, adds]
        self._instantiate = instantiator(self._parameters, list(chain(*lists)))
        self._slices = [slice(*ends) for ends in pairwise(accumulate(map(len, lists), initial=0))]

    def accepts(self, arguments: tuple[str, ...]) -> bool:
        """Returns whether each parameter gets one object of its type."""
        return len(arguments) == len(self._ranges) and all(map(contains, self._ranges, arguments))

    def instantiate(self, arguments: tuple[str, ...]) -> tuple[GroundCondition, Changes]:
        """Returns the precondition, and the changes that stand in no `when` or `forall`."""
        facts = self._instantiate(arguments)
        required, forbidden, deletes, adds = self._slices
        binding = dict(zip(self._parameters, arguments, strict=True))
        precondition = GroundCondition(facts[required], facts[forbidden], self._rest, binding)
        return precondition, Changes(facts[deletes], facts[adds])

    def reads_among(
        self, facts: Mapping[str, Collection[Fact]], binding: Substitution
    ) -> Iterator[Fact]:
        """Yields those of the facts, given by predicate, that the precondition mentions."""
        return _among(facts, binding, *self._mentioned)

    def values_read_among(
        self, changes: Mapping[str, Collection[Fact]], binding: Substitution
    ) -> Iterator[Fact]:
        """Yields those of the changed values that any condition or update of the action reads."""
        return _among(changes, binding, *self.read_anywhere)

    @cached_property
    def _mentioned(self) -> tuple[Iterable[LiteralNode], Mapping[str, TypeMembers]]:
        normaliser = Normaliser(self._objects, self.action.parameters)
        return literals_in(normaliser.node(self.action.precondition, {})), normaliser.ranges

    @cached_property
    def read_anywhere(self) -> tuple[Iterable[LiteralNode], Mapping[str, TypeMembers]]:
        """The literals in all its conditions and amounts, and the ranges of their variables."""
        normaliser = Normaliser(self._objects, self.action.parameters)
        literals = list(literals_in(normaliser.node(self.action.precondition, {})))
        waiting: list[tuple[Sequence[Effect], Renaming]] = [(self.action.effects, {})]
        for effects, scope in waiting:
            _, _, updates, nested = split_effects(effects, scope)
            terms = function_terms(*(update.value for update in updates))
            literals += [literal(as_change(term_tuple(term))) for term in terms]
            for effect in nested:
                if isinstance(effect, When):
                    literals += literals_in(normaliser.node(effect.condition, scope))
                    waiting.append((effect.effects, scope))
                else:
                    waiting.append((effect.effects, scope | normaliser.declare(effect.variables)))
        return literals, normaliser.ranges

    @property
    def tables_read(self) -> set[str]:
        return {each.table for each in self.read_anywhere[0]}

    def conditional_effects(self, as_written: bool) -> list[FlatEffect]:
        return self._written_effects if as_written else self._quick_effects

    @cached_property
    def _written_effects(self) -> list[FlatEffect]:
        return conditional_effects(self.action, self._objects, as_written=True)

    @cached_property
    def _quick_effects(self) -> list[FlatEffect]:
        return conditional_effects(self.action, self._objects, as_written=False)


def _among(
    facts: Mapping[str, Collection[Fact]],
    binding: Substitution,
    literals: Iterable[LiteralNode],
    ranges: Mapping[str, TypeMembers],
) -> Iterator[Fact]:
    for each in literals:
        lifted, candidates = ground(each.lifted, binding), facts.get(each.table, ())
        if not each.free <= binding.keys():
            yield from (fact for fact in candidates if _is_instance(fact, lifted, ranges))
        elif lifted in candidates:
            yield lifted


def _is_instance(fact: Fact, lifted: LiftedFact, ranges: Mapping[str, TypeMembers]) -> bool:
    pairs = zip(lifted, fact, strict=True)
    binding = {term: value for term, value in pairs if value in ranges.get(term, ())}
    return ground(lifted, binding) == fact


class GroundAction(NamedTuple):
    """An operator with objects for its parameters.

    If its cost needs a value that is not given, `cost` is that term, such as ("length", "a", "b").
    """

    operator: PreparedAction
    precondition: GroundCondition
    plain_changes: Changes
    cost: Fraction | int | Fact

    def changes(self, state: CheckerState, as_written: bool = False) -> Changes:
        """Returns what the action deletes and adds.

        Effect conditions are read from the given state.

        Unless `as_written`, it may leave out deletes of facts that are false anyway.
        """
        if not self.operator.is_conditional:
            return self.plain_changes
        deletes, adds = map(dict.fromkeys, self.plain_changes)
        for effect in self.operator.conditional_effects(as_written):
            for binding in effect.search(state, self.precondition.binding):
                for lifted in effect.deletes:
                    deletes[ground(lifted, binding)] = None
                for lifted in effect.adds:
                    adds[ground(lifted, binding)] = None
        return Changes(deletes, adds)

    def new_values(self, state: CheckerState) -> Values:
        """Returns the values that the action gives to fluents, or raises UndefinedUpdate."""
        updates = self.operator.updates
        return {} if updates is None else updates.new_values(state, self.precondition.binding)
