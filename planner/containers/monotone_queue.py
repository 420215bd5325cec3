"""The priority queue of Dijkstra's algorithm."""

from planner.containers.arrays import ints, longs


class MonotoneQueue:
    """A priority queue for keys that never fall below the last one popped, which is `key`.

    Small keys go into buckets, each a linked stack, and the others into a binary heap. It holds
    `capacity` pushes between two calls of `clear`.
    """

    def __init__(self, buckets: int, capacity: int) -> None:
        self.key = 0
        self._top = ints(buckets, -1)
        self._highest = 0
        self._item = ints(capacity, 0)
        self._below = ints(capacity, 0)
        self._entries = 0
        self._heap = longs(capacity + 1, 0)  # key << 32 | item, with the root at 1
        self._heap_size = 0

    def clear(self) -> None:
        for key in range(self.key, self._highest + 1):
            self._top[key] = -1
        self.key = self._highest = self._entries = self._heap_size = 0

    def push(self, key: int, item: int) -> None:
        if key >= len(self._top):
            self._push_heap(key << 32 | item)
            return
        self._item[self._entries] = item
        self._below[self._entries] = self._top[key]
        self._top[key] = self._entries
        self._entries += 1
        self._highest = max(self._highest, key)

    def pop(self) -> int:
        """An item with the least key, or -1."""
        while self.key <= self._highest:
            entry = self._top[self.key]
            if entry >= 0:
                self._top[self.key] = self._below[entry]
                return self._item[entry]
            self.key += 1
        return self._pop_heap() if self._heap_size else -1

    def _push_heap(self, entry: int) -> None:
        self._heap_size += 1
        hole = self._heap_size
        while hole > 1 and self._heap[hole >> 1] > entry:
            self._heap[hole] = self._heap[hole >> 1]
            hole >>= 1
        self._heap[hole] = entry

    def _pop_heap(self) -> int:
        least, last = self._heap[1], self._heap[self._heap_size]
        self._heap_size -= 1
        hole = 1
        while 2 * hole <= self._heap_size:
            child = 2 * hole
            child += self._heap[child + 1] < self._heap[child]
            if last <= self._heap[child]:
                break
            self._heap[hole] = self._heap[child]
            hole = child
        self._heap[hole] = last
        self.key = least >> 32
        return least & 0x7FFFFFFF
