"""Rewrites a model so that parts with the same meaning mostly get the same text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, assert_never

from planner.model.definitions import Axiom, Problem
from planner.model.formulas import (
    Add,
    And,
    Atom,
    Comparison,
    Delete,
    Effect,
    Exists,
    Forall,
    ForEach,
    Formula,
    Imply,
    Not,
    Or,
    TypedName,
    Update,
    When,
    conjuncts,
)
from planner.model.subtypes import ObjectsByType
from planner.model.traversal import renamed, with_sides
from planner.support.budget import Budget


class Write(NamedTuple):
    """One effect, with the variables and the conditions round it."""

    variables: tuple[TypedName, ...]
    conditions: frozenset[Formula]
    effect: Add | Delete | Update

    @property
    def subject(self) -> tuple[bool, str]:
        if isinstance(self.effect, Update):
            return True, self.effect.target.function
        return False, self.effect.atom.predicate


class Side:
    """Rewrites one of the two models into canonical form.

    It names variables by their depth, makes each set of objects a type of its own, and gives each
    derived predicate the `prefix`.
    """

    def __init__(
        self, problem: Problem, ranges: dict[frozenset[str], str], prefix: str, budget: Budget
    ) -> None:
        self.problem, self._budget = problem, budget
        self._objects, self._ranges = ObjectsByType(problem), ranges
        self._range_of: dict[tuple[str, ...], str] = {}
        self._derived = {rule.predicate: prefix + rule.predicate for rule in problem.domain.axioms}

    def declared(
        self, variables: Sequence[TypedName], scope: Mapping[str, str], stem: str = "?"
    ) -> tuple[tuple[TypedName, ...], dict[str, str]]:
        inner, made = dict(scope), []
        for each in variables:
            if (kind := self._range_of.get(each.types)) is None:
                self._budget.poll()
                objects = frozenset(self._objects.of_type(each.types))
                kind = self._ranges.setdefault(objects, f"range {len(self._ranges)}")
                self._range_of[each.types] = kind
            inner[f"slot {len(inner)}"] = inner[each.name] = f"{stem} {len(inner)}"
            made.append(TypedName(each.span, inner[each.name], (kind,)))
        return tuple(made), inner

    def atom(self, atom: Atom, scope: Mapping[str, str]) -> Atom:
        terms = tuple(scope.get(term, term) for term in atom.terms)
        return Atom(atom.span, self._derived.get(atom.predicate, atom.predicate), terms)

    def formula(self, formula: Formula, scope: Mapping[str, str]) -> Formula:
        self._budget.poll()
        span = formula.span
        match formula:
            case Atom():
                return self.atom(formula, scope)
            case Comparison():
                return with_sides(formula, partial(renamed, binding=scope))
            case Not():
                return Not(span, self.formula(formula.body, scope))
            case And() | Or():
                parts = conjuncts(formula) if isinstance(formula, And) else formula.parts
                distinct = sorted({self.formula(part, scope) for part in parts}, key=str)
                return (
                    distinct[0] if len(distinct) == 1 else replace(formula, parts=tuple(distinct))
                )
            case Imply():
                return self.formula(
                    Or(span, (Not(span, formula.premise), formula.conclusion)), scope
                )
            case Exists() | Forall():
                variables, inner = self.declared(formula.variables, scope)
                return replace(formula, variables=variables, body=self.formula(formula.body, inner))
            case _:
                assert_never(formula)

    def writes(
        self,
        effects: Iterable[Effect],
        scope: Mapping[str, str],
        stem: str,
        variables: tuple[TypedName, ...] = (),
        conditions: frozenset[Formula] = frozenset(),
    ) -> Iterator[Write]:
        for effect in effects:
            self._budget.poll()
            match effect:
                case Add() | Delete():
                    yield Write(
                        variables, conditions, replace(effect, atom=self.atom(effect.atom, scope))
                    )
                case Update():
                    target = replace(
                        effect.target, terms=tuple(scope.get(t, t) for t in effect.target.terms)
                    )
                    value = renamed(effect.value, scope)
                    yield Write(variables, conditions, replace(effect, target=target, value=value))
                case When():
                    more = conditions.union(conjuncts(self.formula(effect.condition, scope)))
                    yield from self.writes(effect.effects, scope, stem, variables, more)
                case ForEach():
                    new, inner = self.declared(effect.variables, scope, stem)
                    yield from self.writes(effect.effects, inner, stem, variables + new, conditions)
                case _:
                    assert_never(effect)

    def rules(self) -> list[Axiom]:
        rules = []
        for rule in self.problem.domain.axioms:
            parameters, scope = self.declared(rule.parameters, {})
            body = self.formula(rule.body, scope)
            rules.append(
                Axiom(rule.span, self._derived[rule.predicate], parameters, body, rule.stratum)
            )
        return rules
