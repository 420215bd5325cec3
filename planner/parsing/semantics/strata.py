"""Stratifies derived predicates, so that each is complete before any rule negates it."""

from collections.abc import Iterator, Sequence

from planner.model.formulas import Atom, Formula
from planner.model.traversal import signed_leaves
from planner.parsing.report import Report
from planner.support.budget import Budget
from planner.support.containers.graphs import strong_components


def stratify(
    rules: Sequence[tuple[str, Formula]], report: Report, budget: Budget
) -> dict[str, int]:
    """Returns the lowest stratum of each predicate, given its rules as (predicate, body)."""
    uses: dict[str, list[tuple[Atom, bool]]] = {predicate: [] for predicate, _ in rules}
    for predicate, body in rules:
        for atom, negated in _literals(body):
            budget.poll()
            if atom.predicate in uses:
                uses[predicate].append((atom, negated))

    strata: dict[str, int] = {}
    graph = {predicate: [atom.predicate for atom, _ in used] for predicate, used in uses.items()}
    for component in strong_components(graph):
        budget.poll()
        stratum = 0
        for predicate in component:
            for atom, negated in uses[predicate]:
                if atom.predicate in strata:  # it is in a lower component
                    stratum = max(stratum, strata[atom.predicate] + negated)
                elif negated:
                    _report_cycle(predicate, atom, report)
        strata.update(dict.fromkeys(component, stratum))
    return strata


def _report_cycle(predicate: str, negated: Atom, report: Report) -> None:
    cause = "its own negation"
    if negated.predicate != predicate:
        cause = f"the negation of `{negated.predicate}`, which depends on `{predicate}`"
    message = f"derived predicate `{predicate}` cannot be stratified: it depends on {cause}"
    report.error(negated.span, message)


def _literals(formula: Formula) -> Iterator[tuple[Atom, bool]]:
    """Yields each atom, and whether it is negated in negation normal form."""
    return ((leaf, not truth) for leaf, truth in signed_leaves(formula) if isinstance(leaf, Atom))
