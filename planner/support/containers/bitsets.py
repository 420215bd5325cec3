"""Sets of small integers, with one bit for each."""

from array import array

from planner.support.containers.arrays import IntList, Ints


# A word has 31 bits, so that none is negative, compiled or interpreted. The number stands in these
# functions and not in a variable, since the compiler can then divide by multiplying.
def _word(member: int) -> int:
    return member // 31


def _bit(member: int) -> int:
    return member % 31


def _ones(count: int) -> int:
    return 0x7FFFFFFF >> (31 - count)


def _first_member(word: int) -> int:
    return word * 31


class BitSets(IntList):
    """A table of sets, one in each row. Their members are the integers below `universe`.

    An operation on two rows takes a table for each, which may be the same table. Both must have the
    same universe. A row takes `words` words, which is also a measure of the work on it.
    """

    def __init__(self, rows: int, universe: int) -> None:
        IntList.__init__(self)
        self.universe = universe
        self.words = _word(universe) + 1
        self.rows = rows
        self.size = rows * self.words
        self._store = array("i", [0]) * self.size
        self.items = self._store

    def add_row(self) -> int:
        """Adds an empty set, and returns its row."""
        self.size += self.words
        self.reserve(self.size)
        self.rows += 1
        return self.rows - 1

    def has(self, row: int, member: int) -> bool:
        return self.items[row * self.words + _word(member)] >> _bit(member) & 1 == 1

    def is_kept_by(self, image: IntList) -> bool:
        """Returns whether a symmetric relation stays the same under a permutation."""
        for row in range(self.rows):
            for member in range(self.universe if image.items[row] != row else 0):
                if self.has(row, member) != self.has(image.items[row], image.items[member]):
                    return False
        return True

    def position(self, member: int) -> int:
        """Returns where a member is stored, as 32 * word + bit, for a loop that tests many."""
        return _word(member) << 5 | _bit(member)

    def add(self, row: int, member: int) -> None:
        self.items[row * self.words + _word(member)] |= 1 << _bit(member)

    def add_range(self, row: int, start: int, end: int) -> None:
        while start < end:
            word_end = min(_first_member(_word(start) + 1), end)
            self.items[row * self.words + _word(start)] |= _ones(word_end - start) << _bit(start)
            start = word_end

    def discard(self, row: int, member: int) -> None:
        self.items[row * self.words + _word(member)] &= ~(1 << _bit(member))

    def toggle(self, row: int, members: Ints, count: int) -> None:
        """Flips the first `count` of `members`: adds those that are absent, removes the others."""
        first = row * self.words
        for k in range(count):
            self.items[first + _word(members[k])] ^= 1 << _bit(members[k])

    def members_between(self, row: int, start: int, end: int, found: IntList) -> None:
        """Replaces the contents of `found` with the members from `start` up to `end`."""
        found.size = 0
        while start < end:
            word_end = min(_first_member(_word(start) + 1), end)
            bits = self.items[row * self.words + _word(start)] >> _bit(start)
            for member in range(start, word_end if bits else start):
                if bits >> (member - start) & 1:
                    found.push(member)
            start = word_end

    def only_member(self, row: int, start: int, end: int) -> int:
        """Returns the one member from `start` up to `end`: -1 if there is none, -2 if several."""
        only = -1
        while start < end:
            word_end = min(_first_member(_word(start) + 1), end)
            bits = self.items[row * self.words + _word(start)] >> _bit(start)
            bits &= _ones(word_end - start)
            if bits:
                if only >= 0 or bits & (bits - 1):
                    return -2
                only = start
                while bits > 1:
                    bits >>= 1
                    only += 1
            start = word_end
        return only

    def clear(self, row: int) -> None:
        for word in range(row * self.words, (row + 1) * self.words):
            self.items[word] = 0

    def fill(self, row: int) -> None:
        """Makes the row the whole universe."""
        last = (row + 1) * self.words - 1
        for word in range(row * self.words, last):
            self.items[word] = 0x7FFFFFFF
        self.items[last] = _ones(_bit(self.universe))

    def copy(self, row: int, source: "BitSets", source_row: int) -> None:
        first, other = row * self.words, source_row * self.words
        for word in range(self.words):
            self.items[first + word] = source.items[other + word]

    def unite(self, row: int, source: "BitSets", source_row: int) -> bool:
        """Adds the members of another row. Returns whether any of them was new."""
        first, other, new = row * self.words, source_row * self.words, 0
        for word in range(self.words):
            new |= source.items[other + word] & ~self.items[first + word]
            self.items[first + word] |= source.items[other + word]
        return new != 0

    def intersect(self, row: int, source: "BitSets", source_row: int) -> None:
        first, other = row * self.words, source_row * self.words
        for word in range(self.words):
            self.items[first + word] &= source.items[other + word]

    def is_subset(self, row: int, source: "BitSets", source_row: int) -> bool:
        first, other, outside = row * self.words, source_row * self.words, 0
        for word in range(self.words):
            outside |= self.items[first + word] & ~source.items[other + word]
        return outside == 0

    def unite_common(self, row: int, source: "BitSets", other: "BitSets", other_row: int) -> bool:
        """Adds what row 0 of `source` shares with a row of `other`. Returns whether any was new."""
        first, second, new = row * self.words, other_row * self.words, 0
        for word in range(self.words):
            common = source.items[word] & other.items[second + word]
            new |= common & ~self.items[first + word]
            self.items[first + word] |= common
        return new != 0

    def unite_within(self, row: int, source: "BitSets", limits: "BitSets", new: IntList) -> None:
        """Adds the members of row 0 of `source` that the same row of `limits` has too.

        Afterwards `new` lists those that the row lacked.
        """
        first = row * self.words
        new.size = 0
        for word in range(self.words):
            bits = source.items[word] & limits.items[first + word] & ~self.items[first + word]
            if bits:
                self.items[first + word] |= bits
                for bit in range(_first_member(1)):
                    if bits >> bit & 1:
                        new.push(_first_member(word) + bit)


def bit_count(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count
