"""Stores the durations of the steps and how they interfere, for the temporal network."""

from typing import Any

from planner.grounding.task.task import State, Task
from planner.solvers.time.constants import FIRST_SLOT, FOREVER, LAST
from planner.support.containers.arrays import IntList, LongList, Rows, ints, longs


class StepTable:
    """Describes each *step*, which is an action of the sequential task.

    An event waits for some slots and marks others, as `footprints` explains. A mark is 2s for slot
    s, or 2s + 1 if it adds the `gap`.

    Each step has a *block* of four rows in `waits` and `marks`, which `source` fills on first use.
    FIRST is for its start and LAST for its end. PROMISE is marked at the start, and delays the
    events that would falsify a literal of the invariant. WATCH is for the rest of the invariant: an
    event that changes that part while the action runs must obey this row as well as its own.

    `instance` is the same number for the start and the end of one split action, and `guards` has
    the steps that test its invariant. For a timed step, it is the number of its timed effect.
    """

    def __init__(self, task: Task, source: Any, gap: int, stretches: bool) -> None:
        self.gap = gap
        self.stretches = stretches  # whether a duration under the gap may be rounded up to it
        self.kind = ints(task.actions, 0)
        self.instance = ints(task.actions, -1)
        self.is_helper = ints(task.actions, 0)  # 1 if it does not count for the makespan
        self.least = longs(task.actions, 0)  # the bounds on the duration; -1 if they vary
        self.most = longs(task.actions, FOREVER)
        self.latest_start = longs(task.actions, FOREVER)
        self.block = ints(task.actions, -1)
        self.waits, self.marks = Rows(), Rows()
        self.anchor = IntList()  # for each block, a column for the time of its start
        self.own_gap = IntList()  # and 1 if its start and its end interfere
        self.slots = FIRST_SLOT
        self.slot_of = ints(task.facts, -1)  # says since when the fact has held
        self.guards, self.is_guarded = Rows(), IntList()
        self.timed_at = LongList()
        self.deadlines = Rows()  # see `TemporalNetwork`
        self.timed_steps: dict[int, list[int]] = {}  # those that set the deadlines of each slot
        self.shortest = self.longest = 0
        self._source = source

    def add_block(self, waits: list[set[int]], marks: list[set[int]], anchor: int) -> int:
        for rows, sets in ((self.waits, waits), (self.marks, marks)):
            for items in sets:
                for item in items:
                    rows.push(item)
                rows.end_set()
        self.anchor.push(anchor)
        self.own_gap.push(not marks[0].isdisjoint([2 * slot + 1 for slot in waits[LAST]]))
        return self.anchor.size - 1

    def block_of(self, step: int) -> int:
        if self.block[step] < 0:
            self.block[step] = self._source.describe(step)
        return self.block[step]

    def load_duration(self, state: State, step: int) -> bool:
        """Sets `shortest` and `longest` for a step in a state. Returns whether any fits."""
        self.shortest, self.longest = self.least[step], self.most[step]
        if self.shortest < 0:
            self.shortest, self.longest = self._source.bounds(state, step)
        if self.shortest > self.longest:
            return False
        block = self.block_of(step)
        if not self.own_gap.items[block]:
            return True
        self.longest = max(self.longest, self.gap) if self.stretches else self.longest
        self.shortest = max(self.shortest, self.gap)
        if self.shortest > self.longest:
            self._source.is_exact = False  # a smaller gap would do
        return self.shortest <= self.longest

    def touches(self, row: int, watch: int) -> bool:
        """Returns whether an event marks a slot that a WATCH row waits for."""
        for k in range(self.marks.start[row], self.marks.start[row + 1]):
            if self.waits.contains(watch, self.marks.items[k] >> 1):
                return True
        return False

    def breaks(self, row: int, promise: int) -> bool:
        """Returns whether an event waits for a slot that a PROMISE row marks."""
        for k in range(self.waits.start[row], self.waits.start[row + 1]):
            if self.marks.contains(promise, 2 * self.waits.items[k]):
                return True
        return False
