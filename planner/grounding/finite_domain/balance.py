"""Proves that a candidate's groups are mutex groups, by induction over the ground actions."""

from collections.abc import Mapping

from planner.grounding.propositional.operators import Atoms, Operators
from planner.grounding.propositional.pruning import Pruning
from planner.support.containers.arrays import IntList, Rows, grouped, ints
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter


class BalanceProver:
    """Checks one candidate invariant at a time.

    A candidate maps predicates to argument positions. Atoms with the same objects at those
    positions form a *group*. A group with at most one true atom at the start keeps it so if every
    effect that adds one of its atoms is *balanced*: it requires an atom of the group, which it
    deletes, and no other atom of the group is added along with it.
    """

    def __init__(self, atoms: Atoms, operators: Operators, pruning: Pruning, meter: Meter) -> None:
        self._atoms = atoms
        self._operators = operators
        self._meter = meter
        self._group = ints(atoms.count, -1)
        self._group_stamp = ints(atoms.count, 0)  # the candidate that `_group` was worked out for
        self._stamp = 0
        self._first_position = ints(len(atoms.predicates), -1)
        self._predicates: list[int] = []
        self._index(pruning)
        # After a failed check: an add that might be balanced by a delete of another predicate.
        self.threat = -1
        self.threatened_atom = -1

    def _index(self, pruning: Pruning) -> None:
        atoms, operators = self._atoms, self._operators
        owners, added, initial, kept = IntList(), Rows(), IntList(), IntList()
        for operator in range(operators.count):
            self._meter.spend(20)
            owners.push(operators.owner.items[operator] if pruning.takes_part(operator) else -1)
            if pruning.takes_part(operator):
                effect = operators.effect
                for k in range(effect.start[operator], effect.start[operator + 1]):
                    if not effect.items[k] & 1:
                        added.push(atoms.predicate.items[effect.items[k] >> 1])
            added.end_set()
        for atom in range(atoms.count):
            initial.push(atoms.predicate.items[atom] if atoms.initial.items[atom] else -1)
            is_basic = atoms.stratum.items[atom] < 0
            kept.push(atoms.predicate.items[atom] if is_basic and pruning.is_kept(atom) else -1)
        self._parts = grouped(owners, operators.count)  # an action and its conditional effects
        self._adders = added.transposed(len(atoms.predicates))
        self._initial_atoms = grouped(initial, len(atoms.predicates))
        self.kept_atoms = grouped(kept, len(atoms.predicates))

    def holds(self, candidate: Mapping[int, tuple[int, ...]]) -> bool:
        """Returns whether the candidate holds, ignoring groups with several initial atoms."""
        self._select(candidate)
        self.threat = -1
        if not self._count_initial():
            return False
        # Most candidates fail, and for a whole schema at once, so a sample goes first.
        samples = self._meter.tuning.invariant_samples
        return self._all_balanced(samples) and self._all_balanced(self._operators.count + 1)

    def groups(self) -> list[list[int]]:
        """Returns the groups of the candidate just proved, with only the atoms that are kept."""
        members, keys = IntList(), IntList()
        for predicate in self._predicates:
            for k in range(self.kept_atoms.start[predicate], self.kept_atoms.start[predicate + 1]):
                self._meter.spend(10)
                members.push(self.kept_atoms.items[k])
                keys.push(self._group_of(self.kept_atoms.items[k]))
        rows = grouped(keys, self._keys.count)
        for k in range(rows.size):
            rows.items[k] = members.items[rows.items[k]]
        return [rows.row(group) for group in range(rows.count) if rows.length(group) > 1]

    def _select(self, candidate: Mapping[int, tuple[int, ...]]) -> None:
        for predicate in self._predicates:
            self._first_position[predicate] = -1
        self._predicates = sorted(candidate)
        self._positions = IntList()
        for predicate in self._predicates:
            self._first_position[predicate] = self._positions.size
            for position in candidate[predicate]:
                self._positions.push(position)
        self._keys = TupleTable(len(candidate[self._predicates[0]]), self._meter)
        self._true_at_start = IntList()
        self._stamp += 1

    def _group_of(self, atom: int) -> int:
        """Returns the atom's group, or -1 if it has none or that has several initial atoms."""
        predicate = self._atoms.predicate.items[atom]
        if predicate < 0 or self._first_position[predicate] < 0:
            return -1
        if self._group_stamp[atom] != self._stamp:
            objects = self._atoms.objects
            for i in range(self._keys.width):
                position = self._positions.items[self._first_position[predicate] + i]
                self._keys.key[i] = objects.items[objects.start[atom] + position]
            self._group[atom] = self._keys.intern()
            self._group_stamp[atom] = self._stamp
            if self._keys.count > self._true_at_start.size:
                self._true_at_start.push(0)
        return self._group[atom] if self._true_at_start.items[self._group[atom]] < 2 else -1

    def _count_initial(self) -> bool:
        """Counts each group's initial atoms. Returns False if all nonempty ones have several."""
        initial = self._initial_atoms
        for predicate in self._predicates:
            self._meter.spend(10 * initial.length(predicate))
            for k in range(initial.start[predicate], initial.start[predicate + 1]):
                group = self._group_of(initial.items[k])
                if group >= 0:
                    self._true_at_start.items[group] += 1
        return self._keys.count == 0 or 1 in self._true_at_start.tolist()

    def _all_balanced(self, samples: int) -> bool:
        effect = self._operators.effect
        for predicate in self._predicates:
            next_adder, end = self._adders.start[predicate], self._adders.start[predicate + 1]
            stride = (end - next_adder) // samples + 1
            while next_adder < end:
                operator = self._adders.items[next_adder]
                next_adder += stride
                for k in range(effect.start[operator], effect.start[operator + 1]):
                    atom = effect.items[k] >> 1
                    if effect.items[k] & 1 or self._atoms.predicate.items[atom] != predicate:
                        continue
                    if not self._is_balanced(operator, atom):
                        return False
        return True

    def _is_balanced(self, operator: int, atom: int) -> bool:
        self._meter.spend(30)
        group = self._group_of(atom)
        if group < 0:
            return True
        action = self._operators.owner.items[operator]
        held = self._required(action, group, -1)
        if operator != action:
            held = self._required(operator, group, held)
        if held == -2:
            return True
        if held == -1:
            self.threat, self.threatened_atom = operator, atom
            return False
        consumed = held == atom
        for k in range(self._parts.start[action], self._parts.start[action + 1]):
            other = self._parts.items[k]
            self._meter.spend(20)
            if self._adds_rival(other, group, atom) and not self._excludes(operator, held, other):
                return False
            if not consumed and self._operators.deletes(other, held):
                consumed = other == operator or self._implies(operator, other)
        return consumed

    def _required(self, operator: int, group: int, held: int) -> int:
        """Returns the one atom of the group that is `held` or is in the operator's condition.

        It returns -1 if there is none, and -2 if there are several, since the operator then never
        takes place.
        """
        condition = self._operators.condition
        for k in range(condition.start[operator], condition.start[operator + 1]):
            atom = condition.items[k] >> 1
            if not condition.items[k] & 1 and atom != held and self._group_of(atom) == group:
                held = atom if held == -1 else -2
        return held

    def _adds_rival(self, operator: int, group: int, atom: int) -> bool:
        effect = self._operators.effect
        for k in range(effect.start[operator], effect.start[operator + 1]):
            added = effect.items[k] >> 1
            if not effect.items[k] & 1 and added != atom and self._group_of(added) == group:
                return True
        return False

    def _excludes(self, operator: int, held: int, other: int) -> bool:
        """Returns whether `other` never takes place with `operator`, which requires `held`."""
        condition = self._operators.condition
        for k in range(condition.start[other], condition.start[other + 1]):
            if self._operators.requires(operator, condition.items[k] ^ 1):
                return True
        return self._required(other, self._group_of(held), held) == -2

    def _implies(self, operator: int, other: int) -> bool:
        """Returns whether `other` always takes place along with `operator`."""
        condition = self._operators.condition
        for k in range(condition.start[other], condition.start[other + 1]):
            if not self._operators.requires(operator, condition.items[k]):
                return False
        return True

    def consumed_by_threat(self) -> list[int]:
        """Returns the atoms that the threatening effect, or its action, requires and deletes."""
        operators = self._operators
        deleted = operators.effect.row(self.threat)
        if operators.owner.items[self.threat] != self.threat:
            deleted += operators.effect.row(operators.owner.items[self.threat])
        return [d >> 1 for d in deleted if d & 1 and operators.requires(self.threat, d ^ 1)]
