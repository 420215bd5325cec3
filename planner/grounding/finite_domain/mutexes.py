"""Invariant synthesis: lifted candidates as in Helmert (2009), proved on the ground actions.

Proving on ground actions needs no reasoning about which parameters may be equal. A candidate that
fails because an add has no matching delete is refined with each atom that the culprit consumes.
"""

from collections.abc import Iterator
from itertools import combinations, islice, product

from planner.grounding.finite_domain.balance import BalanceProver
from planner.grounding.propositional.operators import Atoms, Operators
from planner.grounding.propositional.pruning import Pruning
from planner.support.meter import Meter

# For each predicate, the positions of the arguments that the atoms of a group share.
Candidate = dict[int, tuple[int, ...]]

_WORK_PER_CANDIDATE = 3000


def mutex_groups(
    atoms: Atoms, operators: Operators, pruning: Pruning, meter: Meter
) -> list[list[int]]:
    """Returns sets of atoms of which at most one is true in any reachable state.

    The work is capped, so some groups may be missed.
    """
    prover = BalanceProver(atoms, operators, pruning, meter)
    tuning, most = meter.tuning, meter.tuning.invariant_candidates_per_seed
    deadline = meter.work + tuning.invariant_work
    deadline += tuning.invariant_work_per_effect * operators.effect.size
    seen: set[tuple[tuple[int, tuple[int, ...]], ...]] = set()
    groups: dict[tuple[int, ...], None] = {}
    for seed in _seeds(atoms, prover):
        stack, checks = [seed], 0
        while stack and checks < most and meter.work < deadline:
            candidate = _canonical(stack.pop())
            if (key := tuple(candidate.items())) in seen:
                continue
            seen.add(key)
            checks += 1
            meter.spend(_WORK_PER_CANDIDATE + 100 * len(candidate))
            if prover.holds(candidate):
                groups.update(dict.fromkeys(map(tuple, prover.groups())))
            elif prover.threat >= 0:
                stack += _refinements(candidate, atoms, prover, most)
    return [list(group) for group in groups]


def _seeds(atoms: Atoms, prover: BalanceProver) -> Iterator[Candidate]:
    """Yields the first candidates: one predicate, with one, none, two or all arguments free."""
    arities = {
        predicate: atoms.objects.length(prover.kept_atoms.items[prover.kept_atoms.start[predicate]])
        for predicate in range(len(atoms.predicates))
        if prover.kept_atoms.length(predicate)
    }
    for free in (1, 0, 2):
        for predicate, arity in arities.items():
            if arity >= free:
                yield from ({predicate: p} for p in combinations(range(arity), arity - free))
    for predicate in arities:
        yield {predicate: ()}


def _canonical(candidate: Candidate) -> Candidate:
    """Returns the same candidate in a standard order, so that a repeat can be recognised."""
    first = candidate[min(candidate)]
    order = sorted(range(len(first)), key=first.__getitem__)
    return {p: tuple([candidate[p][i] for i in order]) for p in sorted(candidate)}


def _refinements(
    candidate: Candidate, atoms: Atoms, prover: BalanceProver, most: int
) -> Iterator[Candidate]:
    """Yields each larger candidate that might balance the add effect on which this one failed.

    It puts an atom that the same operator requires and deletes into the group that it adds to.
    """
    added = prover.threatened_atom
    objects = atoms.objects.row(added)
    shared = [objects[position] for position in candidate[atoms.predicate.items[added]]]
    for atom in prover.consumed_by_threat():
        predicate = atoms.predicate.items[atom]
        if predicate in candidate:
            continue
        arguments = atoms.objects.row(atom)
        choices = [[i for i, argument in enumerate(arguments) if argument == o] for o in shared]
        for positions in islice(product(*choices), most):
            if len(set(positions)) == len(positions):
                yield {**candidate, predicate: positions}
