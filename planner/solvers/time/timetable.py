"""Gives the steps of a sequential plan their times, in exact arithmetic.

The search rounds times to ticks, and does not keep the times of earlier events. So this goes
through the plan again, with the same `StepTable`. Each event comes as early as it can.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from planner.model.solutions import Schedule
from planner.model.time import DurativeAction, TimedEffect
from planner.search.context import SearchContext
from planner.solvers.time.constants import END, INSTANT, LAST, ROWS_PER_BLOCK, START, TIMED, WHOLE
from planner.solvers.time.footprints import waits_of
from planner.solvers.time.network import TemporalNetwork
from planner.solvers.time.timing import Bounds, Timing, rounded
from planner.support.meter import Meter
from planner.support.numbers import Rational

Rounding = Callable[[Rational, bool], Rational]


class Miss(NamedTuple):
    """Says that `action` is too late by `amount` for a timed effect that must come after it."""

    amount: Fraction
    deadline: TimedEffect
    action: str


class Timetable(NamedTuple):
    """A temporal plan in order of time, and the worst way in which it misses a deadline, if any."""

    actions: list[str]
    times: list[Fraction]
    durations: list[Fraction]
    miss: Miss | None = None
    value: float = 0.0  # as the search sees it
    uses_tolerance: bool = False  # whether it is valid only since a duration may be a little off

    def schedule(self) -> Schedule:
        return Schedule(self.actions, self.times, self.durations)

    @property
    def rank(self) -> tuple[float, int]:
        """Lower is better."""
        return self.value, len(self.actions)


@dataclass(eq=False)
class Event:
    """An event, with the `rows` of the `StepTable` that say what it waits for and marks.

    Each of its `links` is an earlier event, with the least and the most time since. An end has
    links to its `start` first. An event that is `tied_to` the one before it has that link last.
    """

    step: int
    rows: list[int]
    links: "list[tuple[Event, Rational, Rational | None]]"
    fixed: TimedEffect | None = None
    time: int = 0
    start: "Event | None" = None
    tied_to: "Event | None" = None


def timetable(timing: Timing, events: list[Event], gap: Fraction, meter: Meter) -> Timetable | None:
    """Returns the schedule of a plan's events, or None if their exact durations do not fit."""
    lengths = [each for event in events for _, *bounds in event.links for each in bounds if each]
    lengths += [gap, *(each.time for each in timing.timed_effects)]
    unit = lcm(*{each.denominator for each in lengths})
    for event in events:
        event.time = 0
    schedule = _Schedule(timing, events, unit, int(gap * unit))
    for _ in range(2 + sum(len(event.links) for event in events)):
        meter.spend(2000 * len(events))
        if not schedule.improve():
            return schedule.result()
    return None


def events_of(
    timing: Timing,
    context: SearchContext,
    plan: list[int],
    ties: list[int],
    gap: Fraction,
    rounding: Rounding = rounded,
) -> Iterator[Event]:
    """Yields the events of a plan. `ties` has a 1 for each step that is tied to the next."""
    table, state = timing.table, context.initial_state()
    network = TemporalNetwork(table, context.meter)
    network.minds_deadlines = False
    started: dict[int, tuple[Event, Bounds]] = {}
    tied_to = None
    for step, is_tied in zip(plan, ties, strict=True):
        kind, instance = table.kind[step], table.instance[step]
        table.load_duration(state, step)
        network.append(step, table.shortest, table.longest, bool(is_tied))
        row, held = ROWS_PER_BLOCK * table.block[step], network.held.tolist()
        event = Event(step, [row + LAST if kind in (WHOLE, END) else row, *held], [])
        if kind == TIMED:
            event.fixed = timing.timed_effects[instance]
        elif kind != INSTANT:
            bounds = _bounds(timing, timing.exact_bounds(state, step, gap), step, gap, rounding)
            if kind == START:
                started[instance] = event, bounds
            else:
                start, earlier = (
                    started.pop(instance) if kind == END else (Event(step, [row], []), bounds)
                )
                event.start, event.links = start, [(start, *earlier), (start, *bounds)]
                yield from [start] if kind == WHOLE else []
        event.links += [(tied_to, 0, 0)] if tied_to else []
        event.tied_to, tied_to = tied_to, event if is_tied else None
        context.simulator.apply(state, step)
        yield event


def _bounds(
    timing: Timing, exact: Bounds | None, step: int, gap: Fraction, rounding: Rounding
) -> Bounds:
    origin, table = timing.steps[step][1].origin, timing.table
    assert exact is not None and isinstance(origin, DurativeAction)
    least, most = exact
    if timing.conventions.printed:
        is_read = origin.name in timing.read_durations
        least, most = rounding(least, is_read), most and rounding(most, is_read)
    if table.own_gap.items[table.block[step]]:
        least, most = max(least, gap), None if most is None else max(most, gap)
    return least, most


class _Schedule:
    """Finds the earliest times of the events by Bellman-Ford, in multiples of 1 / `unit`."""

    def __init__(self, timing: Timing, events: list[Event], unit: int, gap: int) -> None:
        self._timing, self._events, self._unit, self._gap = timing, events, unit, gap
        table = timing.table
        self._waits = {row: table.waits.row(row) for event in events for row in event.rows}
        self._marks = {row: table.marks.row(row) for row in self._waits}
        self._misses: list[tuple[int, TimedEffect, Event]] = []

    def improve(self) -> bool:
        """Goes through the events once. Returns whether an end has pushed its start to later."""
        unit, has_pushed = self._unit, False
        slots: dict[int, int] = {}
        by_steps: dict[int, tuple[int, Event]] = {}  # the same, without the timed effects' marks
        pending = dict.fromkeys(self._timing.timed_effects)
        self._misses = []
        for event in self._events:
            waits = [slot for row in event.rows for slot in self._waits[row]]
            if event.fixed is None:
                event.time = max(event.time, *(slots.get(slot, 0) for slot in waits), 0)
                for earlier, least, _ in event.links:
                    event.time = max(event.time, earlier.time + int(least * unit))
            else:
                event.time = int(event.fixed.time * unit)
                self._check_deadline(event.fixed, waits, by_steps)
                del pending[event.fixed]
            for earlier, _, most in event.links:
                if most is not None and earlier.time < event.time - int(most * unit):
                    earlier.time, has_pushed = event.time - int(most * unit), True
            for mark in (mark for row in event.rows for mark in self._marks[row]):
                slot, time = mark >> 1, event.time + self._gap * (mark & 1)
                slots[slot] = max(slots.get(slot, 0), time)
                if event.fixed is None and time > by_steps.get(slot, (0,))[0]:
                    by_steps[slot] = time, event
        for timed in pending:
            self._check_deadline(timed, [], by_steps)
        return has_pushed

    def _check_deadline(
        self, timed: TimedEffect, waits: list[int], by_steps: dict[int, tuple[int, Event]]
    ) -> None:
        for slot in waits_of(self._timing.uses_of(timed)).union(waits).intersection(by_steps):
            time, event = by_steps[slot]
            self._misses.append((time - int(timed.time * self._unit), timed, event))

    def result(self) -> Timetable:
        timing, unit, kinds = self._timing, self._unit, self._timing.table.kind
        spans = [
            (event.start or event, event)
            for event in self._events
            if event.start or kinds[event.step] == INSTANT
        ]
        spans.sort(key=lambda span: span[0].time)
        late, deadline, event = max(self._misses, key=lambda miss: miss[0], default=(0, None, None))
        miss = None
        if late > 0 and deadline and event:
            miss = Miss(Fraction(late, unit), deadline, timing.name_of(event.step))
        return Timetable(
            [timing.name_of(start.step) for start, _ in spans],
            [Fraction(start.time, unit) for start, _ in spans],
            [Fraction(end.time - start.time, unit) for start, end in spans],
            miss,
        )
