"""A ground task as the textbooks have it, with precondition, add and delete lists."""

from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


def holds(literal: int, state: Set[int]) -> bool:
    """Returns whether a literal holds. 2p says that atom p is true, and 2p + 1 that it is false."""
    return (literal >> 1 in state) != literal & 1


def mutex_pair(
    literals: Iterable[int], groups_of: Sequence[Iterable[int]]
) -> tuple[int, int] | None:
    """Returns two of the literals that share a group, given the groups of each, or None."""
    member: dict[int, int] = {}
    for literal in literals:
        for group in groups_of[literal]:
            if member.setdefault(group, literal) != literal:
                return member[group], literal
    return None


class StripsAction(NamedTuple):
    """An action with precondition, add and delete lists.

    `preconditions` has literals, while `adds` and `deletes` have atoms. An atom that is in both
    holds afterwards. `effects` has the literals that the action makes true.
    """

    preconditions: tuple[int, ...]
    adds: frozenset[int]
    deletes: frozenset[int]
    effects: frozenset[int]

    def applies_in(self, state: Set[int]) -> bool:
        return all(holds(literal, state) for literal in self.preconditions)

    def applied_to(self, state: frozenset[int]) -> frozenset[int]:
        return state - self.deletes | self.adds


class Footprint(NamedTuple):
    """The atoms that an action mentions as it is written, even those that grounding has dropped.

    It surely needs or makes true the atoms of `true`, and likewise with `false`.
    """

    reads: set[Hashable]
    adds: set[Hashable]
    deletes: set[Hashable]
    true: set[Hashable]
    false: set[Hashable]


@dataclass(frozen=True)
class StripsTask:
    """A ground task with add and delete lists.

    Its actions have the numbers that they have in the finite-domain task. Static atoms are left
    out. At most one atom of each mutex group holds in a reachable state.
    """

    atoms: int
    actions: list[StripsAction]
    initial: frozenset[int]
    goal: tuple[int, ...]
    mutex_groups: list[list[int]]
    literal_name: Callable[[int], str]
    footprint: Callable[[int], Footprint]

    @cached_property
    def achievers(self) -> list[list[int]]:
        """For each literal, the actions that give it."""
        achievers: list[list[int]] = [[] for _ in range(2 * self.atoms)]
        for number, action in enumerate(self.actions):
            for literal in action.effects:
                achievers[literal].append(number)
        return achievers

    @cached_property
    def groups_of(self) -> list[list[int]]:
        """For each literal, its mutex groups. An atom and its negation count as one more."""
        groups_of = [[~(literal >> 1)] for literal in range(2 * self.atoms)]
        for number, group in enumerate(self.mutex_groups):
            for atom in group:
                groups_of[2 * atom].append(number)
        return groups_of

    def names(self, literals: Iterable[int]) -> list[str]:
        return list(map(self.literal_name, literals))
