"""Chooses the finite-domain variables."""

import heapq

from planner.grounding.propositional.operators import Atoms, Operators
from planner.grounding.propositional.pruning import Pruning
from planner.support.containers.arrays import Rows, ints
from planner.support.meter import Meter


class Variables:
    """Covers the kept atoms with mutex groups, largest first. `members` has each variable's atoms.

    Two kinds of atom stay on their own, so that every condition is a set of facts and no delete
    turns into a conditional effect: those that a condition negates, and those that an operator
    deletes without knowing whether they are true.
    """

    def __init__(
        self,
        atoms: Atoms,
        operators: Operators,
        pruning: Pruning,
        groups: list[list[int]],
        goal: tuple[int, ...],
        meter: Meter,
    ) -> None:
        self._atoms = atoms
        self._operators = operators
        self._pruning = pruning
        self._meter = meter
        self._groups_of = Rows(groups).transposed(atoms.count)
        self.negated = ints(atoms.count, 0)
        self._is_ungroupable = ints(atoms.count, 0)
        self.variable_of = ints(atoms.count, -1)
        self.members = Rows()
        for literal in goal:
            self._note_condition(literal)
        self._find_ungroupable_atoms()
        self._cover(groups)
        self._add_single_atoms(False)
        self.basic = self.members.count
        self._add_single_atoms(True)
        self.can_be_empty = ints(self.members.count, 1)
        self._find_empty_variables()

    def are_mutex(self, atom: int, other: int) -> bool:
        for k in range(self._groups_of.start[atom], self._groups_of.start[atom + 1]):
            if atom != other and self._groups_of.contains(other, self._groups_of.items[k]):
                return True
        return False

    def _note_condition(self, literal: int) -> None:
        if literal & 1:
            self.negated[literal >> 1] = 1
            self._is_ungroupable[literal >> 1] = 1

    def _find_ungroupable_atoms(self) -> None:
        operators = self._operators
        for operator in range(operators.count):
            self._meter.spend(20)
            owner = operators.owner.items[operator]
            if not self._pruning.needed[operator] or not (owner < 0 or self._pruning.needed[owner]):
                continue
            for k in range(
                operators.condition.start[operator], operators.condition.start[operator + 1]
            ):
                self._note_condition(operators.condition.items[k])
            for k in range(operators.effect.start[operator], operators.effect.start[operator + 1]):
                literal = operators.effect.items[k]
                if literal & 1 and not operators.requires(operator, literal ^ 1):
                    self._note_unsure_delete(operator, owner, literal >> 1)

    def _note_unsure_delete(self, operator: int, owner: int, atom: int) -> None:
        if not self._rules_out(owner, atom) and not self._rules_out(operator, atom):
            self._is_ungroupable[atom] = 1

    def _rules_out(self, operator: int, atom: int) -> bool:
        condition = self._operators.condition
        for k in range(condition.start[operator], condition.start[operator + 1]):
            if not condition.items[k] & 1 and self.are_mutex(atom, condition.items[k] >> 1):
                return True
        return False

    def _cover(self, groups: list[list[int]]) -> None:
        """Turns groups into variables, the largest first.

        The heap may overstate a group's size, so the group is counted again when it is popped.
        """
        heap = [(-len(group), number) for number, group in enumerate(groups)]
        heapq.heapify(heap)
        while heap:
            size, number = heapq.heappop(heap)
            self._meter.spend(100 + 5 * len(groups[number]))
            for atom in groups[number]:
                if self.variable_of[atom] < 0 and not self._is_ungroupable[atom]:
                    self.members.push(atom)
            remaining = self.members.pending()
            if remaining == -size:
                self._end_variable()
                continue
            self.members.discard_pending()
            if remaining > 1:
                heapq.heappush(heap, (-remaining, number))

    def _add_single_atoms(self, derived: bool) -> None:
        for atom in range(self._atoms.count):
            is_derived = self._atoms.stratum.items[atom] >= 0
            if is_derived == derived and self.variable_of[atom] < 0 and self._pruning.is_kept(atom):
                self.members.push(atom)
                self._end_variable()

    def _end_variable(self) -> None:
        for k in range(self.members.start[self.members.count], self.members.size):
            self.variable_of[self.members.items[k]] = self.members.count
        self.members.end_row()

    def _find_empty_variables(self) -> None:
        """Finds the variables that need a fact for "none of my atoms".

        A variable does without one if it starts with a true atom, and each delete of its true atom
        comes with an add of another.
        """
        operators = self._operators
        for atom in range(self._atoms.count):
            variable = self.variable_of[atom]
            if (
                variable >= 0
                and self._atoms.initial.items[atom]
                and self.members.length(variable) > 1
            ):
                self.can_be_empty[variable] = 0
        for operator in range(operators.count):
            self._meter.spend(20)
            if not self._pruning.takes_part(operator):
                continue
            for k in range(operators.effect.start[operator], operators.effect.start[operator + 1]):
                literal = operators.effect.items[k]
                variable = self.variable_of[literal >> 1]
                if literal & 1 and variable >= 0 and self.empties(operator, literal >> 1):
                    self.can_be_empty[variable] = 1

    def empties(self, operator: int, atom: int) -> bool:
        """Returns whether an operator's delete of a kept atom sets its variable to "none"."""
        variable = self.variable_of[atom]
        owner = self._operators.owner.items[operator]
        if self._fills(operator, variable) or (owner != operator and self._fills(owner, variable)):
            return False
        return self.members.length(variable) == 1 or self._operators.requires(operator, 2 * atom)

    def _fills(self, operator: int, variable: int) -> bool:
        effect = self._operators.effect
        for k in range(effect.start[operator], effect.start[operator + 1]):
            if not effect.items[k] & 1 and self.variable_of[effect.items[k] >> 1] == variable:
                return True
        return False
