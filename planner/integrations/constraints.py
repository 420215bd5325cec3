"""From the trajectory constraints and soft goals of unified-planning to our model."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from planner.integrations.terms import NOWHERE, Terms, unsupported
from planner.model.constraints import Constraint, Preference
from planner.model.definitions import Metric, Problem
from planner.model.formulas import IS_VIOLATED, Arithmetic, Expression, FunctionTerm, Not, TypedName

_OPERATORS = ("always", "sometime", "at-most-once", "sometime-before", "sometime-after")


def constraints_of(
    node: Any, terms: Terms, variables: tuple[TypedName, ...] = ()
) -> Iterator[Constraint]:
    operator = node.node_type.name.lower().replace("_", "-")
    if operator in _OPERATORS:
        yield Constraint(NOWHERE, operator, (), tuple(map(terms.formula, node.args)), variables)
    elif node.is_and() or node.is_forall():
        inner = variables + (terms.typed(node.variables()) if node.is_forall() else ())
        for part in node.args:
            yield from constraints_of(part, terms, inner)
    elif node.is_bool_constant():  # what simplifying a constraint can leave
        yield Constraint(NOWHERE, "always", (), (terms.formula(node),), variables)
    else:
        raise unsupported(f"the trajectory constraint `{node}`")


def with_soft_goals(problem: Problem, gains: Mapping[Any, Any], terms: Terms) -> Problem:
    """Adds a preference for each goal, and the metric that maximises the gains.

    A goal with a loss becomes a preference for its negation, so that no weight is negative.
    """
    most = sum((Fraction(gain) for gain in gains.values() if gain > 0), Fraction(0))
    preferences, parts = [], list[Expression]([Fraction(0), most])
    for number, (goal, gain) in enumerate(gains.items(), 1):
        wanted = terms.formula(goal) if gain > 0 else Not(NOWHERE, terms.formula(goal))
        constraint = Constraint(NOWHERE, "", (), (wanted,))
        preferences.append(Preference(NOWHERE, f"goal{number}", (), (constraint,)))
        count = FunctionTerm(NOWHERE, IS_VIOLATED, (f"goal{number}",))
        parts.append(Arithmetic(NOWHERE, "*", (-abs(Fraction(gain)), count)))
    metric = Metric(NOWHERE, True, Arithmetic(NOWHERE, "+", tuple(parts)))
    return replace(problem, preferences=tuple(preferences), metric=metric)
