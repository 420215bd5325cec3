"""Schedules a list of steps for the search over plans: each in turn starts as early as it can."""

from math import inf, sqrt
from typing import Any

from planner.grounding.task.task import State
from planner.improvement.plan_search.records import Measure, Record
from planner.solvers.time.constants import FOREVER
from planner.support.containers.arrays import IntList, LongList, Rows, ints, longs

_FIRST_WAITS, _LAST_WAITS, _FIRST_MARKS, _LAST_MARKS, _USES, _TERMS, _DEADLINES, _ROWS = range(8)


class Profiles:
    """How much of each resource is in use, as a step function of time.

    Resource r has `size[r]` breakpoints, from cell `r * capacity` on. Each has a time, and the
    level from then to the next. The first is at time 0, and the last has the level 0.
    """

    def __init__(self) -> None:
        self.work = 0
        self._capacity = self._count = 0
        self._times, self._levels, self._size = longs(0, 0), longs(0, 0), ints(0, 0)

    def clear(self, count: int, steps: int) -> None:
        """Empties so many resources, and makes room for so many steps on each."""
        if count > self._count or 2 * steps + 2 > self._capacity:
            self._count, self._capacity = (
                max(count, self._count),
                max(3 * steps + 8, self._capacity),
            )
            self._times, self._levels = (
                longs(self._count * self._capacity, 0),
                longs(self._count * self._capacity, 0),
            )
            self._size = ints(self._count, 0)
        for resource in range(self._count):
            self._size[resource] = 1
            self._levels[resource * self._capacity] = 0

    def _cell_at(self, resource: int, time: int) -> int:
        """Returns the last breakpoint at or before a time. It looks from the end."""
        cell = resource * self._capacity + self._size[resource] - 1
        while self._times[cell] > time:
            cell -= 1
            self.work += 1
        return cell

    def earliest(self, resource: int, start: int, duration: int, room: int) -> int:
        """Returns the first time from `start` on, when the level stays within `room` so long."""
        cell, end = self._cell_at(resource, start), resource * self._capacity + self._size[resource]
        while cell + 1 < end and self._times[cell] < start + duration:
            if self._levels[cell] > room:
                start = self._times[cell + 1]
            cell += 1
        return start

    def take(self, resource: int, start: int, end: int, amount: int) -> None:
        first = self._split(resource, start)
        for cell in range(first, self._split(resource, end)):
            self._levels[cell] += amount

    def _split(self, resource: int, time: int) -> int:
        """Returns the breakpoint at a time, which it makes if there is none."""
        cell = self._cell_at(resource, time)
        if self._times[cell] == time:
            return cell
        for k in range(resource * self._capacity + self._size[resource], cell + 1, -1):
            self._times[k], self._levels[k] = self._times[k - 1], self._levels[k - 1]
        self._times[cell + 1], self._levels[cell + 1] = time, self._levels[cell]
        self._size[resource] += 1
        return cell + 1


class ListScheduler(Measure):
    """The serial schedule generation scheme (Kolisch 1996), on the slots of a `StepTable`.

    A step waits for the earlier steps that it interferes with. For a renewable resource it does not
    wait: it takes the first gap in which there is enough, even before steps that are placed
    already.

    The energy is the metric, with a price on missed deadlines and one `per_new_step`. Most moves
    leave a makespan as it is, so a share of it is replaced by the quadratic mean of the times at
    which the agents finish.

    The `source` describes a step when it is first used, by a call of `add_step`.
    """

    def __init__(
        self, source: Any, actions: int, gap: int, weights: tuple[float, float, float, float]
    ) -> None:
        Measure.__init__(self)
        self.is_timed = True
        self._source, self._gap = source, gap
        self._per_tick, self._per_cost, self._per_late_tick, self._agents_share = weights
        self._number_of = ints(actions, -1)
        self._rows, self._amounts = Rows(), LongList()  # the amounts are beside the items
        self._duration, self._fixed_at = LongList(), LongList()
        self._agent, self._is_helper, self._is_new = IntList(), IntList(), IntList()
        self.per_new_step, self._new_steps = 0.0, 0
        self._slots, self._due, self._first_due = LongList(), LongList(), LongList()
        self._agent_ends, self._profiles, self._resources = LongList(), Profiles(), 0
        self._numbers, self._starts, self._ends = IntList(), LongList(), LongList()
        self._current_starts = LongList()
        self._last = self._latest = -1  # the step that ends last, and one that is late
        self._late = self._makespan = self._accepted = 0
        self._cost = self._least_weight = 0.0
        self._has_deadlines = False

    def add_slot(self, due: int) -> int:
        """Adds a slot that must not be marked later than this."""
        self._slots.push(0)
        self._due.push(due)
        self._first_due.push(due)
        self._has_deadlines |= due < FOREVER
        return self._slots.size - 1

    def add_step(
        self,
        rows: list[list[tuple[int, int]]],
        duration: int,
        fixed_at: int,
        agent: int,
        is_helper: bool,
        is_new: bool,
    ) -> int:
        """Adds a step by its rows of items, each with an amount.

        The waits have slots, and the marks have slots with the gap. The uses have a resource twice:
        with the amount and with the room. The terms have fluents, with the millionths of a tick
        that each unit adds to the duration. The deadlines are those that hold after a timed step.
        """
        for row in rows:
            for item, amount in row:
                self._rows.push(item)
                self._amounts.push(amount)
            self._rows.end_row()
        for resource, _ in rows[_USES]:
            self._resources = max(self._resources, resource + 1)
        self._has_deadlines |= bool(rows[_DEADLINES])
        while self._agent_ends.size <= agent:
            self._agent_ends.push(0)
        self._duration.push(duration)
        self._fixed_at.push(fixed_at)
        self._agent.push(agent)
        self._is_helper.push(is_helper)
        self._is_new.push(is_new)
        return self._agent.size - 1

    def number(self, action: int) -> int:
        if self._number_of[action] < 0:
            self._number_of[action] = self._source.describe(action)
        return self._number_of[action]

    def duration(self, state: State, action: int) -> int:
        number, rows = self.number(action), self._rows
        if self._duration.items[number] == FOREVER:
            return self._source.duration(state, action)  # type: ignore[no-any-return]
        varying, row = 0.0, _ROWS * number + _TERMS
        for k in range(rows.start[row], rows.start[row + 1]):
            varying += 1e-6 * self._amounts.items[k] * state.values[rows.items[k]]
        return max(-1, self._duration.items[number] + int(min(varying, 1e15)))

    def of(self, current: Record, trial: Record, cost: int, limit: float) -> float:
        same = current.first_step.items[trial.offset]
        self._reset(same + trial.steps.size)
        for k in range(same):
            number = self._number_of[current.steps.items[k]]
            self._place(number, self._current_starts.items[k], current.duration.items[k])
        room = limit - self._per_cost * cost
        for k in range(trial.steps.size):
            number, duration = self._number_of[trial.steps.items[k]], trial.duration.items[k]
            self._place(number, self._earliest(number, duration), duration)
            if self._per_late_tick * self._late + self._least_weight * self._makespan > room:
                self._charge()
                return inf
        self._charge()
        squares, agents = 0.0, self._agent_ends.size
        for agent in range(agents):
            squares += (1.0 * self._agent_ends.items[agent]) ** 2 / agents
        mean = sqrt(squares)
        self._cost = self._per_cost * cost
        paid = self._cost + self.per_new_step * self._new_steps
        self.value = inf if self._late else self._per_tick * self._makespan + paid
        energy = self._least_weight * self._makespan + (self._per_tick - self._least_weight) * mean
        return energy + paid + self._per_late_tick * self._late

    def _charge(self) -> None:
        self.work += self._profiles.work + self._slots.size // 8 + 30 * self._numbers.size
        self._profiles.work = 0

    def _reset(self, steps: int) -> None:
        for slot in range(self._slots.size):
            self._slots.items[slot] = 0
        for slot in range(self._slots.size if self._has_deadlines else 0):
            self._due.items[slot] = self._first_due.items[slot]
        for agent in range(self._agent_ends.size):
            self._agent_ends.items[agent] = 0
        self._profiles.clear(self._resources, steps)
        self._numbers.size = 0
        self._numbers.reserve(steps)
        self._starts.reserve(steps)
        self._ends.reserve(steps)
        self._makespan = self._late = self._new_steps = 0
        self._last = self._latest = -1
        self._least_weight = self._per_tick * (
            1 - self._agents_share if self._agent_ends.size > 1 else 1
        )

    def _wait(self, row: int) -> int:
        time, rows = 0, self._rows
        for k in range(rows.start[row], rows.start[row + 1]):
            time = max(time, self._slots.items[rows.items[k]])
        return time

    def _earliest(self, number: int, duration: int) -> int:
        if self._fixed_at.items[number] >= 0:
            return self._fixed_at.items[number]
        rows, row = self._rows, _ROWS * number
        start = max(self._wait(row + _FIRST_WAITS), self._wait(row + _LAST_WAITS) - duration)
        first, end = rows.start[row + _USES], rows.start[row + _USES + 1]
        k, agreed = first, 0
        while 2 * agreed < end - first and duration:
            later = self._profiles.earliest(
                rows.items[k], start, duration + self._gap, self._amounts.items[k + 1]
            )
            agreed, start = agreed + 1 if later == start else 1, later
            k = k + 2 if k + 2 < end else first
            self.work += 5
        return start

    def _place(self, number: int, start: int, duration: int) -> None:
        rows, row, end = self._rows, _ROWS * number, start + duration
        for k in range(rows.start[row + _USES], rows.start[row + _USES + 1] if duration else 0, 2):
            self._profiles.take(rows.items[k], start, end + self._gap, self._amounts.items[k])
            self.work += 10
        if self._fixed_at.items[number] >= 0:
            for k in range(rows.start[row + _DEADLINES], rows.start[row + _DEADLINES + 1]):
                self._due.items[rows.items[k]] = self._amounts.items[k]
        late = max(self._mark(row + _FIRST_MARKS, start), self._mark(row + _LAST_MARKS, end))
        if late > 0 and self._fixed_at.items[number] < 0:
            self._late, self._latest = self._late + late, self._numbers.size
        if end >= self._makespan and not self._is_helper.items[number]:
            self._makespan, self._last = end, self._numbers.size
        self._new_steps += self._is_new.items[number]
        agent = self._agent.items[number]
        if agent >= 0:
            self._agent_ends.items[agent] = max(self._agent_ends.items[agent], end)
        k = self._numbers.size
        self._numbers.items[k], self._starts.items[k], self._ends.items[k] = number, start, end
        self._numbers.size = k + 1

    def _mark(self, row: int, time: int) -> int:
        """Marks slots with a time, and returns by how much that misses a deadline."""
        rows, late = self._rows, 0
        for k in range(rows.start[row], rows.start[row + 1]):
            slot, marked = rows.items[k], time + self._amounts.items[k]
            self._slots.items[slot] = max(self._slots.items[slot], marked)
            if self._has_deadlines:
                late = max(late, marked - self._due.items[slot])
        return late

    def accept(self, current: Record) -> None:
        self._current_starts.size, busy = 0, 0.0
        for k in range(self._numbers.size):
            self._current_starts.push(self._starts.items[k])
            busy += current.duration.items[k]
        self.unit = (self._per_tick * busy / max(1, self._agent_ends.size) + self._cost) / max(
            1, current.keys.size
        )
        self._find_critical_path(self._latest if self._latest >= 0 else self._last)
        self.work += 10 * self._numbers.size

    def _find_critical_path(self, step: int) -> None:
        """Goes back from a step, each time to an earlier one that ends just as it starts."""
        self.critical.size = self.blocker.size = 0
        self._accepted += 1
        while step >= 0:
            start, cause, blocker = self._starts.items[step], -1, -1
            for other in range(step - 1 if start else -1, -1, -1):
                if 0 <= start - self._ends.items[other] <= self._gap:
                    is_shared = self._share_a_resource(
                        self._numbers.items[step], self._numbers.items[other]
                    )
                    blocker = other if is_shared and blocker < 0 else blocker
                    cause = other if cause < 0 or (self._accepted + other) % 2 else cause
            self.work += step
            self.critical.push(step)
            self.blocker.push(blocker if self._resources else cause)
            step = cause

    def _share_a_resource(self, one: int, other: int) -> bool:
        rows, mine, theirs = self._rows, _ROWS * one + _USES, _ROWS * other + _USES
        for i in range(rows.start[mine], rows.start[mine + 1], 2):
            for k in range(rows.start[theirs], rows.start[theirs + 1], 2):
                if rows.items[i] == rows.items[k]:
                    return True
        return False

    def start_of(self, step: int) -> int:
        return self._current_starts.items[step] if step < self._current_starts.size else 0
