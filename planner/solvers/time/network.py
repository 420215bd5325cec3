"""Maintains the simple temporal network of a plan that grows step by step."""

from planner.solvers.time.constants import (
    END,
    LAST,
    NO_PATH,
    PROMISE,
    ROWS_PER_BLOCK,
    START,
    TIMED,
    WATCH,
    WHOLE,
)
from planner.solvers.time.step_table import StepTable
from planner.support.containers.arrays import IntList, LongList, longs
from planner.support.meter import Meter

_DEADLINES, _ORIGIN = 0, 1  # the first two rows
_OWNER, _BLOCK, _LEAST, _MOST, _LATENESS, _MAKESPAN, _TIE_A, _TIE_B = range(8)  # the first columns
_TIE = -1  # in place of an owner and of a block
_SHORTEST_PATH = -(2**60)  # what is below this is NO_PATH, plus or minus some real length
_LONGEST_PLAN = 2**59


class TemporalNetwork:
    """Stores only those longest paths of a simple temporal network that later steps can depend on.

    A row is a *source*: the origin of time, or the start of an action that is still running. A
    column is a slot (see `footprints`), or the start of such an action. A cell is the least time
    from the source to the column. A new event extends paths forward. Only the end of an action adds
    a backward edge, to its start, and then the row of that start is merged into the others.

    Row 0 holds the negated deadline of each slot, which is the time of the next timed effect that
    waits for the slot. Row i of the table's `deadlines` updates them after timed effect i - 1: it
    has pairs of a slot and its next timed effect, or -1 for none. The column LATENESS says by how
    much a deadline is missed.

    An event is *tied* to the next one if both must come at the same time. Until then it is a
    source, like the start of an action of duration 0. Every change can be undone.
    """

    def __init__(self, table: StepTable, meter: Meter) -> None:
        self.table = table
        self.minds_deadlines = True
        self.has_overflowed = False  # whether a step was refused, since the plan grew too long
        self.sources = IntList()
        self.held = IntList()  # the WATCH rows that the last event obeyed
        self.last_time = 0  # the earliest time of that event, for now
        self.used = 0  # how much of their durations the running actions have used up
        self.missed_by, self.missed_slot = 0, -1  # the worst deadline that the last step misses
        self.overrun, self.overrun_block = 0, -1  # a running action that is too short for that step
        self._meter = meter
        self._rows = self._columns = 0
        self._cells = longs(0, 0)
        self._trail = LongList()
        self._make_room(2, table.slots)
        self._set(_ORIGIN, _MAKESPAN, 0)
        self._set_deadlines(0)
        self._find_sources()

    def _make_room(self, rows: int, columns: int) -> None:
        cells = longs(rows * columns, NO_PATH)
        for row in range(self._rows):
            for column in range(self._columns):
                cells[row * columns + column] = self._get(row, column)
        self._cells, self._rows, self._columns = cells, rows, columns
        self._time, self._start = longs(rows, 0), longs(rows, 0)

    def _get(self, row: int, column: int) -> int:
        return self._cells[row * self._columns + column]

    def _set(self, row: int, column: int, value: int) -> None:
        self._trail.push(row << 32 | column)
        self._trail.push(self._get(row, column))
        self._cells[row * self._columns + column] = value

    def _raise(self, row: int, column: int, value: int) -> None:
        if value > _SHORTEST_PATH and value > self._get(row, column):
            self._set(row, column, value)

    def checkpoint(self) -> int:
        return self._trail.size

    def undo(self, checkpoint: int) -> None:
        trail = self._trail
        self._meter.spend(trail.size - checkpoint + self._rows)
        while trail.size > checkpoint:
            trail.size -= 2
            row, column = trail.items[trail.size] >> 32, trail.items[trail.size] & 0x7FFFFFFF
            self._cells[row * self._columns + column] = trail.items[trail.size + 1]
        self._find_sources()

    def _find_sources(self) -> None:
        self.sources.size = 0
        self.sources.push(_ORIGIN)
        for row in range(_ORIGIN + 1, self._rows):
            if self._get(row, _OWNER) != NO_PATH:
                self.sources.push(row)

    def makespan(self) -> int:
        return self._get(_ORIGIN, _MAKESPAN)

    def lateness(self) -> int:
        return max(0, self._get(_ORIGIN, _LATENESS))

    def owner(self, source: int) -> int:
        """Returns the instance whose start is this source, or a negative number."""
        return max(_TIE, self._get(source, _OWNER))

    def source_of(self, instance: int) -> int:
        """Returns the row of a running action, or -1."""
        for k in range(1, self.sources.size):
            if self._get(self.sources.items[k], _OWNER) == instance:
                return self.sources.items[k]
        return -1

    def time_of(self, slot: int) -> int:
        return max(0, self._get(_ORIGIN, slot)) if 0 <= slot < self._columns else 0

    def earliest(self, step: int) -> int:
        """Returns about when a step would begin, if it came next."""
        table = self.table
        if table.kind[step] == TIMED:
            return table.timed_at.items[table.instance[step]]
        row = self._first_row(step)
        if table.kind[step] != END:
            return max(0, self._latest_slot(_ORIGIN, row))
        source = self.source_of(table.instance[step])
        due = self._get(_ORIGIN, self._anchor_of(source)) + self._get(source, _LEAST)
        return max(due, self._latest_slot(_ORIGIN, row + LAST))

    def _first_row(self, step: int) -> int:
        row = ROWS_PER_BLOCK * self.table.block_of(step)
        if self.table.slots > self._columns:
            self._make_room(self._rows, self.table.slots * 3 // 2)
        return row

    def _anchor_of(self, source: int) -> int:
        block = self._get(source, _BLOCK)
        return self.table.anchor.items[block] if block >= 0 else -block

    def _latest_slot(self, source: int, row: int) -> int:
        waits, latest = self.table.waits, NO_PATH
        for k in range(waits.start[row], waits.start[row + 1]):
            latest = max(latest, self._get(source, waits.items[k]))
        return latest

    def append(self, step: int, least: int, most: int, ties: bool) -> bool:
        """Adds a step with these bounds on its duration. Returns whether all still fits.

        If it does not, the caller must undo the step.
        """
        row = self._first_row(step)
        self.missed_by = self.overrun = 0
        if self.sources.size + 3 > self._rows:
            self._make_room(self.sources.size + 3, self._columns)
        self._meter.spend(self.sources.size * (40 + 4 * self.table.marks.length(row)))
        if self.table.kind[step] == WHOLE:
            fits = self._append_whole(row, least, most)
        else:
            fits = self._append_event(step, row, least, most, ties)
        return fits and self._is_consistent()

    def _append_whole(self, row: int, least: int, most: int) -> bool:
        """Adds a compressed action. Returns False if it may break a running action's invariant."""
        sources, table = self.sources, self.table
        for k in range(1, sources.size):
            other = ROWS_PER_BLOCK * self._get(sources.items[k], _BLOCK)
            if table.touches(row, other + WATCH) or table.breaks(row, other + PROMISE):
                return False
        self._wait(row + LAST, -1)
        for k in range(sources.size):
            source = sources.items[k]
            start = max(self._latest_slot(source, row), self._time[source] - most)
            self._start[source] = max(start, 0) if source == _ORIGIN else start
            self._time[source] = max(self._time[source], self._start[source] + least)
        self._time, self._start = self._start, self._time
        self._mark(row, 0, True)
        self._time, self._start = self._start, self._time
        self._finish_event(row + LAST, 0)
        return True

    def _append_event(self, step: int, row: int, least: int, most: int, ties: bool) -> bool:
        table, kind, instance = self.table, self.table.kind[step], self.table.instance[step]
        ending, tie = self.source_of(instance) if kind == END else -1, self.source_of(_TIE)
        row += LAST if kind == END else 0
        self._wait(row, ending)
        if ending >= 0:
            least, most = max(least, self._get(ending, _LEAST)), min(most, self._get(ending, _MOST))
            self._wait_for_source(ending, least)
        if tie >= 0:
            self._wait_for_source(tie, 0)
        if kind == TIMED:
            self._pin(table.timed_at.items[instance])
        tie_column = _TIE_B if tie >= 0 and self._anchor_of(tie) == _TIE_A else _TIE_A
        if ties:
            self._open(_TIE, -tie_column, 0, 0)
        if kind == START:
            self._open(instance, table.block[step], least, most)
            self._anchor(table.anchor.items[table.block[step]])
            self._mark(row + PROMISE, least, True)
        if ties:
            self._anchor(tie_column)
        if kind == TIMED:
            self._finish_timed(row, instance)
        elif table.is_helper[step]:
            self._finish_event(row, NO_PATH)
        else:
            self._finish_event(row, least if kind == START else 0)
        if least > most or (ending >= 0 and not self._close(ending, most)):
            return False
        return tie < 0 or self._close(tie, 0)

    def _wait(self, row: int, ending: int) -> None:
        """Sets `_time` to the earliest time of an event, after each source."""
        sources, table = self.sources, self.table
        self.held.size = 0
        for k in range(1, sources.size):
            watch = ROWS_PER_BLOCK * self._get(sources.items[k], _BLOCK) + WATCH
            if watch >= 0 and sources.items[k] != ending and table.touches(row, watch):
                self.held.push(watch)
        for k in range(sources.size):
            source = sources.items[k]
            time = max(self._latest_slot(source, row), 0 if source == _ORIGIN else NO_PATH)
            for i in range(self.held.size):
                time = max(time, self._latest_slot(source, self.held.items[i]))
            self._time[source] = time

    def _wait_for_source(self, earlier: int, least: int) -> None:
        anchor = self._anchor_of(earlier)
        for k in range(self.sources.size):
            source = self.sources.items[k]
            self._time[source] = max(self._time[source], self._get(source, anchor) + least)

    def _pin(self, time: int) -> None:
        """Fixes the event at a time, which is a deadline for all that it waits for."""
        for k in range(self.sources.size):
            source = self.sources.items[k]
            self._raise(source, _LATENESS, self._time[source] - time)
            self._time[source] = time if source == _ORIGIN else NO_PATH

    def _open(self, owner: int, block: int, least: int, most: int) -> None:
        """Makes the event a source. A tie has the negative of its column in place of a block."""
        row = _ORIGIN + 1
        while self._get(row, _OWNER) != NO_PATH:
            row += 1
        self._set(row, _OWNER, owner)
        self._set(row, _BLOCK, block)
        self._set(row, _LEAST, least)
        self._set(row, _MOST, most)
        self._time[row] = 0
        self.sources.push(row)

    def _anchor(self, column: int) -> None:
        for k in range(self.sources.size):
            time = self._time[self.sources.items[k]]
            self._set(self.sources.items[k], column, time if time > _SHORTEST_PATH else NO_PATH)

    def _finish_event(self, row: int, rest: int) -> None:
        """Marks the slots of an event. Its action runs for at least `rest` more, or NO_PATH."""
        self._mark(row, 0, True)
        for i in range(self.held.size):
            self._mark(self.held.items[i], 0, True)
        for k in range(self.sources.size):
            self._raise(self.sources.items[k], _MAKESPAN, self._time[self.sources.items[k]] + rest)
        self.last_time = self._time[_ORIGIN]

    def _finish_timed(self, row: int, effect: int) -> None:
        self.last_time = time = self.table.timed_at.items[effect]
        self._set_deadlines(effect + 1)
        self._mark(row, 0, False)
        for i in range(self.held.size):
            self._mark(self.held.items[i], 0, True)
        for k in range(self.sources.size):
            self._raise(self.sources.items[k], _LATENESS, self._time[self.sources.items[k]] - time)

    def _set_deadlines(self, row: int) -> None:
        deadlines, timed_at = self.table.deadlines, self.table.timed_at
        for k in range(deadlines.start[row], deadlines.start[row + 1], 2):
            effect = deadlines.items[k + 1]
            value = NO_PATH if effect < 0 else -timed_at.items[effect]
            self._set(_DEADLINES, deadlines.items[k], value)

    def _mark(self, row: int, delay: int, can_be_late: bool) -> None:
        marks = self.table.marks
        for k in range(self.sources.size):
            source = self.sources.items[k]
            if self._time[source] < _SHORTEST_PATH:
                continue
            for i in range(marks.start[row], marks.start[row + 1]):
                slot = marks.items[i] >> 1
                time = self._time[source] + delay + self.table.gap * (marks.items[i] & 1)
                self._raise(source, slot, time)
                if can_be_late:
                    late = time + self._get(_DEADLINES, slot)
                    self._raise(source, _LATENESS, late)
                    if source == _ORIGIN and late > self.missed_by:
                        self.missed_by, self.missed_slot = late, slot

    def _close(self, closed: int, most: int) -> bool:
        """Requires that the event is at most `most` after a source, and removes that source."""
        if self._time[closed] > most:
            return False
        anchor, sources = self._anchor_of(closed), self.sources
        for k in range(sources.size):
            source = sources.items[k]
            pushed = self._time[source] - most
            if source != closed and pushed > max(_SHORTEST_PATH, self._get(source, anchor)):
                self._meter.spend(self.table.slots)
                for column in range(_LATENESS, self.table.slots):
                    if self._get(closed, column) != NO_PATH:
                        self._raise(source, column, pushed + self._get(closed, column))
        for column in range(self.table.slots):
            if self._get(closed, column) != NO_PATH:
                self._set(closed, column, NO_PATH)
        self._meter.spend(self.table.slots // 2)
        self._find_sources()
        return True

    def _is_consistent(self) -> bool:
        """Returns False if a deadline is missed, or a running action can no longer end in time."""
        latest = self.lateness()
        self.used = 0
        for k in range(1, self.sources.size):
            source = self.sources.items[k]
            end, most = ROWS_PER_BLOCK * self._get(source, _BLOCK) + LAST, self._get(source, _MOST)
            if self._get(source, self._anchor_of(source)) > 0:
                return False
            if end >= 0:
                used = max(0, self._latest_slot(source, end))
                if used > most:
                    self.overrun, self.overrun_block = used - most, self._get(source, _BLOCK)
                    return False
                self.used += used
                start = max(0, self._latest_slot(_ORIGIN, end) - most)
                latest = max(latest, start + self._get(source, _LATENESS))
        if self.makespan() >= _LONGEST_PLAN:
            self.has_overflowed = True
            return False
        return latest <= 0 or not self.minds_deadlines

    def profile(self, with_origin: bool) -> dict[tuple[int, int], int]:
        """Returns the cells that later steps depend on. A lower or absent cell is never worse."""
        cells = {}
        for k in range(0 if with_origin else 1, self.sources.size):
            source = self.sources.items[k]
            owner = self._get(source, _OWNER)
            for column in range(_BLOCK, self.table.slots):
                if (value := self._get(source, column)) != NO_PATH:
                    cells[owner, column] = -value if column == _MOST else value
            cells[owner, _OWNER] = -self._get(source, _BLOCK)  # so the blocks must be equal
        self._meter.spend(self.sources.size * self.table.slots + 100 * len(cells))
        return cells
