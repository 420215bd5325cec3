"""Novelty (Lipovetzky and Geffner 2012), measured on the facts that an action has just added."""

from planner.grounding.task.task import State, Task
from planner.support.containers.arrays import IntList
from planner.support.containers.bitsets import BitSets
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter


class Novelty:
    """Measures how new a state is, among the states of the same partition.

    A state has novelty 1 if it is the first to gain some fact, 2 if it is the first to gain some
    fact while some other fact holds, and otherwise 3. If it is `narrow`, such a pair counts only if
    one precondition has both facts.

    For each partition and gained fact, `_seen_with` has the union of the states that gained it, so
    all of the fact's pairs are tested at once. Once that table is full, new facts get no row.
    """

    def __init__(self, task: Task, meter: Meter, narrow: bool = False) -> None:
        self._meter = meter
        self._current = BitSets(1, task.facts)
        self._row_of = TupleTable(3, meter)
        self._seen_with = BitSets(0, task.facts)
        self._most_words = meter.tuning.novelty_words
        self._partners = _partners(task, meter) if narrow else None

    def forget(self) -> None:
        """Makes every fact and every pair new again."""
        self._row_of = TupleTable(3, self._meter)
        self._seen_with = BitSets(0, self._current.universe)

    def load(self, state: State) -> None:
        """Makes this the current state."""
        self._current.clear(0)
        self._current.toggle(0, state.facts, len(state.facts))

    def toggle(self, gained: IntList, lost: IntList) -> None:
        """Applies a change to the current state. A second call takes it back."""
        self._current.toggle(0, gained.items, gained.size)
        self._current.toggle(0, lost.items, lost.size)

    def measure(self, major: int, minor: int, gained: IntList) -> int:
        """Returns the novelty of the current state in partition (major, minor), and records it."""
        novelty = 3
        for k in range(gained.size):
            self._row_of.key[0] = major
            self._row_of.key[1] = minor
            self._row_of.key[2] = gained.items[k]
            known = self._row_of.count
            row = self._row_of.intern()
            if self._row_of.count > known:
                novelty = 1
                if self._seen_with.size < self._most_words:
                    self._seen_with.add_row()
            if row < self._seen_with.rows and self._record_pairs(row, gained.items[k]):
                novelty = min(novelty, 2)
        self._meter.spend(gained.size * (15 + self._current.words // 3))
        return novelty

    def _record_pairs(self, row: int, fact: int) -> bool:
        """Records the pairs of a fact with the current state. Returns whether any was new."""
        if self._partners is None:
            return self._seen_with.unite(row, self._current, 0)
        return self._seen_with.unite_common(row, self._current, self._partners, fact)


def _partners(task: Task, meter: Meter) -> BitSets:
    """Returns for each fact those that share a precondition with it."""
    meter.budget.reserve(task.facts * task.facts // 8)
    partners, conditions = BitSets(task.facts, task.facts), task.precondition
    for action in range(task.actions):
        begin, end = conditions.start[action], conditions.start[action + 1]
        meter.spend((end - begin) * (end - begin))
        for i in range(begin, end):
            for k in range(begin, end):
                partners.add(conditions.items[i], conditions.items[k])
    return partners
