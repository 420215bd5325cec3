"""Finds the numbers that a task lacks in :init, if it has a plan once they are given."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from math import prod

from planner.model.definitions import Problem
from planner.model.formulas import FunctionTerm
from planner.model.subtypes import ObjectsByType
from planner.model.traversal import read_and_assigned
from planner.solvers.probe import Probe
from planner.support.meter import Meter
from planner.validation.semantics.facts import Fact

Values = Mapping[Fact, Fraction]

_MOST_TRIES = 12
_GUESSES = (Fraction(1), Fraction(0), Fraction(1000))


def with_values(problem: Problem, values: Values) -> Problem:
    return replace(problem, values={**problem.values, **values})


def missing_values(
    problem: Problem, probe: Probe, meter: Meter, is_valid: Callable[[Problem, list[str]], bool]
) -> tuple[Values, list[str]] | None:
    """Returns values for terms that have none, and a plan that needs them."""
    missing = dict(_terms_without_value(problem, meter))
    for choice in islice(_choices(problem, list(missing)), _MOST_TRIES if missing else 0):
        values = {term: choice[name] for name, terms in missing.items() for term in terms}
        if (plan := probe.solve(with_values(problem, values)).plan) is None:
            continue

        def suffice(terms: list[Fact], plan: list[str] = plan, values: Values = values) -> bool:
            changed = with_values(problem, {term: values[term] for term in terms})
            return probe.can_afford(changed) and is_valid(changed, plan)

        needed = probe.reduced(list(values), suffice)
        return ({term: values[term] for term in needed}, plan) if probe.left > 0 else None
    return None


def _terms_without_value(problem: Problem, meter: Meter) -> Iterator[tuple[str, list[Fact]]]:
    """Yields each function that is read and lacks values, unless only actions give it any."""
    read, assigned = read_and_assigned(problem)
    for action in problem.domain.actions.values() if problem.minimises_cost else ():
        read.update(cost.function for cost in action.costs if isinstance(cost, FunctionTerm))
    objects, given = ObjectsByType(problem), Counter(term[0] for term in problem.values)
    for name, declared in problem.domain.functions.items():
        meter.budget.poll()
        columns = [objects.of_type(each.types) for each in declared.parameters]
        is_wanted = name in read and (given[name] or name not in assigned)
        if is_wanted and given[name] < prod(map(len, columns)) <= meter.tuning.most_assumptions:
            yield name, [term for term in product([name], *columns) if term not in problem.values]


def _choices(problem: Problem, functions: list[str]) -> Iterator[dict[str, Fraction]]:
    """Yields a value for each function: first the extremes of those that it has, then guesses."""
    given: dict[str, list[Fraction]] = {name: [] for name in functions}
    for (name, *_), value in problem.values.items():
        given.get(name, []).append(value)
    options = [
        list(dict.fromkeys([*([min(known), max(known)] if known else []), *_GUESSES]))
        for known in given.values()
    ]
    ranks = range(max(map(len, options)))
    in_step = [tuple(each[min(rank, len(each) - 1)] for each in options) for rank in ranks]
    for values in dict.fromkeys([*in_step, *islice(product(*options), _MOST_TRIES)]):
        yield dict(zip(functions, values, strict=True))
