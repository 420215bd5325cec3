"""Finds which literals and operators are reachable, and which of those are relevant to the goal."""

from collections.abc import Iterable

from planner.grounding.propositional.operators import Atoms, Operators
from planner.support.containers.arrays import IntList, ints
from planner.support.meter import Meter


class Pruning:
    """Flags the literals and the operators that can be reached, and those that matter to the goal.

    The joins treat negated fluents and universal conditions as true. The forward pass here repeats
    the relaxation on ground operators, where a negative literal must be reached like any other.
    """

    def __init__(self, atoms: Atoms, operators: Operators, meter: Meter) -> None:
        self._atoms = atoms
        self._operators = operators
        self._meter = meter
        self._agenda = IntList()
        self.reached = ints(2 * atoms.count, 0)
        self.relevant = ints(2 * atoms.count, 0)
        self.fires = ints(operators.count, 0)
        self.needed = ints(operators.count, 0)
        self.without_cost = IntList()  # actions that would fire if their cost were defined
        self._unmet = ints(operators.count, 0)
        self._forward()

    def varies(self, atom: int) -> bool:
        return self.reached[2 * atom] != 0 and self.reached[2 * atom + 1] != 0

    def is_kept(self, atom: int) -> bool:
        return self.varies(atom) and (self.relevant[2 * atom] | self.relevant[2 * atom + 1]) != 0

    def takes_part(self, operator: int) -> bool:
        """Returns whether an operator is a needed action or a possible effect of one."""
        owner = self._operators.owner.items[operator]
        return owner >= 0 and self.needed[owner] != 0 and self.fires[operator] != 0

    def _forward(self) -> None:
        operators = self._operators
        readers = operators.condition.transposed(len(self.reached))
        for atom in range(self._atoms.count):
            self._reach(2 * atom + 1 - self._atoms.initial.items[atom])
        # A conditional effect waits for its action too. They are chained through these two arrays.
        self._first_effect = ints(operators.count, -1)
        self._next_effect = ints(operators.count, -1)
        for operator in range(operators.count):
            self._unmet[operator] = operators.condition.length(operator) + 1
            owner = operators.owner.items[operator]
            if owner >= 0 and owner != operator:
                self._next_effect[operator] = self._first_effect[owner]
                self._first_effect[owner] = operator
        for operator in range(operators.count):
            if operators.owner.items[operator] in (-1, operator):
                self._count_down(operator)
        while self._agenda.size:
            literal = self._agenda.pop()
            for k in range(readers.start[literal], readers.start[literal + 1]):
                self._count_down(readers.items[k])

    def _reach(self, literal: int) -> None:
        if not self.reached[literal]:
            self.reached[literal] = 1
            self._agenda.push(literal)

    def _count_down(self, operator: int) -> None:
        self._meter.spend(10)
        self._unmet[operator] -= 1
        if self._unmet[operator]:
            return
        if self._operators.cost.items[operator] < 0:
            self.without_cost.push(operator)
            return
        self.fires[operator] = 1
        effect = self._operators.effect
        for k in range(effect.start[operator], effect.start[operator + 1]):
            literal = effect.items[k]
            if not literal & 1 or self._operators.deletes(operator, literal >> 1):
                self._reach(literal)
        conditional = self._first_effect[operator]
        while conditional >= 0:
            self._count_down(conditional)
            conditional = self._next_effect[conditional]

    def regress(self, goal: Iterable[int]) -> None:
        """Marks the literals that can help to reach the goal, and the operators that achieve them.

        Dropping the other actions from a plan leaves a plan, since they only make relevant
        literals false. The condition of an effect matters both ways: it may have to be avoided.
        """
        operators = self._operators
        writers = operators.effect.transposed(len(self.reached))
        for literal in goal:
            self._want(literal)
        while self._agenda.size:
            literal = self._agenda.pop()
            for k in range(writers.start[literal & ~1], writers.start[(literal | 1) + 1]):
                operator = writers.items[k]
                self._meter.spend(10)
                if not self.fires[operator]:
                    continue
                owner = operators.owner.items[operator]
                if owner < 0:
                    self.needed[operator] = 1
                    self._want_condition(operator, literal & 1)
                    continue
                if owner != operator and not self.needed[operator]:
                    self.needed[operator] = 1
                    self._want_condition(operator, 0)
                    self._want_condition(operator, 1)
                achieves_literal = writers.start[literal] <= k < writers.start[literal + 1]
                if achieves_literal and not self.needed[owner]:
                    self.needed[owner] = 1
                    self._want_condition(owner, 0)

    def require(self, operator: int) -> None:
        """Marks an action or an effect as needed for its updates. `regress` goes on from it."""
        owner = self._operators.owner.items[operator]
        if owner != operator:
            self._want_condition(operator, 0)
            self._want_condition(operator, 1)
        self._want_condition(owner, 0)
        self.needed[operator] = self.needed[owner] = 1

    def require_every_action(self) -> None:
        for operator in range(self._operators.count):
            if self.fires[operator] and self._operators.owner.items[operator] == operator:
                self.require(operator)

    def _want(self, literal: int) -> None:
        if not self.relevant[literal] and self.varies(literal >> 1):
            self.relevant[literal] = 1
            self._agenda.push(literal)

    def _want_condition(self, operator: int, negate: int) -> None:
        condition = self._operators.condition
        for k in range(condition.start[operator], condition.start[operator + 1]):
            self._want(condition.items[k] ^ negate)
