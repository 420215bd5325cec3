"""Compares what two models judge a plan by: their metrics, or else the sum of the steps' costs."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from planner.model.definitions import Problem
from planner.model.formulas import TOTAL_TIME, Expression, FunctionTerm, expression_text
from planner.model.traversal import function_terms
from planner.support.numbers import Rational
from planner.validation.semantics.arithmetic import Values
from planner.validation.verdict import Fault, metric_value


def maximises(problem: Problem) -> bool:
    return problem.metric is not None and problem.metric.maximises


def are_judged_alike(one: Problem, other: Problem) -> bool:
    """Returns whether a run has one value in both, given the same states and costs of steps."""
    if one.metric is None and other.metric is None:
        return one.initial_cost == other.initial_cost
    return _expression(one) == _expression(other)


def value_in_state(problem: Problem) -> Expression | None:
    """Returns the value of a run in terms of its last state, or None if it depends on the steps."""
    if problem.metric is None:
        return None
    terms = function_terms(problem.metric.expression)
    return None if any(each.function == TOTAL_TIME for each in terms) else problem.metric.expression


def value_of_run(
    problem: Problem, values: Values, length: int, costs: Iterable[Rational]
) -> Rational | None:
    """Returns what a plan would cost if it ended with these values, or None if it is undefined."""
    if problem.metric is None:
        return problem.initial_cost + sum(costs, Fraction(0))
    value = metric_value(problem.metric, values, length)
    return None if isinstance(value, Fault) else value


def _expression(problem: Problem) -> Expression | None:
    if problem.metric is not None:
        return _ordered(problem.metric.expression)
    return None if problem.minimises_cost else FunctionTerm(problem.span, TOTAL_TIME, ())


def _ordered(expression: Expression) -> Expression:
    """Sorts the operands of each sum and product."""
    if isinstance(expression, Fraction | FunctionTerm):
        return expression
    operands = list(map(_ordered, expression.operands))
    if expression.operator in ("+", "*"):
        operands.sort(key=expression_text)
    return replace(expression, operands=tuple(operands))
