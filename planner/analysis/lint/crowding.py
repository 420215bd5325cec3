"""Finds two atoms in :init that seem to be mutex, such as two places for one truck."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from planner.analysis.lint.conservation import Invariants
from planner.analysis.lint.invariants import Invariant, described, group_of
from planner.analysis.lint.names import warning
from planner.model.definitions import Problem
from planner.model.formulas import Atom, Formula, Not, conjuncts
from planner.solvers.probe import Probe
from planner.support.diagnostics import Diagnostic


def crowded_starts(
    invariants: Invariants, problem: Problem, probe: Probe | None
) -> Iterator[Diagnostic]:
    """Warns of two initial atoms in one mutex group, unless several seem to be intended."""
    sound = {name for each in filter(invariants.fits_start, invariants.holding) for name in each}
    reported: set[Atom] = set()
    for invariant in invariants.holding:
        groups = {} if invariants.fits_start(invariant) else invariants.groups_at_start(invariant)
        crowded = [(group, atoms) for group, atoms in groups.items() if len(atoms) > 1]
        if len(crowded) != 1 or len(crowded[0][1]) != 2 or not reported.isdisjoint(crowded[0][1]):
            continue
        group, (first, second) = crowded[0]
        if (
            invariants.emptying(invariant)
            or (len(groups) <= 2 and not sound.isdisjoint(invariant))
            or any(_is_stock(invariants, invariant, atom) for atom in (first, second))
            or _expects_several(invariants, invariant, problem.goal)
            or (probe and all(_is_needed(atom, problem, probe) for atom in (second, first)))
        ):
            continue
        reported.update((first, second))
        message = (
            f"`{first}` and `{second}` are both true at the start, but the actions keep only"
            f" one of {described(invariant, group, invariants.domain)} true at a time"
        )
        yield warning("crowded-start", second.span, message, (first.span, "the other is here"))


def _is_stock(invariants: Invariants, invariant: Invariant, atom: Atom) -> bool:
    """Returns whether the atom is one of many that are never added or never deleted."""
    name, synthesis = atom.predicate, invariants.synthesis
    comes_and_goes = name in synthesis.adders and name in synthesis.deleters
    return len(atom.terms) > len(invariant[name]) and not comes_and_goes


def _expects_several(invariants: Invariants, invariant: Invariant, goal: Formula) -> bool:
    """Returns whether an action or the goal speaks of two atoms of one group."""
    parts = conjuncts(goal)
    conditions: list[Iterable[Formula]] = [
        parts,
        [part.body for part in parts if isinstance(part, Not)],
        *(move.needs for move in invariants.synthesis.touching(invariant)),
    ]
    for condition in conditions:
        atoms = {a for a in condition if isinstance(a, Atom) and a.predicate in invariant}
        if max(Counter(group_of(invariant, atom) for atom in atoms).values(), default=0) > 1:
            return True
    return False


def _is_needed(atom: Atom, problem: Problem, probe: Probe) -> bool:
    """Returns whether the task is proved to have no plan without the atom."""
    init = tuple(each for each in problem.init if each is not atom)
    return probe.solve(replace(problem, init=init)).is_unsolvable
