"""A problem with the tables that checking needs. Each is built when it is first used.

A table is complete before it is stored and is never changed after, so threads can share it.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple, assert_never

from planner.model.definitions import Action, FunctionTerm, Problem
from planner.model.formulas import Add, Atom, Delete, Effect, ForEach, TypedName, When
from planner.validation.semantics.derived import DerivedPredicates
from planner.validation.semantics.facts import Fact, FactSet, Substitution, as_tuple, ground
from planner.validation.semantics.objects import ObjectsByType
from planner.validation.semantics.operators import (
    GroundAction,
    GroundCondition,
    PreparedAction,
    PreparedCondition,
)
from planner.validation.semantics.state import CheckerState

_GROUND_ACTIONS_KEPT = 10_000


def simplest(number: Fraction) -> Fraction | int:
    """Returns a whole number as an int, since those add up much faster."""
    return number.numerator if number.denominator == 1 else number


class Writer(NamedTuple):
    """An effect of an action on an atom, with the variables of the `forall`s around it."""

    action: Action
    atom: Atom
    adds: bool
    quantified: tuple[TypedName, ...]
    conditional: bool


class PreparedProblem:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.objects = ObjectsByType(problem)
        self._operators: dict[str, PreparedAction] = {}
        self.ground_action = lru_cache(_GROUND_ACTIONS_KEPT)(self._ground_action)

    def _ground_action(self, name: str, arguments: tuple[str, ...]) -> GroundAction | None:
        """Returns the action, or None if there is no such action or the arguments do not fit."""
        operator = self._operators.get(name)
        if operator is None and (action := self.problem.domain.actions.get(name)):
            operator = self._operators[name] = PreparedAction(
                action, self.objects, self.rules.predicates
            )
        if operator is None or not operator.accepts(arguments):
            return None
        precondition, changes = operator.instantiate(arguments)
        cost = self._cost(operator.action, precondition.binding)
        return GroundAction(operator, precondition, changes, cost)

    def _cost(self, action: Action, binding: Substitution) -> Fraction | int | Fact:
        if not self.problem.minimises_cost:
            return 1
        total: Fraction | int = 0
        for amount in action.costs:
            match amount:
                case FunctionTerm():
                    term = ground((amount.function, *amount.terms), binding)
                    if term not in self.problem.values:
                        return term
                    total += simplest(self.problem.values[term])
                case Fraction():
                    total += simplest(amount)
                case _:
                    assert_never(amount)
        return total

    def start(self, poll: Callable[[], None]) -> CheckerState:
        static, fluent = self._initial_facts
        return CheckerState(static, fluent.copy(), self.writers, self.rules, poll)

    def state_of(self, fluent: Iterable[Fact], poll: Callable[[], None]) -> CheckerState:
        static = self._initial_facts[0]
        return CheckerState(static, FactSet(dict.fromkeys(fluent)), self.writers, self.rules, poll)

    @cached_property
    def rules(self) -> DerivedPredicates:
        return DerivedPredicates(self.problem.domain.axioms, self.objects)

    @cached_property
    def goal(self) -> GroundCondition:
        goal = PreparedCondition(self.problem.goal, (), self.objects, self.rules.predicates)
        return GroundCondition(goal.required, goal.forbidden, goal.rest, {})

    @cached_property
    def writers(self) -> dict[str, list[Writer]]:
        """The effects on each predicate. A basic predicate that has none is static."""
        writers: dict[str, list[Writer]] = {}
        for action in self.problem.domain.actions.values():
            for writer in _writers(action, action.effects, (), False):
                writers.setdefault(writer.atom.predicate, []).append(writer)
        return writers

    @cached_property
    def _initial_facts(self) -> tuple[FactSet, FactSet]:
        static: dict[Fact, None] = {}
        fluent: dict[Fact, None] = {}
        for atom in self.problem.init:
            (fluent if atom.predicate in self.writers else static)[as_tuple(atom)] = None
        return FactSet(static), FactSet(fluent)


def _writers(
    action: Action, effects: Iterable[Effect], quantified: tuple[TypedName, ...], conditional: bool
) -> Iterator[Writer]:
    for effect in effects:
        match effect:
            case Add() | Delete():
                yield Writer(action, effect.atom, isinstance(effect, Add), quantified, conditional)
            case When():
                yield from _writers(action, effect.effects, quantified, True)
            case ForEach():
                inner = quantified + effect.variables
                yield from _writers(action, effect.effects, inner, conditional)
            case _:
                assert_never(effect)
