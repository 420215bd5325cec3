"""Turns "find a better plan" into a goal, for a metric that is no sum of fixed action costs."""

from dataclasses import replace
from fractions import Fraction

from planner.model.definitions import Problem
from planner.model.formulas import TOTAL_TIME, And, Comparison, FunctionTerm, Update
from planner.model.traversal import function_terms


def demanding_better(problem: Problem, value: Fraction) -> Problem:
    """Returns the problem whose plans are those with a better metric than `value`.

    If the metric has total-time, that becomes a fluent which counts the steps.
    """
    metric, domain, values = problem.metric, problem.domain, problem.values
    assert metric is not None
    if any(term.function == TOTAL_TIME for term in function_terms(metric.expression)):
        time = FunctionTerm(metric.span, TOTAL_TIME, ())
        tick = Update(metric.span, "increase", time, Fraction(1))
        actions = {n: replace(a, effects=(*a.effects, tick)) for n, a in domain.actions.items()}
        domain, values = replace(domain, actions=actions), {**values, (TOTAL_TIME,): Fraction(0)}
    better = Comparison(metric.span, ">" if metric.maximises else "<", metric.expression, value)
    goal = And(problem.goal.span, (problem.goal, better))
    return replace(problem, domain=domain, values=values, goal=goal)
