"""Works out whether the rest of a plan still works, and when its steps will happen."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from planner.analysis.dependencies.deordering import Deordering
from planner.analysis.dependencies.plans import lag_of
from planner.execution.world import World
from planner.support.numbers import Rational, simplest
from planner.validation.semantics.facts import as_pddl
from planner.validation.time.events import Event
from planner.validation.time.happenings import Effects

Key = tuple[int, str]  # the number of a step and the kind of its event

_TICKS = 10**9  # in a unit of time. Whole numbers are far quicker than fractions.
_TINY_GAP, _NOISE = 10**3, 10**5  # many tiny gaps in a row add up to less than the second
_MOST_STATES = 2000  # for the searches over orders, so that a forecast is quick


class Break(NamedTuple):
    """A step, or with the number 0 the goal, lacks something. It may miss a deadline.

    The `kind` is that of its event. Or it is "overlap" for an event that comes after the end of a
    running step, and "early" for such an end that comes before a timed literal.
    """

    number: int
    kind: str
    unmet: list[str]
    deadline: Rational | None = None
    late_by: Rational | None = None


class Forecast:
    """The events that are still to come, with the least links between them.

    It first runs them in the given order. A step that cannot start is left out, and one that cannot
    end is taken back. `breaks` has those steps and the goal, if that is then missed. While events
    happen in an order that the links allow, only the times need to be worked out again.
    """

    def __init__(self, world: World, events: list[Event]) -> None:
        self.breaks: list[Break] = []
        ahead, start = world.copy(minds_constraints=False), world.state.copy()
        effects = list(self._run(ahead, events))
        if unmet := ahead.unmet_goals():
            self.breaks.append(Break(0, "goal", unmet))
        self._graph = graph = Deordering(
            world.problem, world.timed, start, effects, start.poll, _MOST_STATES
        )
        self.events = graph.events
        self._position: dict[Key, int] = {
            (each.number, each.kind): n for n, each in enumerate(self.events)
        }
        self._is_over = [False] * len(self.events)
        self._times = [_ticks(each.time) for each in self.events]
        self._before: list[list[tuple[int, int, str]]] = [[] for _ in self.events]
        for link in graph.links:
            lag = _ticks(lag_of(link, self.events)) if world.problem.is_temporal else 0
            self._before[link.after].append((link.before, lag, link.fact))
        self._start_of = [
            graph.start_of.get(e.number, -1) if e.kind == "end" else -1 for e in self.events
        ]
        self._lengths = [_ticks(each.duration) for each in self.events]
        self._timed = [n for n, each in enumerate(self.events) if each.kind == "timed"]

    def _run(self, world: World, events: list[Event]) -> Iterator[Effects]:
        durations = {number: each.start.duration for number, each in world.running.items()}
        for event in events:
            if event.kind == "start":
                duration = world.fitting_duration(event.step, event.duration)
                if isinstance(duration, str):
                    self.breaks.append(Break(event.number, event.kind, [duration]))
                    continue
                event = event._replace(duration=duration)
            elif event.kind == "end":
                if event.number not in world.running:
                    continue
                event = event._replace(duration=durations.get(event.number, event.duration))
            underway = world.running.get(event.number)
            if unmet := world.unmet_at_end(event):
                self.breaks.append(_break(world, event, unmet))
                if underway:
                    yield world.occur(event, underway.undo._replace(event=event))
            else:
                durations[event.number] = event.duration
                yield world.occur(event)

    def note(self, key: Key, time: Rational) -> bool:
        """Takes note that an event has happened. Returns whether the links allowed that."""
        if not self.is_free(key):
            return False
        position = self._position[key]
        self._is_over[position], self._times[position] = True, _ticks(time)
        return True

    def note_timed(self, time: Rational) -> None:
        """Takes note of timed literals. A step that should have come before them is then late."""
        for position in self._timed:
            self._is_over[position] |= self.events[position].time <= time

    def is_free(self, key: Key, but_for_time: bool = False) -> bool:
        """Returns whether all that an event waits for is over, or all but some timed literals."""
        if (position := self._position.get(key)) is None:
            return False
        return all(
            self._is_over[each]
            or each > position
            or (but_for_time and not self.events[each].number)
            for each, _, _ in self._before[position]
        )

    def time_of(self, key: Key) -> Rational | None:
        position = self._position.get(key)
        return None if position is None else _time(self._times[position])

    def schedule(self, earliest: Rational, ends: Mapping[int, Rational]) -> list[Break]:
        """Gives each event its earliest time, and returns the events that then come too late.

        No step starts before `earliest`, and the running ones have these `ends`. If the usual gaps
        between events do not fit, it tries tiny ones.
        """
        return self._schedule(earliest, ends, _TICKS) and self._schedule(earliest, ends, _TINY_GAP)

    def _schedule(self, earliest: Rational, ends: Mapping[int, Rational], gap: int) -> list[Break]:
        times, floor, free = self._times, _ticks(earliest), []
        for position, event in enumerate(self.events):
            if not (self._is_over[position] or event.kind == "timed"):
                is_fixed = event.number in ends and event.kind == "end"
                times[position] = _ticks(ends[event.number]) if is_fixed else floor
                free += [position] * (not is_fixed)
        for _ in range(len(free) + 1):
            if (pushed := self._push(free, gap)) < 0:
                break
        else:
            step = self.events[pushed]
            return [Break(step.number, "end", ["more time for the steps within it"])]
        return sorted(self._misses(set(free), gap), key=lambda each: -(each.late_by or 0))

    def _push(self, free: list[int], gap: int) -> int:
        """Goes through the events once. Returns an end that has pushed its start on, or -1."""
        times, pushed = self._times, -1
        for position in free:
            time, start = times[position], self._start_of[position]
            for earlier, lag, _ in self._before[position]:
                time = max(time, times[earlier] + min(lag, gap))
                pushed = position if earlier > position and time > times[position] else pushed
            if start >= 0:
                if time > times[start] + self._lengths[position]:
                    times[start], pushed = time - self._lengths[position], position
                time = times[start] + self._lengths[position]
            times[position] = time
        return pushed

    def _misses(self, free: set[int], gap: int) -> Iterator[Break]:
        times, events = self._times, self.events
        limits: list[tuple[int, int, int, str, Event | None]]
        limits = [(n, _ticks(time), 0, fact, None) for n, time, fact in self._graph.limits]
        for position, event in enumerate(events):
            if position not in free and (event.kind == "timed" or not self._is_over[position]):
                before = self._before[position]
                limits += [(n, times[position], lag, fact, event) for n, lag, fact in before]
        for position, time, lag, fact, fixed in limits:
            event, late_by = events[position], times[position] + min(lag, gap) - time
            if late_by <= (0 if lag or gap == _TICKS else _NOISE) or self._is_over[position]:
                continue
            running = fixed.number if fixed and fixed.kind == "end" else 0
            if event.number:
                kind, amount = "overlap" if running else event.kind, late_by // _NOISE * _NOISE
                yield Break(event.number, kind, [fact], _time(time), _time(amount or late_by))
            elif running:
                yield Break(running, "early", [fact])

    def retimed(self, event: Event) -> Event:
        """Returns an event with the time and the duration that it is now expected to have."""
        if (
            event.kind == "timed"
            or (position := self._position.get((event.number, event.kind))) is None
        ):
            return event
        return event._replace(
            time=_time(self._times[position]), duration=self.events[position].duration
        )

    def makespan(self) -> Rational:
        times = (time for time, event in zip(self._times, self.events, strict=True) if event.number)
        return _time(max(times, default=0))


def _break(world: World, event: Event, unmet: list[str]) -> Break:
    """Describes an event that cannot happen. A timed literal may have taken what it needs."""
    missed = [time for fact, time in world.changed_at.items() if as_pddl(fact) in unmet]
    if not missed or event.time < max(missed):
        return Break(event.number, event.kind, unmet)
    return Break(event.number, event.kind, unmet, max(missed), event.time - max(missed))


def _ticks(time: Rational) -> int:
    return round(time * _TICKS)


def _time(ticks: int) -> Rational:
    return simplest(Fraction(ticks, _TICKS))
