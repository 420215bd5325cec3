"""Finds the renewable resources of a temporal problem, such as machines and crews.

A predicate or a function is a *resource* if each action that changes it takes some at its start and
gives just that back at its end, and nothing else depends on it. Then the steps that share one can
come in any order, as long as there is enough.
"""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple, assert_never

from planner.grounding.expressions.forms import NO_VALUE, Form, Linear, combined, fluent_form
from planner.model.definitions import Problem
from planner.model.formulas import (
    Add,
    Arithmetic,
    Atom,
    Comparison,
    Delete,
    Effect,
    Expression,
    Forall,
    Formula,
    FunctionTerm,
    Not,
    SimpleEffect,
    Update,
    conjuncts,
)
from planner.model.time import DurativeAction
from planner.model.traversal import (
    flattened,
    function_terms,
    numeric_parts,
    signed_leaves,
    target_of,
    terms_read,
)
from planner.support.budget import Budget
from planner.support.numbers import Rational
from planner.transforms.constraints.formulas import Instances, subject

Name = tuple[str, bool]  # and whether it is that of a function
_OPPOSITE = {"increase": "decrease", "decrease": "increase"}


class Use(NamedTuple):
    """A step takes an `amount` of a resource. It can do so while others hold at most `room`."""

    resource: tuple[str, ...]
    amount: Rational
    room: Rational


class Resources:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self._problem, self._instances = problem, Instances(problem, budget.poll)
        domain = problem.domain
        effects = [each for action in domain.timeless_actions() for each in action.effects]
        timed = [each.effect for each in problem.timed_effects]
        self._changing = {_name(change) for change, _, _ in flattened([*effects, *timed])}
        self.names = set(self._changing)
        others: list[Formula | Effect] = [*timed, *(axiom.body for axiom in domain.axioms)]
        for instant in domain.actions.values():
            others += [instant.precondition, *instant.effects]
        for action in domain.durative_actions.values():
            others += self._unlike_borrowing(action)
        self.names -= _mentioned(others)

    def _unlike_borrowing(self, action: DurativeAction) -> Iterator[Formula | Effect]:
        """Yields the parts of an action that are not just taking something and giving it back."""
        yield from (
            action.invariant,
            action.end.precondition,
            *(e.timeless() for e in action.spanning),
        )
        yield from (bound.comparison() for bound in action.bounds)
        needed = conjuncts(action.start.precondition)
        given_back = [(change, variables) for change, variables, _ in flattened(action.end.effects)]
        for change, variables, conditions in flattened(action.start.effects):
            inverse = _inverse(change)
            is_free = isinstance(change, Update) or _condition_for(change) in needed
            if (
                conditions
                or not is_free
                or (inverse, variables) not in given_back
                or self._varies(change)
            ):
                yield change
                continue
            given_back.remove((inverse, variables))
            if not isinstance(change, Update):
                needed.remove(_condition_for(change))
        yield from (change for change, _ in given_back)
        for change, _, conditions in flattened([*action.start.effects, *action.end.effects]):
            yield from (*conditions, *[change] * bool(conditions))
        yield from (part for part in needed if not self._limits_one_function(part))

    def _varies(self, change: SimpleEffect) -> bool:
        terms = terms_read(change) if isinstance(change, Update) else ()
        return any(self._is_changing(term) or not self._is_declared(term) for term in terms)

    def _is_changing(self, term: FunctionTerm) -> bool:
        return (term.function, True) in self._changing

    def _is_declared(self, term: FunctionTerm) -> bool:
        return term.function in self._problem.domain.functions

    def _limits_one_function(self, part: Formula) -> bool:
        while isinstance(part, Forall):
            part = part.body
        if not isinstance(part, Comparison) or part.relation == "=":
            return False
        return sum(map(self._is_changing, terms_read(part))) == 1

    def uses(self, action: DurativeAction, objects: Iterable[str]) -> list[Use]:
        binding = dict(zip((each.name for each in action.parameters), objects, strict=True))
        steps: dict[tuple[str, ...], Rational] = {}
        found = []
        for change, variables, _ in flattened(action.start.effects):
            for inner in (
                self._instances.bindings(variables, binding) if _name(change) in self.names else ()
            ):
                if isinstance(change, Update):
                    amount = self._form(change.value, inner)
                    key, sign = (
                        _ground(change.target, inner),
                        1 if change.operation == "increase" else -1,
                    )
                    steps[key] = steps.get(key, 0) + sign * (
                        amount.constant if isinstance(amount, Linear) else 0
                    )
                else:
                    found.append(Use(("", *_ground(change.atom, inner)), 1, 0))
        rooms = dict(self._rooms(action, binding, steps)) if steps else {}
        return found + [
            Use(key, abs(Fraction(steps[key])), room) for key, room in rooms.items() if steps[key]
        ]

    def _rooms(
        self,
        action: DurativeAction,
        binding: dict[str, str],
        steps: Mapping[tuple[str, ...], Rational],
    ) -> Iterator[tuple[tuple[str, ...], Rational]]:
        """Yields how much of each fluent others may have taken, by the action's conditions."""
        for part in self._instances.conjuncts(
            self._instances.of(action.start.precondition, binding)
        ):
            terms = (
                list(function_terms(part.left, part.right)) if isinstance(part, Comparison) else []
            )
            for key in (_ground(each, {}) for each in terms if (each.function, True) in self.names):
                assert isinstance(part, Comparison)
                sides = (
                    (part.left, part.right) if part.relation[0] == ">" else (part.right, part.left)
                )
                slack = combined("-", [self._form(side, {}) for side in sides])
                if (
                    key in steps
                    and key in self._problem.values
                    and isinstance(slack, Linear)
                    and slack.terms
                ):
                    weight = Fraction(slack.terms[0][1])
                    room = (slack.constant + weight * self._problem.values[key]) / (
                        abs(weight) or 1
                    )
                    if weight * steps[key] < 0:
                        yield key, room - Fraction(len(part.relation) == 1, 10**60)

    def _form(self, expression: Expression, binding: Mapping[str, str]) -> Form:
        """Returns an expression as a form, in which any resource is fluent 0."""
        match expression:
            case Fraction():
                return Linear((), expression)
            case FunctionTerm():
                if (expression.function, True) in self.names:
                    return fluent_form(0)
                value = self._problem.values.get(_ground(expression, binding))
                return NO_VALUE if value is None else Linear((), value)
            case Arithmetic():
                return combined(
                    expression.operator, [self._form(e, binding) for e in expression.operands]
                )
            case _:
                assert_never(expression)


def _name(change: SimpleEffect) -> Name:
    is_atom, name = subject(target_of(change))
    return name, not is_atom


def _mentioned(parts: list[Formula | Effect]) -> set[Name]:
    changes = list(flattened(each for each in parts if isinstance(each, Effect)))
    formulas = [
        *(each for each in parts if isinstance(each, Formula)),
        *(c for _, _, cs in changes for c in cs),
    ]
    leaves = (leaf for formula in formulas for leaf, _ in signed_leaves(formula))
    names = {(leaf.predicate, False) for leaf in leaves if isinstance(leaf, Atom)}
    names.update(
        (term.function, True) for part in numeric_parts(parts) for term in terms_read(part)
    )
    return names | {_name(change) for change, _, _ in changes}


def _inverse(change: SimpleEffect) -> SimpleEffect:
    if isinstance(change, Update):
        return Update(change.span, _OPPOSITE.get(change.operation, ""), change.target, change.value)
    return (Delete if isinstance(change, Add) else Add)(change.span, change.atom)


def _condition_for(change: Add | Delete) -> Formula:
    """Returns what must hold for an effect to change its atom."""
    return change.atom if isinstance(change, Delete) else Not(change.span, change.atom)


def _ground(what: Atom | FunctionTerm, binding: Mapping[str, str]) -> tuple[str, ...]:
    name = what.predicate if isinstance(what, Atom) else what.function
    return name, *(binding.get(term, term) for term in what.terms)
