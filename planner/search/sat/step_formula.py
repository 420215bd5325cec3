"""One parallel step as a formula in conjunctive normal form (Kautz and Selman 1992)."""

from collections.abc import Callable, Hashable, Iterator, Sequence, Set
from itertools import combinations

from planner.grounding.task.strips import StripsTask
from planner.support.meter import Meter

# A rule of interference gives the atoms that an action uses, with one set for each role.
Rule = Callable[[StripsTask, int], Sequence[Set[Hashable]]]


def val_rule(strips: StripsTask, number: int) -> Sequence[Set[Hashable]]:
    """Returns the atoms read, added and deleted. VAL and the checker both accept such steps."""
    footprint = strips.footprint(number)
    return footprint.reads, footprint.adds, footprint.deletes


def loose_rule(strips: StripsTask, number: int) -> Sequence[Set[Hashable]]:
    """Returns the atoms needed or made true, and those needed or made false.

    It allows every step that the checker accepts. Ground atoms stand beside the written ones, for
    what is left of quantifiers and implications.
    """
    footprint, action = strips.footprint(number), strips.actions[number]
    true, false = ({p >> 1 for p in action.preconditions if p & 1 == sign} for sign in (0, 1))
    return footprint.true | true | action.adds, footprint.false | false | action.deletes


class StepFormula:
    """The clauses that lead from one time to the next. Their number is linear in the task.

    Each time has a block of variables: the atoms, the actions, and then some helpers. The clauses
    are kept for time 0, and shifted for the others.
    """

    def __init__(self, strips: StripsTask, rule: Rule, meter: Meter) -> None:
        self._strips = strips
        self._meter = meter
        self._width = strips.atoms + len(strips.actions)
        self._clauses: list[list[int]] = []
        self._forbid_interference(rule)
        for group in strips.mutex_groups:
            self._at_most_one([self.literal(2 * atom, 0) for atom in group])
        self._relate_states()  # the width is final by now

    def literal(self, literal: int, time: int) -> int:
        variable = time * self._width + (literal >> 1) + 1
        return -variable if literal & 1 else variable

    def action(self, action: int, time: int) -> int:
        return time * self._width + self._strips.atoms + action + 1

    def clauses(self, time: int) -> Iterator[list[int]]:
        """Yields the clauses that lead from this time to the next."""
        shift = time * self._width
        for clause in self._clauses:
            self._meter.spend(300)
            yield [each + shift if each > 0 else each - shift for each in clause]

    def _relate_states(self) -> None:
        """Adds the clauses for preconditions and effects, and the explanatory frame axioms."""
        for number, action in enumerate(self._strips.actions):
            self._meter.spend(2000)
            for literals, time in ((action.preconditions, 0), (sorted(action.effects), 1)):
                self._clauses += [
                    [-self.action(number, 0), self.literal(each, time)] for each in literals
                ]
        for literal, achievers in enumerate(self._strips.achievers):
            causes = [self.action(action, 0) for action in achievers]
            self._clauses.append([self.literal(literal, 0), -self.literal(literal, 1), *causes])

    def _forbid_interference(self, rule: Rule) -> None:
        """Adds that the actions of a step that use an atom all use it in the same role.

        An action that uses an atom in two roles shares it with no other.
        """
        roles: dict[Hashable, tuple[list[int], ...]] = {}  # for each role, and then the rest
        for number in range(len(self._strips.actions)):
            self._meter.spend(2000)
            footprint = rule(self._strips, number)
            for atom in set[Hashable]().union(*footprint):
                own = [role for role, atoms in enumerate(footprint) if atom in atoms]
                users = roles.setdefault(atom, ([], [], [], []))
                users[own[0] if len(own) == 1 else 3].append(self.action(number, 0))
        for *alike, alone in sorted(roles.values()):
            if len(alone) + sum(map(bool, alike)) > 1:
                self._at_most_one(alone + [self._any_of(group) for group in alike if group])

    def _any_of(self, variables: Sequence[int]) -> int:
        """Returns a variable that each of these implies."""
        if len(variables) == 1:
            return variables[0]
        self._width += 1
        self._clauses += [[-variable, self._width] for variable in variables]
        return self._width

    def _at_most_one(self, variables: Sequence[int]) -> None:
        """Allows at most one true variable, pairwise or by a sequential counter (Sinz 2005)."""
        self._meter.spend(500 * len(variables))
        if len(variables) <= self._meter.tuning.sat_most_pairwise:
            self._clauses += [[-one, -other] for one, other in combinations(variables, 2)]
            return
        earlier = variables[0]
        for variable in variables[1:]:
            self._clauses.append([-earlier, -variable])
            earlier = self._any_of([earlier, variable])
