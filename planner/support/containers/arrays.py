"""Flat arrays of machine integers, which is what every kernel works on.

Compiled, an array is reached through a memoryview. An array cannot grow while a view of it exists,
so never keep `items` or `start` in a local variable across a call that adds to its owner.
"""

from array import array
from collections.abc import Iterable
from typing import TypeAlias

Ints: TypeAlias = "array[int]"

_NO_INTS = array("i")
_NO_LONGS = array("q")


def ints(size: int, fill: int) -> Ints:
    """Returns an array of 32-bit integers."""
    return array("i", [fill]) * size


def longs(size: int, fill: int) -> Ints:
    """Returns an array of 64-bit integers."""
    return array("q", [fill]) * size


def ints_of(values: Iterable[int]) -> Ints:
    return array("i", values)


def _grow(store: Ints, size: int) -> Ints:
    """Extends an array in place: by doubling at first, then by even steps, to waste little."""
    spare = min(size, 1 << 15) + 16
    store.frombytes(bytes(store.itemsize * (size + spare - len(store))))
    return store


class IntList:
    """A growing list of 32-bit integers: the first `size` of `items`."""

    def __init__(self, values: Iterable[int] = ()) -> None:
        self._store = array("i", values)
        self.items = self._store
        self.size = len(self._store)

    def push(self, value: int) -> None:
        if self.size == len(self.items):
            self.reserve(self.size + 1)
        self.items[self.size] = value
        self.size += 1

    def pop(self) -> int:
        self.size -= 1
        return self.items[self.size]

    def includes(self, value: int) -> bool:
        for k in range(self.size):
            if self.items[k] == value:
                return True
        return False

    def reserve(self, size: int) -> None:
        if size > len(self.items):
            self.items = _NO_INTS
            self.items = _grow(self._store, size)

    def tolist(self) -> list[int]:
        return self._store[: self.size].tolist()


class LongList:
    """A growing list of 64-bit integers: the first `size` of `items`."""

    def __init__(self) -> None:
        self._store = array("q")
        self.items = self._store
        self.size = 0

    def push(self, value: int) -> None:
        if self.size == len(self.items):
            self.reserve(self.size + 1)
        self.items[self.size] = value
        self.size += 1

    def reserve(self, size: int) -> None:
        if size > len(self.items):
            self.items = _NO_LONGS
            self.items = _grow(self._store, size)

    def tolist(self) -> list[int]:
        return self._store[: self.size].tolist()


class Rows(IntList):
    """Rows of any length, end to end: row r is `items[start[r] : start[r + 1]]`.

    To add a row, push its items and then end it.
    """

    def __init__(self, rows: Iterable[Iterable[int]] = ()) -> None:
        IntList.__init__(self)
        self._start_store = array("i", [0])
        self.start = self._start_store
        self.count = 0
        for row in rows:
            for item in row:
                self.push(item)
            self.end_row()

    def end_row(self) -> None:
        self.count += 1
        if self.count == len(self.start):
            self.start = _NO_INTS
            self.start = _grow(self._start_store, self.count + 1)
        self.start[self.count] = self.size

    def end_set(self) -> None:
        """Ends the row, after sorting it and removing repeats."""
        self.sort_pending()
        self.end_row()

    def sort_pending(self) -> None:
        first = self.start[self.count]
        if self.size - first > 64:
            distinct = sorted(set(self._store[first : self.size]))
            self.size = first
            for value in distinct:
                self.push(value)
        else:
            self._insertion_sort(first)

    def _insertion_sort(self, first: int) -> None:
        end = first
        for unsorted in range(first, self.size):
            item = self.items[unsorted]
            slot = end
            while slot > first and self.items[slot - 1] > item:
                slot -= 1
            if slot == first or self.items[slot - 1] != item:
                for later in range(end, slot, -1):
                    self.items[later] = self.items[later - 1]
                self.items[slot] = item
                end += 1
        self.size = end

    def push_row(self, source: "Rows", row: int) -> None:
        """Pushes all the items of a row of `source`."""
        for k in range(source.start[row], source.start[row + 1]):
            self.push(source.items[k])

    def copy_row(self, source: "Rows", row: int) -> None:
        self.push_row(source, row)
        self.end_row()

    def clear(self) -> None:
        self.size = self.count = 0

    def pending(self) -> int:
        """Returns the number of items pushed since the last row ended."""
        return self.size - self.start[self.count]

    def discard_pending(self) -> None:
        self.size = self.start[self.count]

    def length(self, row: int) -> int:
        return self.start[row + 1] - self.start[row]

    def contains(self, row: int, item: int) -> bool:
        """Returns whether a sorted row has the item, by binary search."""
        low, high = self.start[row], self.start[row + 1]
        while low < high:
            middle = low + ((high - low) >> 1)
            if self.items[middle] < item:
                low = middle + 1
            else:
                high = middle
        return low < self.start[row + 1] and self.items[low] == item

    def row(self, row: int) -> list[int]:
        return self._store[self.start[row] : self.start[row + 1]].tolist()

    def transposed(self, count: int) -> "Rows":
        """Returns, for each item below `count`, the rows that hold it. This is a counting sort."""
        result = Rows()
        cursor = ints(count, 0)
        for k in range(self.size):
            cursor[self.items[k]] += 1
        result.reserve(self.size)
        for item in range(count):
            result.size += cursor[item]
            cursor[item] = result.start[item]
            result.end_row()
        for row in range(self.count):
            for k in range(self.start[row], self.start[row + 1]):
                result.items[cursor[self.items[k]]] = row
                cursor[self.items[k]] += 1
        return result


def grouped(keys: IntList, count: int) -> Rows:
    """Returns, for each key below `count`, the positions that have it. It skips negative keys."""
    rows = Rows()
    for position in range(keys.size):
        if keys.items[position] >= 0:
            rows.push(keys.items[position])
        rows.end_row()
    return rows.transposed(count)
