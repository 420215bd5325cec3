"""Normalisation: actions, conditional effects, axioms and the goal all become schemas.

A schema is read twice. As a Datalog rule, `body` derives its adds, which gives relaxed
reachability and the bindings worth grounding. As a template, it gives an operator for each binding.
"""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import assert_never

from planner.grounding.datalog.conditions import (
    Compared,
    Condition,
    Junction,
    Literal,
    Operation,
    Quantified,
    Quantity,
    Scope,
    Types,
    defined,
    junction,
    parts_of,
    variables_in,
)
from planner.model.actions import Action, Amount
from planner.model.definitions import Axiom, Problem
from planner.model.formulas import Add, Delete, Effect, ForEach, FunctionTerm, Update, When
from planner.model.traversal import has_value
from planner.support.budget import Budget
from planner.support.records import NamedTuple, record


class Change(NamedTuple):
    """An update, over numbered objects."""

    operation: str
    target: Literal
    value: Quantity


@record
class Schema:
    """An action, a conditional effect or an axiom, with its variables still free.

    `body` is a conjunction of literals that `condition` implies.

    The bindings of `variables` that satisfy the relaxed body are kept in the relation `name`. The
    schema of a conditional effect has that of its action as `parent`, and starts with its
    variables. A schema with no `origin` only helps to relax a condition, and is never grounded.
    """

    name: str
    variables: Mapping[str, Types]
    body: tuple[Literal, ...]
    condition: Condition
    effects: tuple[Literal, ...]
    origin: Action | Axiom | None = None
    parent: "Schema | None" = None
    fixed_cost: Fraction = Fraction(0)
    cost_terms: tuple[Literal, ...] = ()  # each has a function in place of a predicate
    changes: tuple[Change, ...] = ()

    @property
    def action_name(self) -> str:
        """The name of the action that this schema belongs to, or "" if it belongs to none."""
        return self.origin.name if isinstance(self.origin, Action) else ""


class Program:
    """The schemas of a problem, with each action ahead of its conditional effects.

    `guards[q]` are atoms that are all reachable in any instance of the quantifier q that matters,
    so that grounding q can look its instances up and need not try all objects.
    """

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.schemas: list[Schema] = []
        self.guards: dict[Quantified, list[Literal]] = {}
        self.objects = {name: number for number, name in enumerate(problem.objects)}
        self._relations, self._poll = 0, budget.poll
        for action in problem.domain.actions.values():
            self._add_action(action, problem.minimises_cost)
        for axiom in problem.domain.axioms:
            self._add_axiom(axiom)
        scope = Scope(self.objects, {}, {})
        self.goal = scope.condition(problem.goal)
        if problem.metric is not None:
            metric = scope.quantity(has_value(problem.metric).left)
            self.goal = junction(True, [self.goal, defined(metric)])
        self._relax(self.goal, scope)

    def _new_relation(self) -> str:
        self._poll()
        self._relations += 1
        return f"(relation {self._relations})"

    def _add_action(self, action: Action, minimises_cost: bool) -> None:
        scope, variables = Scope(self.objects, {}, {}).declare(action.parameters)
        condition = scope.condition(action.precondition)
        fixed_cost, cost_terms = _cost(action.costs if minimises_cost else (Fraction(1),), scope)
        literals, changes, nested = _split_effects(action.effects, scope)
        condition = junction(True, [condition, *map(defined, _results(changes))])
        name = self._new_relation()
        body = tuple(self._relax(condition, scope))
        schema = Schema(
            name,
            variables,
            body,
            condition,
            literals,
            action,
            None,
            fixed_cost,
            cost_terms,
            changes,
        )
        self.schemas.append(schema)
        applies = Literal(schema.name, tuple(variables))
        for bound, when, effects, changes in _nested_effects(nested, scope, variables, []):
            body = (applies, *self._relax(when, scope))
            name = self._new_relation()
            self.schemas.append(
                Schema(name, bound, body, when, effects, action, schema, changes=changes)
            )

    def _add_axiom(self, axiom: Axiom) -> None:
        scope, variables = Scope(self.objects, {}, {}).declare(axiom.parameters)
        condition = scope.condition(axiom.body)
        body = tuple(self._relax(condition, scope))
        head = Literal(axiom.predicate, tuple(variables))
        self.schemas.append(
            Schema(self._new_relation(), variables, body, condition, (head,), axiom)
        )

    def _relax(self, condition: Condition, scope: Scope) -> list[Literal]:
        """Returns literals that the condition implies. A disjunction becomes an atom with rules."""
        match condition:
            case Literal():
                return [condition]
            case Compared():
                return []
            case Junction():
                parts = [self._relax(part, scope) for part in condition.parts]
                if condition.conjunctive:
                    return [literal for part in parts for literal in part]
                return self._any_of(parts, condition.free, scope)
            case Quantified():
                return self._relax_quantified(condition, scope)
            case _:
                assert_never(condition)

    def _relax_quantified(self, condition: Quantified, scope: Scope) -> list[Literal]:
        body = self._relax(condition.body, scope)
        if condition.conjunctive:
            self.guards[condition] = [
                part._replace(positive=True)
                for part in parts_of(condition.body, conjunctive=False)
                if isinstance(part, Literal) and not part.positive
            ]
            return []
        self.guards[condition] = [literal for literal in body if literal.positive]
        return self._any_of([body], condition.free, scope)

    def _any_of(
        self, alternatives: list[list[Literal]], free: Iterable[str], scope: Scope
    ) -> list[Literal]:
        """Returns a new atom that each alternative derives, over the variables that all bind."""
        bodies = [tuple(literal for literal in body if literal.positive) for body in alternatives]
        if not bodies or not all(bodies):
            return []
        bound = [{v: scope.types[v] for atom in body for v in atom.free} for body in bodies]
        shared = tuple(v for v in free if all(v in variables for variables in bound))
        head = Literal(self._new_relation(), shared)
        for body, variables in zip(bodies, bound, strict=True):
            name = self._new_relation()
            self.schemas.append(Schema(name, variables, body, junction(True, body), (head,)))
        return [head]


def _cost(amounts: Iterable[Amount], scope: Scope) -> tuple[Fraction, tuple[Literal, ...]]:
    """Returns the sum of the numbers among an action's costs, and the function terms."""
    fixed, terms = Fraction(0), []
    for amount in amounts:
        match amount:
            case Fraction():
                fixed += amount
            case FunctionTerm():
                terms.append(Literal(amount.function, scope.terms(amount.terms)))
            case _:
                assert_never(amount)
    return fixed, tuple(terms)


def _results(changes: Iterable[Change]) -> Iterator[Quantity]:
    """Yields quantities that all have a value just when the updates can be made."""
    for operation, target, value in changes:
        if operation == "scale-down":
            yield Operation("/", (target, value), variables_in(target, value))
        else:
            yield from [] if operation == "assign" else [target]
            yield from [] if isinstance(value, Fraction) else [value]


def _split_effects(
    effects: Iterable[Effect], scope: Scope
) -> tuple[tuple[Literal, ...], tuple[Change, ...], list[When | ForEach]]:
    """Returns the adds and deletes as literals, the updates, and the effects that hold others."""
    literals, changes, nested = [], [], list[When | ForEach]()
    for effect in effects:
        match effect:
            case Update():
                target = Literal(effect.target.function, scope.terms(effect.target.terms))
                changes.append(Change(effect.operation, target, scope.quantity(effect.value)))
            case Add() | Delete():
                literals.append(scope.literal(effect.atom, isinstance(effect, Add)))
            case When() | ForEach():
                nested.append(effect)
            case _:
                assert_never(effect)
    return tuple(literals), tuple(changes), nested


def _nested_effects(
    effects: Iterable[When | ForEach],
    scope: Scope,
    variables: dict[str, Types],
    conditions: list[Condition],
) -> Iterator[tuple[dict[str, Types], Condition, tuple[Literal, ...], tuple[Change, ...]]]:
    """Yields the effects of each `when` and `forall`, with its variables and conditions."""
    for effect in effects:
        match effect:
            case When():
                inner, bound = scope, variables
                enclosing = [*conditions, scope.condition(effect.condition)]
            case ForEach():
                inner, new = scope.declare(effect.variables)
                bound, enclosing = variables | new, conditions
            case _:
                assert_never(effect)
        literals, changes, nested = _split_effects(effect.effects, inner)
        if literals or changes:
            yield bound, junction(True, enclosing), literals, changes
        yield from _nested_effects(nested, inner, bound, enclosing)
