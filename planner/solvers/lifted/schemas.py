"""Represents a STRIPS problem as lists of literals over numbered objects and free variables."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from planner.grounding.datalog.conditions import (
    Compared,
    Condition,
    Junction,
    Literal,
    Scope,
    Term,
    Types,
)
from planner.model.actions import Action
from planner.model.definitions import Problem
from planner.model.formulas import EQUALS, Add, Delete, Effect, ForEach, FunctionTerm
from planner.model.subtypes import ObjectsByType
from planner.support.meter import Meter

_FALSE = Literal("(false)", ())


class LiftedAction(NamedTuple):
    """An action schema. Its precondition has a static atom for each type and each cost."""

    name: str
    variables: Mapping[str, Types]
    precondition: tuple[Literal, ...]
    effects: tuple[Literal, ...]


class LiftedProblem:
    """A problem whose features are within STRIPS. Each `forall` has been spelt out."""

    def __init__(self, problem: Problem, meter: Meter) -> None:
        self.problem = problem
        self.objects = {name: number for number, name in enumerate(problem.objects)}
        self.members = ObjectsByType(problem).numbers
        self._meter = meter
        self._types: dict[str, Types] = {}
        self.actions = list(map(self._action, problem.domain.actions.values()))
        self.goal = list(
            dict.fromkeys(self._literals(Scope(self.objects, {}, {}).condition(problem.goal), {}))
        )
        self.writers: dict[tuple[str, bool], list[tuple[LiftedAction, Literal]]] = {}
        for action in self.actions:
            for effect in action.effects:
                self.writers.setdefault((effect.predicate, effect.positive), []).append(
                    (action, effect)
                )
        self.fluents = {predicate for predicate, _ in self.writers}

    def initial_atoms(self) -> Iterator[tuple[str, Iterable[int]]]:
        number = self.objects.__getitem__
        for atom in self.problem.init:
            yield atom.predicate, map(number, atom.terms)
        for function, *objects in self.problem.values if self.problem.minimises_cost else ():
            yield f"(cost {function})", map(number, objects)
        for name, types in self._types.items():
            yield from ((name, (member,)) for member in self.members(types))
        yield from ((EQUALS, (each, each)) for each in range(len(self.objects)))

    def _action(self, action: Action) -> LiftedAction:
        self._meter.budget.poll()
        scope, variables = Scope(self.objects, {}, {}).declare(action.parameters)
        precondition = list(self._literals(scope.condition(action.precondition), {}))
        for cost in action.costs if self.problem.minimises_cost else ():
            if isinstance(cost, FunctionTerm):
                precondition.append(Literal(f"(cost {cost.function})", scope.terms(cost.terms)))
        for variable, types in variables.items():
            self._types[name := f"(type {types})"] = types
            precondition.append(Literal(name, (variable,)))
        effects = dict.fromkeys(self._effects(action.effects, scope, {}))
        return LiftedAction(
            action.name, variables, tuple(dict.fromkeys(precondition)), tuple(effects)
        )

    def _instances(
        self, variables: Mapping[str, Types], outer: Mapping[str, Term]
    ) -> Iterator[dict[str, Term]]:
        for objects in product(*map(self.members, variables.values())):
            self._meter.spend(1000)
            yield {**outer, **dict(zip(variables, objects, strict=True))}

    def _literals(self, condition: Condition, values: Mapping[str, Term]) -> Iterator[Literal]:
        assert not isinstance(condition, Compared)
        if isinstance(condition, Literal):
            yield condition.substituted(values) if values else condition
        elif not condition.conjunctive:
            assert not condition.parts  # any other disjunction is a feature beyond STRIPS
            yield _FALSE
        else:
            variables = {} if isinstance(condition, Junction) else condition.variables
            for inner in self._instances(variables, values):
                for part in condition.parts:
                    yield from self._literals(part, inner)

    def _effects(
        self, effects: Iterable[Effect], scope: Scope, values: Mapping[str, Term]
    ) -> Iterator[Literal]:
        for effect in effects:
            if isinstance(effect, ForEach):
                inner, variables = scope.declare(effect.variables)
                for each in self._instances(variables, values):
                    yield from self._effects(effect.effects, inner, each)
            else:
                assert isinstance(effect, Add | Delete)
                yield scope.literal(effect.atom, isinstance(effect, Add)).substituted(values)

    def may_be_same(
        self, one: Literal, of_one: LiftedAction, other: Literal, of_other: LiftedAction
    ) -> bool:
        """Returns whether two literals of two actions can be about one atom, by their types."""
        if one.predicate != other.predicate:
            return False
        for left, right in zip(one.terms, other.terms, strict=True):
            objects = (
                self.members(of_one.variables[left]) if isinstance(left, str) else {left: None}
            )
            others = self.members(of_other.variables[right]) if isinstance(right, str) else (right,)
            if objects.keys().isdisjoint(others):
                return False
        return True

    def may_be_achieved(self, literal: Literal, action: LiftedAction) -> bool:
        """Returns False only if no action has an effect that could be this literal."""
        writers = self.writers.get((literal.predicate, literal.positive), [])
        return len(writers) > self._meter.tuning.most_effects_compared or any(
            self.may_be_same(literal, action, effect, writer) for writer, effect in writers
        )
