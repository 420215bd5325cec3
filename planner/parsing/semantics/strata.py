"""Stratifies derived predicates, so that each is complete before any rule negates it."""

from collections.abc import Iterator, Sequence
from typing import assert_never

from planner.model.formulas import And, Atom, Exists, Forall, Formula, Imply, Not, Or
from planner.parsing.report import Report
from planner.run.budget import Budget


def stratify(
    rules: Sequence[tuple[str, Formula]], report: Report, budget: Budget
) -> dict[str, int]:
    """Returns the lowest stratum of each predicate, given its rules as (predicate, body)."""
    strata = {predicate: 0 for predicate, _ in rules}
    users: dict[str, list[tuple[str, bool]]] = {predicate: [] for predicate in strata}
    negations: list[tuple[str, Atom]] = []
    for predicate, body in rules:
        for atom, negated in _literals(body, False):
            budget.poll()
            if atom.predicate in strata:
                users[atom.predicate].append((predicate, negated))
                if negated:
                    negations.append((predicate, atom))

    cyclic = [(p, atom) for p, atom in negations if atom.predicate in _dependants(p, users, budget)]
    for predicate, atom in cyclic:
        cause = "its own negation"
        if atom.predicate != predicate:
            cause = f"the negation of `{atom.predicate}`, which depends on `{predicate}`"
        message = f"derived predicate `{predicate}` cannot be stratified: it depends on {cause}"
        report.error(atom.span, message)

    raised = [] if cyclic else list(strata)
    while raised:
        budget.poll()
        used = raised.pop()
        for user, negated in users[used]:
            if strata[user] < strata[used] + negated:
                strata[user] = strata[used] + negated
                raised.append(user)
    return strata


def _dependants(
    predicate: str, users: dict[str, list[tuple[str, bool]]], budget: Budget
) -> set[str]:
    """Returns the predicate, and all that depend on it."""
    found, frontier = {predicate}, [predicate]
    while frontier:
        budget.poll()
        new = {user for user, _ in users[frontier.pop()]} - found
        found |= new
        frontier += new
    return found


def _literals(formula: Formula, negated: bool) -> Iterator[tuple[Atom, bool]]:
    """Yields each atom, and whether it is negated in negation normal form."""
    match formula:
        case Atom():
            yield formula, negated
        case Not():
            yield from _literals(formula.body, not negated)
        case And() | Or():
            for part in formula.parts:
                yield from _literals(part, negated)
        case Imply():
            yield from _literals(formula.premise, not negated)
            yield from _literals(formula.conclusion, negated)
        case Exists() | Forall():
            yield from _literals(formula.body, negated)
        case _:
            assert_never(formula)
