"""Ranks the nodes of the best-first searches. The node with the least rank goes first."""

from planner.solvers.hierarchy.states import States
from planner.support.containers.arrays import IntList
from planner.support.containers.bitsets import BitSets, bit_count
from planner.support.containers.tables import TupleTable


class Rank:
    """Orders nodes by a goal count, and breaks ties by distance, or by age if `by_age`.

    The count is the number of `goal` atoms that are false plus `supply` atoms that are true. Ties
    by distance favour small networks, and ties by age revisit early choices. With `novelty` this is
    best-first width search of width 1: a node goes last if each of its atoms has been seen before
    with the same place, values and count.

    `by_stretch` is a different order. A *stretch* is the set of nodes that follow one start or end
    of a call, up to the next. The newest stretch is searched first, and breadth-first. So the
    search keeps its earlier choices, but finds a short route for a task such as "drive to B".
    Within a stretch, a node that repeats both a place and its values goes last. There is one
    exception: the first values seen at a place may come again if the state has a new atom.
    """

    def __init__(
        self,
        states: States,
        goal: list[int],
        supply: list[int],
        novelty: bool,
        by_age: bool,
        by_stretch: bool = False,
    ) -> None:
        self._states, self._novelty, self._by_age = states, novelty, by_age
        self._by_stretch = by_stretch
        self._counted = BitSets(2, max(goal + supply, default=0) + 1)  # the supply is in row 1
        for row, bits in enumerate((goal, supply)):
            for bit in bits:
                self._counted.add(row, bit)
        self._partitions = TupleTable(3, self._states.meter)
        self._visits, self._visit_values = TupleTable(3, self._states.meter), IntList()
        self._seen = IntList()  # the words of each partition, from its `_first` on
        self._first, self._words = IntList(), IntList()

    def of(self, place: int, values: int, distance: int, age: int, stretch: int) -> int:
        """Returns the rank of a node whose state is the current one."""
        if self._by_stretch:
            rank = (1 << 29) - stretch + (0 if self._is_new_in(stretch, place, values) else 1 << 30)
            return rank << 31 | age
        current, rank = self._states.current, 0
        for word in range(min(self._counted.words, current.words)):
            rank += bit_count(self._counted.items[word] & ~current.items[word])
            rank += bit_count(self._counted.items[self._counted.words + word] & current.items[word])
        if self._novelty and not self._is_novel(place, values, rank):
            rank += 1 << 30
        self._states.meter.spend(30 + current.words)
        return rank << 31 | (age if self._by_age else distance)

    def _is_new_in(self, stretch: int, place: int, values: int) -> bool:
        visits, known = self._visits, self._visits.count
        self._states.meter.spend(60)
        visits.key[0], visits.key[1], visits.key[2] = place, -1, stretch
        first = visits.intern()
        if first == known:
            self._visit_values.push(values)
        if self._visit_values.items[first] == values:
            self._states.meter.spend(self._states.current.words)
            return self._is_novel(place, values, stretch)
        visits.key[1] = values
        if visits.intern() < known:
            return False
        self._visit_values.push(values)
        return True

    def _is_novel(self, place: int, values: int, count: int) -> bool:
        partitions, current, seen = self._partitions, self._states.current, self._seen
        partitions.key[0], partitions.key[1], partitions.key[2] = place, values, count
        partition, new = partitions.intern(), 0
        if partition == self._first.size:
            self._first.push(0)
            self._words.push(0)
            new = 1
        if self._words.items[partition] < current.words:
            self._widen(partition, current.words)
        first = self._first.items[partition]
        for word in range(current.words):
            new |= current.items[word] & ~seen.items[first + word]
            seen.items[first + word] |= current.items[word]
        return new != 0

    def _widen(self, partition: int, words: int) -> None:
        seen, first = self._seen, self._first.items[partition]
        if seen.size + words > 0x7FFFFFFF:
            raise MemoryError("more words than 31-bit numbers can name")
        self._first.items[partition] = seen.size
        for word in range(words):
            seen.push(seen.items[first + word] if word < self._words.items[partition] else 0)
        self._words.items[partition] = words
