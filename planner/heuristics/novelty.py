"""Novelty (Lipovetzky and Geffner 2012), measured on the facts that an action has just given."""

from planner.containers.arrays import IntList, ints
from planner.containers.tables import TupleTable
from planner.run.meter import Meter
from planner.task.task import State, Task

_MOST_WORDS = 1 << 26  # 256 MiB


class Novelty:
    """Within a partition, a state has novelty 1 if it is the first to gain some fact, 2 if it is
    the first to gain some fact while some other holds, and otherwise 3.

    Each gained fact has a row of bits, the union of the states that gained it, so all its pairs
    are tested a word at a time. Once the rows fill their budget, new facts get none.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._meter = meter
        self._words = task.facts // 31 + 1
        self._bits = ints(self._words, 0)  # of the state in hand
        self._row_of = TupleTable(3, meter)
        self._rows = IntList()

    def load(self, state: State) -> None:
        for word in range(self._words):
            self._bits[word] = 0
        for variable in range(len(state.facts)):
            self._flip(state.facts[variable])

    def toggle(self, gained: IntList, lost: IntList) -> None:
        """Apply a change to the state in hand, or take it back."""
        for k in range(gained.size):
            self._flip(gained.items[k])
            self._flip(lost.items[k])

    def _flip(self, fact: int) -> None:
        self._bits[fact // 31] ^= 1 << fact % 31

    def measure(self, major: int, minor: int, gained: IntList) -> int:
        """The novelty of the state in hand within the partition (major, minor). Records it too."""
        novelty = 3
        for k in range(gained.size):
            self._row_of.key[0] = major
            self._row_of.key[1] = minor
            self._row_of.key[2] = gained.items[k]
            known = self._row_of.count
            first = self._row_of.intern() * self._words
            if self._row_of.count > known:
                novelty = 1
                if first < _MOST_WORDS:
                    self._rows.reserve(first + self._words)
            if first < _MOST_WORDS and self._absorb(first):
                novelty = min(novelty, 2)
        self._meter.spend(gained.size * (15 + self._words // 3))
        return novelty

    def _absorb(self, first: int) -> bool:
        """Add the state in hand to a row. True if that changes the row."""
        new = 0
        for word in range(self._words):
            new |= self._bits[word] & ~self._rows.items[first + word]
            self._rows.items[first + word] |= self._bits[word]
        return new != 0
