"""Starts at 0 each function that only adds up what a plan spends or gains.

Such an *accumulator* is total-cost by another name: effects only increase or decrease it, and
nothing but the metric reads it. Without a start value, no action that updates it could be used.
"""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import product

from planner.model.definitions import Problem
from planner.model.formulas import Comparison, Update, parenthesised
from planner.model.subtypes import ObjectsByType
from planner.model.traversal import ADDITIVE, terms_read
from planner.parsing.semantics.vocabulary import Vocabulary


def accumulators(parts: Iterable[Comparison | Update]) -> list[str]:
    """Returns the accumulators, given all the comparisons and updates of a problem."""
    updated: dict[str, None] = {}
    others: set[str] = set()
    for part in parts:
        others.update(term.function for term in terms_read(part))
        if isinstance(part, Update):
            updated[part.target.function] = None
            if part.operation not in ADDITIVE:
                others.add(part.target.function)
    return [function for function in updated if function not in others]


def with_start_values(problem: Problem, functions: list[str], vocabulary: Vocabulary) -> Problem:
    """Returns the problem in which these functions are 0 wherever `:init` gives no value."""
    values, objects = dict(problem.values), ObjectsByType(problem)
    for function in filter(problem.domain.functions.__contains__, functions):
        signature, missing = problem.domain.functions[function], []
        for arguments in product(*(objects.of_type(p.types) for p in signature.parameters)):
            vocabulary.budget.poll()
            if (function, *arguments) not in values:
                missing.append((function, *arguments))
        if missing:
            values |= dict.fromkeys(missing, Fraction(0))
            more = f", as do {len(missing) - 1:,} more like it" * (len(missing) > 1)
            message = f"`{parenthesised(*missing[0])}` has no value in `:init`, so it starts at 0"
            related = signature.span, "declared here"
            vocabulary.report.warning(problem.span, message + more, related)
    return replace(problem, values=values)
