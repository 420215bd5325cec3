"""A partial order on the events of a plan, and how to make it least (Bäckström 1998).

An event is known by its position in the plan, and a set of events is a number with those bits.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise


def positions(events: int) -> Iterator[int]:
    """Yields the members of a set, from the last to the first."""
    while events:
        yield (position := events.bit_length() - 1)
        events ^= 1 << position


class Orderings:
    """Has for some events those that must come `before` them, and those that must come `after`."""

    def __init__(self) -> None:
        self.before, self.after = defaultdict[int, int](int), defaultdict[int, int](int)

    def chain(self, events: Iterable[int]) -> None:
        """Keeps these events in the order of the plan."""
        ordered = sorted(set(events))
        for earlier, later in pairwise(ordered):
            self.before[later] |= 1 << earlier

    def has(self, earlier: int, later: int) -> bool:
        return bool(
            self.before.get(later, 0) >> earlier & 1 or self.after.get(earlier, 0) >> later & 1
        )


class PartialOrder:
    """The transitive closure of orderings. `edges` are the pairs that follow from no others."""

    def __init__(self, size: int, orderings: Iterable[Orderings]) -> None:
        before, after = [0] * size, [0] * size
        for each in orderings:
            for event, others in each.before.items():
                before[event] |= others
            for event, others in each.after.items():
                after[event] |= others
        self.ancestors, self.descendants = [0] * size, [0] * size
        for earlier, later in list(self._close_forwards(before)):
            after[earlier] |= 1 << later
        self.edges: list[tuple[int, int]] = []
        for event in reversed(range(size)):
            while left := after[event] & ~self.descendants[event]:
                later = (left & -left).bit_length() - 1
                self.descendants[event] |= self.descendants[later] | 1 << later
                self.edges.append((event, later))
        self.edges.reverse()
        for earlier, later in self.edges:
            self.ancestors[later] |= self.ancestors[earlier] | 1 << earlier

    def _close_forwards(self, before: list[int]) -> Iterator[tuple[int, int]]:
        for event, others in enumerate(before):
            while left := others & ~self.ancestors[event]:
                earlier = left.bit_length() - 1
                self.ancestors[event] |= self.ancestors[earlier] | 1 << earlier
                yield earlier, event

    @staticmethod
    def total(size: int) -> "PartialOrder":
        (everything := Orderings()).chain(range(size))
        return PartialOrder(size, [everything])

    def toggle(self, earlier: int, later: int) -> None:
        """Takes an edge out, or puts it back. The order stays transitive."""
        self.ancestors[later] ^= 1 << earlier
        self.descendants[earlier] ^= 1 << later


class Requirement:
    """Something that must hold in every order of execution, and `orderings` that ensure it.

    This class insists on its orderings. A subclass can find others. The `effort` of that ranks it.
    """

    effort = 0

    def __init__(self, fact: str) -> None:
        self.fact, self.orderings = fact, Orderings()

    def ensured_by(self, order: PartialOrder) -> Orderings | None:
        """Returns orderings from this order that are enough, or None if it finds none."""
        return None

    def supplies(self, earlier: int, later: int) -> bool:
        """Returns whether one event gives the other what it needs, and is not just kept away."""
        return False


def least_order(
    size: int, requirements: list[Requirement], poll: Callable[[], None]
) -> dict[tuple[int, int], Requirement]:
    """Drops each edge that no requirement needs. Returns the others, each with one that does.

    An edge that is needed stays so, since the order only ever gets smaller.
    """
    involved = defaultdict[int, dict[Requirement, None]](dict)

    def register(requirement: Requirement) -> None:
        for event in (*requirement.orderings.before, *requirement.orderings.after):
            involved[event][requirement] = None

    for requirement in requirements:
        register(requirement)
    needed: dict[tuple[int, int], Requirement] = {}
    while True:
        order = PartialOrder(size, (each.orderings for each in requirements))
        doubtful = [edge for edge in order.edges if edge not in needed]
        for edge in doubtful:
            poll()
            owners = [r for r in involved[edge[0]] | involved[edge[1]] if r.orderings.has(*edge)]
            owners.sort(key=lambda each: (each.effort, not each.supplies(*edge)))
            order.toggle(*edge)
            others = []
            for owner in owners:
                if (orderings := owner.ensured_by(order)) is None:
                    needed[edge] = owner
                    order.toggle(*edge)
                    break
                others.append(orderings)
            else:
                for owner, orderings in zip(owners, others, strict=True):
                    owner.orderings = orderings
                    register(owner)
        if all(edge in needed for edge in doubtful):
            return {edge: needed[edge] for edge in order.edges}
