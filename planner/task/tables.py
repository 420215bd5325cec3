"""The one hash table. It numbers atoms, bindings, states and the nodes of prefix trees."""

from collections.abc import Sequence

from planner.run.meter import Meter
from planner.task.arrays import IntList, Rows, ints, longs

_MULTIPLIER = 0x9E3779B97F4A7C15
_LOW_64 = 0xFFFFFFFFFFFFFFFF


class TupleTable(IntList):
    """Numbers distinct tuples of `width` non-negative integers 0, 1, 2... as they arrive.

    Tuple n is `items[n * width : (n + 1) * width]`. Write a tuple into `key`, then call `find` or
    `intern`. The table uses linear probing, and a slot holds 31 bits of the tuple's hash above its
    number, so that neither a mismatch nor growing the table reads the tuples.
    """

    def __init__(self, width: int, meter: Meter) -> None:
        IntList.__init__(self)
        self.width = width
        self.count = 0
        self.key = ints(width, 0)
        self._meter = meter
        self._slots = longs(8, -1)

    def find(self) -> int:
        """The number of `key`, or -1."""
        entry = self._slots[self._probe(self._hash())]
        return -1 if entry < 0 else entry & 0x7FFFFFFF

    def intern(self) -> int:
        """The number of `key`, which is the next unused one if the key is new."""
        code = self._hash()
        slot = self._probe(code)
        if self._slots[slot] >= 0:
            return self._slots[slot] & 0x7FFFFFFF
        self._slots[slot] = code << 31 | self.count
        if self.size + self.width > len(self.items):
            self.reserve(self.size + self.width)
        for column in range(self.width):
            self.items[self.size + column] = self.key[column]
        self.size += self.width
        self.count += 1
        if self.count * 4 > len(self._slots) * 3:
            self._double()
        return self.count - 1

    def add(self, values: Sequence[int]) -> int:
        for column in range(self.width):
            self.key[column] = values[column]
        return self.intern()

    def row(self, number: int) -> tuple[int, ...]:
        return tuple(self._store[number * self.width : (number + 1) * self.width])

    def _hash(self) -> int:
        code = _MULTIPLIER
        for column in range(self.width):
            code = (code ^ code >> 29 ^ self.key[column]) * _MULTIPLIER & _LOW_64
        return code >> 33

    def _probe(self, code: int) -> int:
        """The slot that holds `key`, or the empty one where it belongs."""
        mask = len(self._slots) - 1
        slot = code & mask
        while self._slots[slot] >= 0:
            entry = self._slots[slot]
            if entry >> 31 == code and self._matches(entry & 0x7FFFFFFF):
                break
            slot = (slot + 1) & mask
        return slot

    def _matches(self, number: int) -> bool:
        first = number * self.width
        for column in range(self.width):
            if self.items[first + column] != self.key[column]:
                return False
        return True

    def _double(self) -> None:
        mask = 2 * len(self._slots) - 1
        if mask >> 31:
            raise MemoryError("more entries than 31-bit numbers can name")
        if mask >> 20:
            self._meter.budget.reserve(8 * mask)
        slots = longs(mask + 1, -1)
        for old in range(len(self._slots)):
            entry = self._slots[old]
            if entry >= 0:
                slot = entry >> 31 & mask
                while slots[slot] >= 0:
                    slot = (slot + 1) & mask
                slots[slot] = entry
            if old & 0xFFFF == 0xFFFF:
                self._meter.spend(0xFFFF)
        self._slots = slots


class PrefixTree(TupleTable):
    """A trie of rows. The root is 0, and tuple n is the edge (parent, item) to node n + 1."""

    def __init__(self, meter: Meter) -> None:
        TupleTable.__init__(self, 2, meter)

    def insert(self, rows: Rows, row: int) -> int:
        """The node at the end of a row's path. Equal rows, and only those, share it."""
        node = 0
        for k in range(rows.start[row], rows.start[row + 1]):
            self.key[0] = node
            self.key[1] = rows.items[k]
            node = self.intern() + 1
        self._meter.spend(10 * rows.length(row))
        return node
