"""A problem with the tables that checking needs. Each is built when it is first used.

A table is complete before it is stored and is never changed after, so threads can share a world.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from planner.model.definitions import Action, Problem
from planner.model.formulas import Add, Atom, Delete, Effect, ForEach, TypedName, When
from planner.validation.derived import DerivedPredicates
from planner.validation.facts import Fact, FactSet, pattern_of
from planner.validation.objects import Objects
from planner.validation.operators import Condition, Operator, simplest
from planner.validation.state import State


class Writer(NamedTuple):
    """An effect of an action on an atom, with the variables of the `forall`s around it."""

    action: Action
    atom: Atom
    adds: bool
    quantified: tuple[TypedName, ...]
    conditional: bool


class World:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.objects = Objects(problem)
        self._operators: dict[str, Operator] = {}

    def operator(self, name: str) -> Operator | None:
        """None if the domain has no such action."""
        if name not in self._operators:
            action = self.problem.domain.actions.get(name)
            if action is None:
                return None
            self._operators[name] = Operator(action, self.objects, self.rules.depends_on)
        return self._operators[name]

    def start(self, poll: Callable[[], None]) -> State:
        static, fluent = self._initial_facts
        return State(static, fluent.copy(), self.writers, self.rules, poll)

    @cached_property
    def rules(self) -> DerivedPredicates:
        return DerivedPredicates(self.problem.domain.axioms, self.objects)

    @cached_property
    def goal(self) -> Condition:
        return Condition(self.problem.goal, (), self.objects, self.rules.depends_on)

    @cached_property
    def values(self) -> dict[Fact, Fraction | int]:
        return {term: simplest(value) for term, value in self.problem.values.items()}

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
        static, fluent = FactSet(), FactSet()
        for atom in self.problem.init:
            (fluent if atom.predicate in self.writers else static).add(pattern_of(atom))
        return static, fluent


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
