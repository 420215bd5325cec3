"""Keeps the state of an execution: what has happened, what runs, and what is still planned."""

from collections.abc import Iterable, Iterator
from copy import copy
from fractions import Fraction

from planner.analysis.dependencies.plans import events_in_order
from planner.execution.forecast import Break, Forecast
from planner.execution.history import History
from planner.execution.revisions import with_effects_made
from planner.execution.world import World
from planner.model.definitions import Problem
from planner.model.formulas import Add, Atom, Delete, Effect, FunctionTerm, Update
from planner.model.plan import Step
from planner.support.numbers import Rational, simplest
from planner.transforms.time.durations import reads_duration
from planner.validation.semantics.arithmetic import term_tuple
from planner.validation.semantics.facts import as_tuple
from planner.validation.semantics.state import CheckerState
from planner.validation.time.events import Event
from planner.validation.time.happenings import Effects
from planner.validation.time.mutexes import Use, UseHistory

_TICK = Fraction(1, 10**6)  # between two events that are reported for the same time


class Progress:
    """Applies reports to a `world`, and keeps the `events` that are still to come in order.

    `begun` has the start time of each running step, and `ends` when it is expected to end. A step
    without a duration takes effect when it ends. `lost` are the steps that have failed or become
    impossible since the last new plan.
    """

    def __init__(self, problem: Problem, steps: Iterable[Step]) -> None:
        self.world, self.history = World(problem), History(problem)
        self.is_timed, self.now = problem.is_temporal, self.world.timed.now
        self.begun = {start.number: start.time for start, _ in self.world.timed.running}
        self.ends = {end.number: end.time for _, end in self.world.timed.running}
        self.lost: dict[int, Step] = {}
        self.stamp = self.now  # of the last events
        self._uses: UseHistory | None = UseHistory()  # of those, or None if they are not known
        self._forecast: Forecast | None = None
        self._misses: list[Break] | None = None
        self.events: list[Event] = [end for _, end in self.world.timed.running]
        self.numbers = 0  # the highest that a step has had
        self.follow(dict(enumerate(steps, 1)))
        self.advance(self.now)

    def follow(self, steps: dict[int, Step]) -> None:
        """Takes these steps, by their numbers, in place of all that have not begun."""
        self.numbers = max([self.numbers, *steps])
        timed, under_way = self.world.timed, [e for e in self.events if e.number in self.begun]
        if not self.is_timed:
            steps = {
                n: step._replace(time=Fraction(k)) for k, (n, step) in enumerate(steps.items())
            }
        ends = [e._replace(time=self._end_of(e.number)) for e in under_way if e.kind == "end"]
        planned = [event for each in steps.items() for event in timed.events_of(*each)]
        later = events_in_order(timed, [*self.world.coming, *ends, *planned], lambda: None)
        self.events = [*(each for each in under_way if each.kind == "instant"), *later]
        self.lost, self._forecast, self._misses = {}, None, None

    def constraints_broken_by(self, steps: Iterable[Step]) -> list[str]:
        """Returns the hard constraints that break if these steps replace the pending ones."""
        other = copy(self)
        other.follow(dict(enumerate(steps, self.numbers + 1)))
        delay = 0 if self.is_timed else self.stamp + 1
        return self.world.constraints_broken_by(
            each._replace(time=each.time + delay) for each in other.events
        )

    def pending(self) -> list[Event]:
        """Returns the first event of each step that has not begun."""
        return [
            e for e in self.events if e.number and e.kind != "end" and e.number not in self.begun
        ]

    def _end_of(self, number: int) -> Rational:
        return max(self.ends[number], self.now)

    def running_ends(self) -> dict[int, Rational]:
        return {number: self._end_of(number) for number in self.world.running}

    def forecast(self) -> tuple[Forecast, list[Break]]:
        """Returns the forecast, and all that breaks in it."""
        spoilt = {
            n
            for n, each in self.world.running.items()
            if each.spoilt_by and self.ends[n] > self.now
        }
        if self._forecast and spoilt - {each.number for each in self._forecast.breaks}:
            self.rethink()
        forecast = self._scheduled()
        kinds = {each.kind for each in self._misses or ()}
        if "early" in kinds or (kinds == {"overlap"} and not forecast.breaks):
            kept, ends = (self.events, forecast, self._misses), self.running_ends()
            self.rethink()  # another order of the running steps' ends may do as well
            self.events = sorted(self.events, key=lambda each: (each.time, each.number not in ends))
            if (forecast := self._scheduled()).breaks and "early" not in kinds:
                self.events, forecast, self._misses = kept
                self._forecast = forecast
        return forecast, [*forecast.breaks, *(self._misses or ())]

    def _scheduled(self) -> Forecast:
        if self._forecast is None:
            ends = self.running_ends()
            self.events = [
                e._replace(time=ends[e.number]) if e.number in ends else e for e in self.events
            ]
            self._forecast, self._misses = Forecast(self.world, self.events), None
        if self._misses is None:
            self._misses = self._forecast.schedule(self.now, self.running_ends())
        return self._forecast

    def rethink(self) -> None:
        """Drops the forecast, since the world has left its course. Its last times are kept."""
        if self._forecast is not None and self.is_timed:
            self.events = list(map(self._forecast.retimed, self.events))
        self._forecast = self._misses = None

    def advance(self, time: Rational) -> None:
        """Moves the clock, and lets the timed literals up to that time happen."""
        coming, self._misses = self.world.coming, None
        while coming and coming[0].time <= time:
            event = coming[0]
            self.now = max(self.now, event.time)
            self._next_stamp(self.world.uses_of(event))
            self.world.occur(event)
            self.events = [each for each in self.events if each is not event]
            if self._forecast is not None:
                self._forecast.note_timed(event.time)
        self.now = max(self.now, time)

    def _next_stamp(self, uses: list[Use] | None) -> Rational:
        """Returns the time for the record of an event with these uses, or of any other change.

        That is now, unless it interferes with an event that has that time already.
        """
        if not self.is_timed:
            self.stamp += 1
        elif self.now > self.stamp:
            self.stamp, self._uses = self.now, UseHistory()
        elif uses is None or self._uses is None or any(self._uses.rivals(uses)):
            self.stamp, self._uses = self.stamp + _TICK, UseHistory()
        if uses is None:
            self._uses = None
        elif self._uses is not None:
            self._uses.record(uses)
        return self.stamp

    def event_of(self, number: int) -> Event | None:
        """Returns the next event of a step, if it has one left."""
        return next((each for each in self.events if each.number == number), None)

    def expected(self, event: Event) -> tuple[Rational, Rational]:
        """Returns when the step of an event has started or is to start, and how long it takes."""
        if (start := self.begun.get(event.number)) is not None:
            return start, max(self.ends[event.number], self.now) - start
        event = self._forecast.retimed(event) if self._forecast else event
        return max(event.time, self.now), event.duration

    def start(self, event: Event) -> None:
        number, duration = event.number, event.duration
        if event.kind == "start":
            fitting = self.world.fitting_duration(event.step, duration)
            duration = duration if isinstance(fitting, str) else fitting
            event = event._replace(
                time=self._next_stamp(self.world.uses_of(event)), duration=duration
            )
            self.world.occur(event)
            self._note(event)
        else:
            if self._forecast and not self._forecast.is_free((number, event.kind)):
                self.rethink()
            first = {*self.begun, number}  # these may take effect at any moment
            self.events.sort(key=lambda each: each.kind != "instant" or each.number not in first)
        self.begun[number], self._misses = self.now, None
        self.ends[number] = self.begun[number] + duration

    def expect(self, number: int, end: Rational) -> None:
        self.ends[number], self._misses = end, None

    def end(self, event: Event) -> list[str]:
        """Ends a step. If it lacks anything, it fails instead, and this returns what it lacks."""
        number, underway = event.number, self.world.running.get(event.number)
        stamp = self._next_stamp(self.world.uses_of(event))
        began = underway.start.time if underway else stamp
        event = event._replace(time=stamp, duration=stamp - began)
        if unmet := self.world.unmet_at_end(event):
            self.fail(event)
            return unmet
        self.world.occur(event)
        self.history.add_step(number, event.step, began, stamp, is_whole=True)
        self._forget(number)
        self._note(event)
        if underway and reads_duration(self.world.timed.durative[event.step.action]):
            self.rethink()
        return []

    def fail(self, event: Event) -> None:
        """Ends a step without its end effects, and takes back those of its start."""
        number, world = event.number, self.world
        self.rethink()
        if underway := world.running.get(number):
            stamp, undo = self._next_stamp(None), underway.undo
            world.occur(event._replace(time=stamp), undo)
            self.history.add_step(number, event.step, underway.start.time, stamp, is_whole=False)
            self.history.add_changes(stamp, list(self._as_literals(undo)))
        self.drop(number)

    def _as_literals(self, undo: Effects) -> Iterator[Effect]:
        span, values = self.world.problem.span, self.world.state.values
        for kind, facts in ((Delete, undo.deletes), (Add, undo.adds)):
            yield from (kind(span, Atom(span, fact[0], fact[1:])) for fact in facts)
        for fluent, *_ in undo.updates:
            term = FunctionTerm(span, fluent[0], fluent[1:])
            yield Update(span, "assign", term, Fraction(values[fluent]))

    def drop(self, number: int) -> None:
        """Takes a step out of the plan."""
        self.rethink()
        if event := self.event_of(number):
            self.lost[number] = event.step
        self.events = [each for each in self.events if each.number != number]
        self._forget(number)

    def _forget(self, number: int) -> None:
        self.begun.pop(number, None)
        self.ends.pop(number, None)

    def _note(self, event: Event) -> None:
        key = event.number, event.kind
        if self._forecast and (self._forecast.breaks or not self._forecast.note(key, self.now)):
            self.rethink()
        self.events = [each for each in self.events if (each.number, each.kind) != key]
        self._misses = None

    def observe(self, effects: list[Effect]) -> None:
        """Makes the changes that are news."""
        state, prepared = self.world.state, self.world.timed.prepared
        effects = [each for each in effects if _is_news(each, state)]
        if not effects:
            return
        self.rethink()
        atoms = [each for each in effects if isinstance(each, Add | Delete)]
        updates = [each for each in effects if isinstance(each, Update)]
        is_usual = all(each.atom.predicate in prepared.writers for each in atoms)
        if is_usual and all(each.target.function in prepared.changed_functions for each in updates):
            self._record(effects)
            deletes, adds = (
                [as_tuple(e.atom) for e in atoms if type(e) is k] for k in (Delete, Add)
            )
            state.apply(deletes, adds, 0)
            state.update({term_tuple(each.target): _value_of(each) for each in updates}, 0)
        else:
            self.redefine(with_effects_made(self.world.as_it_stands(), effects), effects)
        self.world.check_invariants()

    def _record(self, effects: list[Effect]) -> None:
        """Notes changes that no step has made. In a sequence, they count as a step."""
        if effects:
            self.world.note_state(stamp := self._next_stamp(None))
            self.history.add_changes(stamp, effects)

    def redefine(self, problem: Problem, effects: list[Effect]) -> None:
        """Goes on with a changed problem, whose initial state is the present one after effects."""
        self.rethink()
        self._record(effects)
        self.world.redefine(problem)
        self.world.check_invariants()
        coming, events = list(self.world.coming), []
        for event in self.events:
            if event.kind == "timed":
                while coming and coming[0].time <= event.time:
                    events.append(coming.pop(0))
            else:
                own = self.world.timed.events_of(event.number, event.step)
                events += [event._replace(action=e.action) for e in own if e.kind == event.kind]
        self.events = events + coming


def _value_of(update: Update) -> Rational:
    assert isinstance(update.value, Fraction)
    return simplest(update.value)


def _is_news(effect: Effect, state: CheckerState) -> bool:
    if isinstance(effect, Update):
        return state.values.get(term_tuple(effect.target)) != effect.value
    assert isinstance(effect, Add | Delete)
    return (as_tuple(effect.atom) in state.table(effect.atom.predicate).facts) != isinstance(
        effect, Add
    )
