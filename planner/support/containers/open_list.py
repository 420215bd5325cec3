"""The open list: a priority queue that is first in, first out among equal keys."""

import heapq

from planner.support.containers.arrays import IntList, LongList, longs
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter

_CHUNK = 16


class OpenList:
    """A bucket for each distinct key, and a heap of the buckets that are not empty.

    A bucket is a linked list of chunks from one pool, so an entry takes little more than its four
    bytes. The last slot of a chunk holds the position of the next. A key is a pair, compared by
    `major`, below 2^62, and then by `minor`, below 2^31.
    """

    def __init__(self, meter: Meter) -> None:
        self.size = 0
        self.major = 0  # of the entry popped last
        self._buckets = TupleTable(3, meter)
        self._read = IntList()  # for each bucket, a position in the pool, or -1 if it is empty
        self._write = IntList()
        self._pool = IntList()
        self._free_chunks = IntList()
        self._heap: list[tuple[int, int, int]] = []
        self._best = -1  # the bucket on top of the heap
        self._best_major = 0

    def push(self, major: int, minor: int, item: int) -> None:
        self._append(self._bucket(major, minor), item)

    def push_range(self, major: int, minor: int, begin: int, end: int) -> None:
        if begin < end:
            bucket = self._bucket(major, minor)
            for item in range(begin, end):
                self._append(bucket, item)

    def _bucket(self, major: int, minor: int) -> int:
        """Returns the bucket for a key, and makes it ready to take an item."""
        self._buckets.key[0] = major >> 31
        self._buckets.key[1] = major & 0x7FFFFFFF
        self._buckets.key[2] = minor
        bucket = self._buckets.intern()
        if bucket == self._read.size:
            self._read.push(-1)
            self._write.push(-1)
        if self._read.items[bucket] < 0:
            self._read.items[bucket] = self._write.items[bucket] = self._new_chunk()
            heapq.heappush(self._heap, (major, minor, bucket))
            self._note_best()
        return bucket

    def _append(self, bucket: int, item: int) -> None:
        position = self._write.items[bucket]
        if position & (_CHUNK - 1) == _CHUNK - 1:
            chunk = self._new_chunk()
            self._pool.items[position] = chunk
            position = chunk
        self._pool.items[position] = item
        self._write.items[bucket] = position + 1
        self.size += 1

    def pop(self) -> int:
        """Removes and returns the oldest item with the least key. The list must not be empty."""
        bucket = self._best
        position = self._read.items[bucket]
        if position & (_CHUNK - 1) == _CHUNK - 1:
            self._free_chunks.push(position & -_CHUNK)
            position = self._pool.items[position]
        self.major = self._best_major
        self.size -= 1
        self._read.items[bucket] = position + 1
        if position + 1 == self._write.items[bucket]:
            self._free_chunks.push(position & -_CHUNK)
            self._read.items[bucket] = -1
            heapq.heappop(self._heap)
            self._note_best()
        return self._pool.items[position]

    def entries(self) -> list[tuple[int, int]]:
        """Returns every (major, item), in the order in which they would be popped."""
        entries = []
        for major, _, bucket in sorted(self._heap):
            position = self._read.items[bucket]
            while position != self._write.items[bucket]:
                if position & (_CHUNK - 1) == _CHUNK - 1:
                    position = self._pool.items[position]
                entries.append((major, self._pool.items[position]))
                position += 1
        return entries

    def _note_best(self) -> None:
        if self._heap:
            self._best_major, _, self._best = self._heap[0]

    def _new_chunk(self) -> int:
        if self._free_chunks.size:
            return self._free_chunks.pop()
        if self._pool.size + _CHUNK > 0x7FFFFFFF:
            raise MemoryError("more entries than 31-bit numbers can name")
        self._pool.reserve(self._pool.size + _CHUNK)
        self._pool.size += _CHUNK
        return self._pool.size - _CHUNK


class Alternation:
    """Open lists that take turns (Röger and Helmert 2010): the one used least goes next."""

    def __init__(self, count: int, meter: Meter) -> None:
        self._lists = [OpenList(meter) for _ in range(count)]
        self._turns = longs(count, 0)

    def queue(self, number: int) -> OpenList:
        return self._lists[number]

    def boost(self, number: int, turns: int) -> None:
        self._turns[number] -= turns

    def pop(self) -> int:
        """Removes and returns an item of the list whose turn it is, or -1 if all are empty."""
        best = -1
        for number in range(len(self._turns)):
            if self.queue(number).size and (best < 0 or self._turns[number] < self._turns[best]):
                best = number
        if best < 0:
            return -1
        self._turns[best] += 1
        return self.queue(best).pop()


class NewestFirst:
    """A binary heap of the items 0, 1, 2... by their keys. Among equals the newest is on `top`."""

    def __init__(self) -> None:
        self.heap = IntList()
        self._keys = LongList()  # beside the heap

    def top(self) -> int:
        return self.heap.items[0]

    def push(self, key: int, item: int) -> None:
        """Adds an item, which is newer than all the others."""
        position = self.heap.size
        self.heap.push(item)
        self._keys.push(key)
        while position and self._keys.items[(position - 1) >> 1] >= key:
            self._move((position - 1) >> 1, position)
            position = (position - 1) >> 1
        self.heap.items[position], self._keys.items[position] = item, key

    def pop(self) -> None:
        last, position, child = self.heap.size - 1, 0, 1
        self.heap.size = self._keys.size = last
        while child < last:
            if child + 1 < last and self._precedes(child + 1, child):
                child += 1
            if self._precedes(last, child):
                break
            self._move(child, position)
            position, child = child, 2 * child + 1
        self._move(last, position)

    def _precedes(self, one: int, other: int) -> bool:
        if self._keys.items[one] != self._keys.items[other]:
            return self._keys.items[one] < self._keys.items[other]
        return self.heap.items[one] > self.heap.items[other]

    def _move(self, source: int, target: int) -> None:
        self.heap.items[target] = self.heap.items[source]
        self._keys.items[target] = self._keys.items[source]
