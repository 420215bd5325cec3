"""Finds mutex invariants of the action schemas, and those that one missing delete breaks.

An example is "a truck is in one place at a time". A *group* is the atoms of which at most one
holds, here those for one truck. This is Helmert's invariant synthesis (2009), made optimistic:
different variables are taken to be different objects. So a result is only a suspicion, for a caller
to confirm.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, islice, product
from typing import NamedTuple, assert_never

from planner.model.actions import Action
from planner.model.definitions import Domain
from planner.model.formulas import (
    EQUALS,
    Add,
    Atom,
    Delete,
    Effect,
    ForEach,
    Formula,
    Update,
    When,
    conjuncts,
    parenthesised,
)
from planner.support.budget import Budget

# For each predicate, the positions of the arguments that the atoms of one group share.
Invariant = Mapping[str, tuple[int, ...]]

_MOST_CANDIDATES = 6000
_MOST_FROM_ONE_SEED = 150
_MOST_PREDICATES = 12


class Move(NamedTuple):
    """The effects of an action that happen together, with the atoms that they need.

    `deletes` includes those of any enclosing effect.
    """

    action: Action
    needs: tuple[Atom, ...]
    adds: tuple[Atom, ...]
    deletes: tuple[Atom, ...]
    is_plain: bool  # it stands in no `when` or `forall`
    effects: tuple[Effect, ...] = ()  # as written


class Gap(NamedTuple):
    """A move that adds an atom to a group, but does not delete the atom `kept` from it."""

    move: Move
    added: Atom
    kept: Atom


class Finding(NamedTuple):
    """An invariant that holds, or that would if the `gap` were closed."""

    invariant: Invariant
    gap: Gap | None


def group_of(invariant: Invariant, atom: Atom) -> tuple[str, ...] | None:
    """Returns the arguments that name the atom's group, or None if it is in none."""
    positions = invariant.get(atom.predicate)
    return None if positions is None else tuple([atom.terms[p] for p in positions])


def described(invariant: Invariant, group: Sequence[str], domain: Domain) -> str:
    """Returns the atoms of a group, as in "`(at box _)` or `(in box _)`"."""
    patterns = []
    for predicate, positions in invariant.items():
        given = dict(zip(positions, group, strict=True))
        terms = (given.get(k, "_") for k in range(len(domain.predicates[predicate].parameters)))
        patterns.append(f"`{parenthesised(predicate, *terms)}`")
    return " or ".join(filter(None, [", ".join(patterns[:-1]), patterns[-1]]))


def _positive(condition: Formula) -> tuple[Atom, ...]:
    return tuple(p for p in conjuncts(condition) if isinstance(p, Atom) and p.predicate != EQUALS)


def moves_of(action: Action) -> Iterator[Move]:
    waiting = [(Move(action, _positive(action.precondition), (), (), True), action.effects)]
    for outer, effects in waiting:
        adds = tuple(each.atom for each in effects if isinstance(each, Add))
        deletes = tuple(each.atom for each in effects if isinstance(each, Delete))
        yield (move := outer._replace(adds=adds, deletes=outer.deletes + deletes, effects=effects))
        for effect in effects:
            match effect:
                case When():
                    needs = move.needs + _positive(effect.condition)
                    waiting.append((move._replace(needs=needs, is_plain=False), effect.effects))
                case ForEach():
                    waiting.append((move._replace(is_plain=False), effect.effects))
                case Add() | Delete() | Update():
                    pass
                case _:
                    assert_never(effect)


class Synthesis:
    """Refines candidate invariants until every add, or all but one, is balanced by a delete."""

    def __init__(self, domain: Domain, budget: Budget) -> None:
        self.moves: list[Move] = []
        self.adders: dict[str, list[Move]] = {}
        self.deleters: dict[str, list[Move]] = {}
        for move in (move for action in domain.timeless_actions() for move in moves_of(action)):
            budget.poll()
            adds = set(move.adds)
            move = move._replace(deletes=tuple(a for a in move.deletes if a not in adds))
            self.moves.append(move)
            for table, atoms in ((self.adders, move.adds), (self.deleters, move.deletes)):
                for predicate in dict.fromkeys(atom.predicate for atom in atoms):
                    table.setdefault(predicate, []).append(move)
        self._domain, self._budget = domain, budget
        self._derived = {axiom.predicate for axiom in domain.axioms}

    def findings(self) -> list[Finding]:
        """Returns the invariants that hold, and then those with a gap."""
        found: list[Finding] = []
        for allows_gap in (False, True):
            seen: set[object] = set()
            for seed in self._seeds():
                if len(seen) >= _MOST_CANDIDATES:
                    break
                stack, until = [Finding(seed, None)], len(seen) + _MOST_FROM_ONE_SEED
                while stack and len(seen) < min(until, _MOST_CANDIDATES):
                    self._budget.poll()
                    candidate = stack.pop()
                    if (key := _canonical(candidate)) not in seen:
                        seen.add(key)
                        if (larger := self._refinements(candidate, allows_gap)) is not None:
                            stack += larger
                        elif allows_gap == (candidate.gap is not None):
                            found.append(candidate)
        return found

    def touching(self, invariant: Invariant) -> list[Move]:
        """Returns the moves that add or delete an atom of the invariant."""
        tables = (self.adders, self.deleters)
        return list({id(m): m for t in tables for p in invariant for m in t.get(p, ())}.values())

    def _seeds(self) -> Iterator[Invariant]:
        for free in (1, 0, 2):
            for predicate in self.adders:
                arity = len(self._domain.predicates[predicate].parameters)
                if arity >= free:
                    yield from ({predicate: p} for p in combinations(range(arity), arity - free))

    def _refinements(self, candidate: Finding, allows_gap: bool) -> list[Finding] | None:
        """Returns None if the candidate is balanced, and otherwise the ways to balance it."""
        invariant, gap = candidate
        for move in (move for predicate in invariant for move in self.adders.get(predicate, ())):
            self._budget.poll()
            emptied = {group_of(invariant, a) for a in move.deletes if a.predicate in invariant}
            filled: set[tuple[str, ...]] = set()
            for added in dict.fromkeys([a for a in move.adds if a.predicate in invariant]):
                group = group_of(invariant, added) or ()
                if group in filled:
                    return []
                filled.add(group)
                is_excused = gap is not None and gap.move is move and gap.added == added
                if not (group in emptied or added in move.needs or is_excused):
                    return self._ways_to_balance(candidate, move, added, allows_gap and not gap)
        if gap and group_of(invariant, gap.added) in [
            group_of(invariant, a) for a in gap.move.deletes
        ]:
            return []
        return None

    def _ways_to_balance(
        self, candidate: Finding, move: Move, added: Atom, may_excuse: bool
    ) -> list[Finding]:
        invariant, group = candidate.invariant, group_of(candidate.invariant, added) or ()
        ways = []
        if may_excuse:
            kept = [a for a in move.needs if a not in move.deletes and a not in move.adds]
            opposites = self._opposites.get(added.predicate, ())
            kept += [Atom(added.span, name, added.terms) for name in opposites]
            for atom in kept:
                if group_of(invariant, atom) == group:
                    ways.append(Finding(invariant, Gap(move, added, atom)))
                elif atom.predicate not in self._derived:
                    gap = Gap(move, added, atom)
                    ways += [Finding(larger, gap) for larger in _with(invariant, atom, group)]
        for atom in move.deletes:
            ways += [Finding(larger, candidate.gap) for larger in _with(invariant, atom, group)]
        return ways

    @cached_property
    def _opposites(self) -> dict[str, dict[str, None]]:
        """For each predicate, those that some move adds in its place, with the same arguments."""
        found: dict[str, dict[str, None]] = {}
        for move in self.moves:
            for deleted in move.deletes:
                self._budget.poll()
                for other in move.adds:
                    if deleted.predicate != other.predicate and other.terms == deleted.terms:
                        found.setdefault(deleted.predicate, {})[other.predicate] = None
        return found


def _with(invariant: Invariant, atom: Atom, group: Sequence[str]) -> Iterable[Invariant]:
    """Yields each larger invariant that puts the atom into this group."""
    if atom.predicate not in invariant and len(invariant) < _MOST_PREDICATES:
        choices = [[k for k, term in enumerate(atom.terms) if term == shared] for shared in group]
        for positions in islice(product(*choices), 4):
            if len(set(positions)) == len(positions):
                yield {**invariant, atom.predicate: positions}


def _canonical(finding: Finding) -> object:
    invariant, gap = finding
    first = invariant[min(invariant)]
    order = sorted(range(len(first)), key=first.__getitem__)
    parts = frozenset((name, tuple(own[k] for k in order)) for name, own in invariant.items())
    return parts, gap and (id(gap.move), gap.added, gap.kept)
