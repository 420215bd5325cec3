"""The one hash table. It numbers atoms, bindings, states and the nodes of prefix trees."""

from collections.abc import Sequence

from planner.support.containers.arrays import IntList, Rows, ints
from planner.support.meter import Meter

_MULTIPLIER = 0x9E3779B97F4A7C15
_LOW_64 = 0xFFFFFFFFFFFFFFFF


class TupleTable(IntList):
    """Numbers distinct tuples of `width` non-negative integers 0, 1, 2... as they arrive.

    Tuple n is `items[n * width : (n + 1) * width]`. Write a tuple into `key`, then call `find` or
    `intern`. The table uses linear probing. The low bits of a hash choose the slot, which holds the
    tuple's number in those same bits and the rest of the hash above them, so that a mismatch seldom
    has to read the tuple.
    """

    def __init__(self, width: int, meter: Meter) -> None:
        IntList.__init__(self)
        self.width = width
        self.count = 0
        self.key = ints(width, 0)
        self._meter = meter
        self._slots = ints(8, -1)
        self._mask = 7

    def find(self) -> int:
        """Returns the number of `key`, or -1."""
        entry = self._slots[self._probe(self._hash())]
        return -1 if entry < 0 else entry & self._mask

    def intern(self) -> int:
        """Returns the number of `key`, which is the next unused one if the key is new."""
        code = self._hash()
        slot = self._probe(code)
        if self._slots[slot] >= 0:
            return self._slots[slot] & self._mask
        self._slots[slot] = code & ~self._mask | self.count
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
        """Returns the slot that holds `key`, or the empty one where it belongs."""
        mask = self._mask
        slot = code & mask
        while self._slots[slot] >= 0:
            entry = self._slots[slot]
            if entry ^ code <= mask and self._matches(entry & mask):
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
        """Doubles the number of slots. Afterwards `key` holds the last tuple.

        The slots are filled again from the tuples, so the old ones can be freed first.
        """
        if self._mask == 0x7FFFFFFF:
            raise MemoryError("more entries than 31-bit numbers can name")
        self._mask = mask = 2 * self._mask + 1
        self._slots = ints(0, -1)
        if mask >> 20:
            self._meter.budget.reserve(4 * mask)
        self._slots = ints(mask + 1, -1)
        for number in range(self.count):
            for column in range(self.width):
                self.key[column] = self.items[number * self.width + column]
            code = self._hash()
            slot = code & mask
            while self._slots[slot] >= 0:
                slot = (slot + 1) & mask
            self._slots[slot] = code & ~mask | number
            if number & 0xFFF == 0xFFF:
                self._meter.spend(0xFFF * (10 + self.width))


class RowTable:
    """Numbers distinct rows of any length 0, 1, 2... Push a row onto `rows`, then call `intern`."""

    def __init__(self, meter: Meter) -> None:
        self.rows = Rows()
        self._by_hash = TupleTable(2, meter)  # a hash, and how many earlier rows share it

    def intern(self) -> int:
        rows, by_hash, code = self.rows, self._by_hash, _MULTIPLIER
        for k in range(rows.start[rows.count], rows.size):
            code = (code ^ code >> 29 ^ rows.items[k]) * _MULTIPLIER & _LOW_64
        by_hash.key[0], by_hash.key[1] = code >> 33, 0
        while (known := by_hash.intern()) < rows.count:
            if self._is_pending(known):
                rows.discard_pending()
                return known
            by_hash.key[1] += 1
        rows.end_row()
        return known

    def add(self, values: Sequence[int]) -> int:
        for value in values:
            self.rows.push(value)
        return self.intern()

    def _is_pending(self, row: int) -> bool:
        rows = self.rows
        if rows.length(row) != rows.pending():
            return False
        first, other = rows.start[row], rows.start[rows.count]
        for k in range(rows.pending()):
            if rows.items[first + k] != rows.items[other + k]:
                return False
        return True


class PrefixTree(TupleTable):
    """A trie of rows. The root is 0, and tuple n is the edge (parent, item) to node n + 1."""

    def __init__(self, meter: Meter) -> None:
        TupleTable.__init__(self, 2, meter)

    def insert(self, rows: Rows, row: int) -> int:
        """Inserts a row, and returns the node where it ends.

        Only equal rows end at the same node.
        """
        node = 0
        for k in range(rows.start[row], rows.start[row + 1]):
            self.key[0] = node
            self.key[1] = rows.items[k]
            node = self.intern() + 1
        self._meter.spend(10 * rows.length(row))
        return node
