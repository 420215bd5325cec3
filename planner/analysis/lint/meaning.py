"""Warns of conditions, effects and facts that are legal, but seldom mean what was intended."""

from collections.abc import Container, Iterable, Iterator
from itertools import combinations

from planner.analysis.lint.invariants import moves_of
from planner.analysis.lint.names import warning
from planner.model.definitions import Domain, Problem
from planner.model.formulas import And, Atom, Effect, Exists, Forall, Formula, Imply, conjuncts
from planner.model.traversal import nested
from planner.support.budget import Budget
from planner.support.diagnostics import Diagnostic
from planner.validation.semantics.prepared import PreparedProblem
from planner.validation.semantics.unmet import compile_test

_TWO_WAY_PER_ONE_WAY = 8  # beyond the first one-way link


def lint_meaning(domain: Domain, problem: Problem | None, budget: Budget) -> Iterator[Diagnostic]:
    actions = domain.timeless_actions()
    added = {atom.predicate for a in actions for move in moves_of(a) for atom in move.adds}
    added |= {axiom.predicate for axiom in domain.axioms}
    for action in domain.actions.values():
        for move in moves_of(action):
            budget.poll()
            deletes, needs = {atom: atom for atom in reversed(move.deletes)}, set(move.needs)
            for atom in move.adds if move.is_plain else ():
                # To need, delete and add an atom is a lock, which keeps parallel steps apart.
                if atom in deletes and atom not in needs:
                    message = (
                        f"`{action.name}` both adds and deletes `{atom}`, so the"
                        " delete has no effect"
                    )
                    yield warning("added-and-deleted", deletes[atom].span, message)
    parts: list[Formula | Effect] = [p for a in actions for p in (a.precondition, *a.effects)]
    parts += [axiom.body for axiom in domain.axioms] + ([problem.goal] if problem else [])
    timeless = problem if problem and not (problem.is_temporal or problem.doubts) else None
    prepared = PreparedProblem(timeless) if timeless else None
    if problem is None or not (problem.timed_effects or problem.doubts):
        yield from _quantifiers(parts, added, prepared, budget)
    if problem is not None:
        for link, count in one_way_links(problem, budget):
            atom, reverse = link
            message = f"`{atom}` has no `{reverse}`, though {count} other links go both ways"
            yield warning("one-way-link", atom.span, message)
    if prepared is not None and prepared.problem.network is None:
        goal = prepared.problem.goal
        is_all = not prepared.problem.is_constrained
        if is_all and conjuncts(goal) and prepared.goal.holds(prepared.start(budget.poll)):
            yield warning(
                "goal-already-true",
                goal.span,
                "the goal holds at the start, so the empty plan is valid",
            )


def _quantifiers(
    parts: Iterable[Formula | Effect],
    added: Container[str],
    prepared: PreparedProblem | None,
    budget: Budget,
) -> Iterator[Diagnostic]:
    for part in nested(parts):
        budget.poll()
        if isinstance(part, Exists) and isinstance(part.body, Imply):
            message = (
                f"`imply` under `exists` is true as soon as one object fails `{part.body.premise}`;"
                " `and` is probably meant"
            )
            yield warning("imply-under-exists", part.body.span, message)
        if isinstance(part, Forall) and isinstance(part.body, And) and len(part.body.parts) > 1:
            guard, names = part.body.parts[0], {each.name for each in part.variables}
            if (
                not isinstance(guard, Atom)
                or guard.predicate in added
                or names.isdisjoint(guard.terms)
            ):
                continue
            if prepared and all(term in names or term[0] != "?" for term in guard.terms):
                test = compile_test(Forall(part.span, part.variables, guard), prepared.objects)
                if test(prepared.start(budget.poll), {}):
                    continue
            message = (
                f"`and` under `forall` needs `{guard}` of every object, and no action adds it;"
                " `imply` is probably meant"
            )
            yield warning("and-under-forall", part.body.span, message)


def one_way_links(problem: Problem, budget: Budget) -> Iterator[tuple[tuple[Atom, Atom], int]]:
    """Finds the few links of a map that have no reverse, where most links go both ways.

    It yields ((link, missing reverse), number of two-way links). A third argument, such as a
    direction, is taken from the reverse of a similar link.
    """
    actions = problem.domain.timeless_actions()
    deleted = {atom.predicate for a in actions for move in moves_of(a) for atom in move.deletes}
    by_predicate: dict[str, list[Atom]] = {}
    for atom in problem.init:
        if len(atom.terms) in (2, 3) and atom.predicate not in deleted:
            by_predicate.setdefault(atom.predicate, []).append(atom)
    for atoms in by_predicate.values():
        for one, other in combinations(range(len(atoms[0].terms)), 2):
            budget.poll()
            links = {
                (a.terms[one], a.terms[other]): a for a in atoms if a.terms[one] != a.terms[other]
            }
            lonely = [atom for (a, b), atom in links.items() if (b, a) not in links]
            both_ways = (len(links) - len(lonely)) // 2
            if both_ways >= 2 and len(lonely) <= 1 + both_ways // _TWO_WAY_PER_ONE_WAY:
                for pair in zip(lonely, _reverses(lonely, one, other, links), strict=True):
                    yield pair, both_ways


def _reverses(
    atoms: list[Atom], one: int, other: int, links: dict[tuple[str, str], Atom]
) -> Iterator[Atom]:
    opposite: dict[tuple[int, str], str] = {}
    for (a, b), link in links.items():
        for position, term in enumerate(link.terms if (b, a) in links else ()):
            opposite.setdefault((position, term), links[b, a].terms[position])
    for atom in atoms:
        terms = [opposite.get(place, place[1]) for place in enumerate(atom.terms)]
        terms[one], terms[other] = atom.terms[other], atom.terms[one]
        yield Atom(atom.span, atom.predicate, tuple(terms))
