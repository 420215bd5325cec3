"""From the trajectory constraints and soft goals of unified-planning to our model."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from planner.integrations.terms import NOWHERE, Terms, unsupported
from planner.model.constraints import Constraint, Preference
from planner.model.definitions import Metric, Problem
from planner.model.formulas import IS_VIOLATED, Arithmetic, Expression, FunctionTerm, TypedName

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
    """Adds a preference for each goal, and the metric that maximises the gains."""
    preferences, parts = (
        [],
        list[Expression]([Fraction(0), sum(map(Fraction, gains.values()), Fraction(0))]),
    )
    for number, (goal, gain) in enumerate(gains.items(), 1):
        constraint = Constraint(NOWHERE, "", (), (terms.formula(goal),))
        preferences.append(Preference(NOWHERE, f"goal{number}", (), (constraint,)))
        count = FunctionTerm(NOWHERE, IS_VIOLATED, (f"goal{number}",))
        parts.append(Arithmetic(NOWHERE, "*", (-Fraction(gain), count)))
    metric = Metric(NOWHERE, True, Arithmetic(NOWHERE, "+", tuple(parts)))
    return replace(problem, preferences=tuple(preferences), metric=metric)
