"""Walks over formulas, effects and expressions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, assert_never

from planner.model.definitions import Domain, Metric, Problem
from planner.model.formulas import (
    IS_VIOLATED,
    TOTAL_TIME,
    Add,
    And,
    Arithmetic,
    Atom,
    Comparison,
    Delete,
    Effect,
    Exists,
    Expression,
    Forall,
    ForEach,
    Formula,
    FunctionTerm,
    Imply,
    Not,
    Or,
    Update,
    When,
)

if TYPE_CHECKING:
    from planner.model.constraints import Constraint

ADDITIVE = ("increase", "decrease")
NEGATED = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}


def function_terms(*expressions: Expression) -> Iterator[FunctionTerm]:
    for expression in expressions:
        match expression:
            case Fraction():
                pass
            case FunctionTerm():
                yield expression
            case Arithmetic():
                yield from function_terms(*expression.operands)
            case _:
                assert_never(expression)


def with_terms(expression: Expression, change: Callable[[FunctionTerm], Expression]) -> Expression:
    """Returns the expression with each function term replaced by what `change` gives for it."""
    match expression:
        case Fraction():
            return expression
        case FunctionTerm():
            return change(expression)
        case Arithmetic():
            operands = tuple(with_terms(operand, change) for operand in expression.operands)
            return replace(expression, operands=operands)
        case _:
            assert_never(expression)


def with_leaves(formula: Formula, change: Callable[[Atom | Comparison], Formula]) -> Formula:
    """Returns the formula with each atom and comparison replaced by what `change` gives for it."""
    return with_signed_leaves(formula, lambda leaf, _: change(leaf))


def with_signed_leaves(
    formula: Formula, change: Callable[[Atom | Comparison, bool], Formula], truth: bool = True
) -> Formula:
    """Does what `with_leaves` does. `change` also gets the truth that `signed_leaves` gives."""
    match formula:
        case Atom() | Comparison():
            return change(formula, truth)
        case Not():
            return replace(formula, body=with_signed_leaves(formula.body, change, not truth))
        case Exists() | Forall():
            return replace(formula, body=with_signed_leaves(formula.body, change, truth))
        case And() | Or():
            parts = tuple(with_signed_leaves(part, change, truth) for part in formula.parts)
            return replace(formula, parts=parts)
        case Imply():
            premise = with_signed_leaves(formula.premise, change, not truth)
            conclusion = with_signed_leaves(formula.conclusion, change, truth)
            return Imply(formula.span, premise, conclusion)
        case _:
            assert_never(formula)


def has_value(metric: Metric) -> Comparison:
    """Returns a condition that holds in the states where the metric is defined."""
    timeless = with_terms(
        metric.expression, lambda term: Fraction(1) if term.function == TOTAL_TIME else term
    )
    return Comparison(metric.span, "=", timeless, timeless)


def numeric_parts(parts: Iterable[Formula | Effect]) -> Iterator[Comparison | Update]:
    """Yields the comparisons and the updates within formulas and effects."""
    for part in parts:
        match part:
            case Comparison() | Update():
                yield part
            case Atom() | Add() | Delete():
                pass
            case Not() | Exists() | Forall():
                yield from numeric_parts([part.body])
            case And() | Or():
                yield from numeric_parts(part.parts)
            case Imply():
                yield from numeric_parts([part.premise, part.conclusion])
            case When():
                yield from numeric_parts([part.condition, *part.effects])
            case ForEach():
                yield from numeric_parts(part.effects)
            case _:
                assert_never(part)


def terms_read(part: Comparison | Update) -> Iterator[FunctionTerm]:
    """Yields the terms on both sides of a comparison, or in the value of an update."""
    if isinstance(part, Comparison):
        return function_terms(part.left, part.right)
    return function_terms(part.value)


def numeric_parts_of(domain: Domain, problem: Problem | None) -> Iterator[Comparison | Update]:
    for action in domain.timeless_actions():
        yield from numeric_parts([action.precondition, *action.effects])
    yield from numeric_parts(axiom.body for axiom in domain.axioms)
    methods = domain.hierarchy.methods.values() if domain.hierarchy else ()
    yield from numeric_parts(method.network.condition for method in methods)
    yield from numeric_parts(formulas_of(domain, problem))
    if problem is not None:
        yield from numeric_parts([problem.goal, *(each.effect for each in problem.timed_effects)])


def changed_functions(domain: Domain) -> dict[str, None]:
    """Returns the functions that some action updates."""
    parts = numeric_parts(effect for action in domain.actions.values() for effect in action.effects)
    return {part.target.function: None for part in parts if isinstance(part, Update)}


def signed_leaves(formula: Formula, truth: bool = True) -> Iterator[tuple[Atom | Comparison, bool]]:
    """Yields each atom and comparison, with the truth that helps the formula to have `truth`."""
    match formula:
        case Atom() | Comparison():
            yield formula, truth
        case Not():
            yield from signed_leaves(formula.body, not truth)
        case And() | Or():
            for part in formula.parts:
                yield from signed_leaves(part, truth)
        case Imply():
            yield from signed_leaves(formula.premise, not truth)
            yield from signed_leaves(formula.conclusion, truth)
        case Exists() | Forall():
            yield from signed_leaves(formula.body, truth)
        case _:
            assert_never(formula)


def formulas_of(*owners: Domain | Problem | None) -> Iterator[Formula]:
    """Yields the conditions in the constraints and the preferences of a domain or a problem."""
    for owner in (each for each in owners if each is not None):
        yield from formulas_in(owner.constraints)
        yield from formulas_in(c for each in owner.preferences for c in each.constraints)


def formulas_in(constraints: "Iterable[Constraint]") -> Iterator[Formula]:
    return (formula for each in constraints for formula in each.formulas)


def unconstrained(problem: Problem) -> Problem:
    """Returns the problem without constraints and preferences. Its metric counts no violation.

    A metric that divides by violations is dropped, since it might then have no value.
    """
    domain, metric = replace(problem.domain, constraints=(), preferences=()), problem.metric
    if metric is not None and problem.all_preferences:
        expression = with_terms(
            metric.expression, lambda term: Fraction(0) if term.function == IS_VIOLATED else term
        )
        is_safe = not _divides_by_violations(metric.expression)
        metric = replace(metric, expression=expression) if is_safe else None
    return replace(problem, domain=domain, constraints=(), preferences=(), metric=metric)


def _divides_by_violations(expression: Expression) -> bool:
    if not isinstance(expression, Arithmetic):
        return False
    divisors = expression.operands[1:] if expression.operator == "/" else ()
    is_here = any(term.function == IS_VIOLATED for term in function_terms(*divisors))
    return is_here or any(map(_divides_by_violations, expression.operands))
