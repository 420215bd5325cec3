"""Counts how the initial state and the actions fill and empty each suspected invariant's groups."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from planner.analysis.lint.invariants import Invariant, Move, Synthesis, group_of
from planner.model.definitions import Domain, Problem
from planner.model.formulas import Atom
from planner.support.budget import Budget

Groups = dict[tuple[str, ...], list[Atom]]
_Key = frozenset[tuple[str, tuple[int, ...]]]


class Exchanges(NamedTuple):
    """Counts the moves that replace an atom of a group (`trades`) or only delete one (`losses`).

    `consumed` has the predicates of the invariant that the trades delete, and `produced` those that
    they add.
    """

    trades: int
    losses: int
    consumed: set[str]
    produced: set[str]


class _Tally:
    """Counts what some moves do to an invariant."""

    def __init__(self) -> None:
        self.trades = 0
        self.emptying: list[Move] = []
        self.consumed, self.produced = Counter[str](), Counter[str]()

    def add(self, invariant: Invariant, move: Move) -> None:
        adds = [atom for atom in move.adds if atom.predicate in invariant]
        deletes = [atom for atom in move.deletes if atom.predicate in invariant]
        filled, emptied = ({group_of(invariant, a) for a in atoms} for atoms in (adds, deletes))
        if filled & emptied:
            self.trades += 1
            self.consumed.update(atom.predicate for atom in deletes)
            self.produced.update(atom.predicate for atom in adds)
        if move.is_plain and not emptied <= filled:
            self.emptying.append(move)


class Invariants:
    """Holds the `findings` of invariant synthesis. `holding` has the invariants with no gap."""

    def __init__(self, domain: Domain, problem: Problem | None, budget: Budget) -> None:
        self.domain, self.synthesis = domain, Synthesis(domain, budget)
        self.findings = self.synthesis.findings()
        self.holding = [each.invariant for each in self.findings if each.gap is None]
        self._init, self._budget = problem.init if problem else (), budget
        self._fitting: dict[_Key, bool] = {}
        self._tallies: dict[_Key, _Tally] = {}

    def holding_of(self, atom: Atom) -> list[Invariant]:
        return self._holding_by_predicate.get(atom.predicate, [])

    def groups_at_start(self, invariant: Invariant) -> Groups:
        """Returns the groups that are not empty, with their atoms in the order of the file."""
        self._budget.poll()
        groups: Groups = {}
        for position in sorted(p for name in invariant for p in self._positions.get(name, ())):
            atom = self._init[position]
            groups.setdefault(group_of(invariant, atom) or (), []).append(atom)
        return groups

    def fits_start(self, invariant: Invariant) -> bool:
        if (key := frozenset(invariant.items())) not in self._fitting:
            self._fitting[key] = all(len(g) == 1 for g in self.groups_at_start(invariant).values())
        return self._fitting[key]

    def emptying(self, invariant: Invariant) -> list[Move]:
        """Returns the moves that leave a group empty, outside any `when` or `forall`."""
        return self._tally(invariant).emptying

    def exchanges(self, invariant: Invariant, but: Move) -> Exchanges:
        """Counts the trades and the losses of all the moves except `but`."""
        whole, own = self._tally(invariant), _Tally()
        for move in self._alike.get((but.action.name, but.adds), ()):
            own.add(invariant, move)
        return Exchanges(
            whole.trades - own.trades,
            len(whole.emptying) - len(own.emptying),
            set(whole.consumed - own.consumed),
            set(whole.produced - own.produced),
        )

    def _tally(self, invariant: Invariant) -> _Tally:
        self._budget.poll()
        if (key := frozenset(invariant.items())) not in self._tallies:
            self._tallies[key] = tally = _Tally()
            for move in self.synthesis.touching(invariant):
                self._budget.poll()
                tally.add(invariant, move)
        return self._tallies[key]

    @cached_property
    def _alike(self) -> dict[tuple[str, tuple[Atom, ...]], list[Move]]:
        """The moves of each action that add the same atoms."""
        alike: dict[tuple[str, tuple[Atom, ...]], list[Move]] = {}
        for move in self.synthesis.moves:
            alike.setdefault((move.action.name, move.adds), []).append(move)
        return alike

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, atom in enumerate(self._init):
            positions.setdefault(atom.predicate, []).append(position)
        return positions

    @cached_property
    def _holding_by_predicate(self) -> dict[str, list[Invariant]]:
        found: dict[str, list[Invariant]] = {}
        for invariant in self.holding:
            for predicate in invariant:
                found.setdefault(predicate, []).append(invariant)
        return found
