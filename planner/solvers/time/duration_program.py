"""Solves for the durations of a plan, by a linear program over the times of its events."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from math import ceil, floor

from planner.grounding.expressions.forms import Linear, linear_sum
from planner.model.actions import Action
from planner.model.formulas import And, Effect, Formula, When
from planner.model.time import DurationBound, DurativeAction, TimedEffect
from planner.solvers.time.footprints import waits_of
from planner.solvers.time.linear_conditions import SymbolicState, all_of
from planner.solvers.time.timetable import Event
from planner.solvers.time.timing import Timing, rounded
from planner.support.containers.simplex import LinearProgram
from planner.support.meter import Meter
from planner.support.numbers import Rational
from planner.transforms.constraints.formulas import Binding, Instances

_PLACES = 3, 4, 6, 9, 12  # the decimals that a duration is tried with
_ROUNDING = Fraction(1, 10**6)  # by how much a duration that depends on others may be off
_MARGIN = Fraction(1, 10**12)  # by how much a strict comparison must hold
_FIRST_SHARES = Fraction(1, 2), Fraction(1, 10), Fraction(1)  # of the range of each duration
_COST_OF_ERROR = 10**6  # of a duration that is off, against that of a later event


def with_durations(
    timing: Timing, events: list[Event], gap: Fraction, slack: Fraction, meter: Meter
) -> Iterator[list[Event]]:
    """Yields the events, each time with other durations that may make the plan valid.

    If all is linear, one program settles it. Otherwise this is Newton's method, from a few points.
    """
    limits = [event.links[0][1:] if event.start else (0, 0) for event in events]
    for share in _FIRST_SHARES:
        point: list[Rational] = [
            low + share * (low + 1 if high is None else high - low) for low, high in limits
        ]
        for _ in range(meter.tuning.newton_steps):
            program = _Program(timing, events, point, gap, slack, meter)
            if has_solution := program.fix_durations():
                yield events
            if not program.state.is_approximate:
                return
            old, point = point, [event.links[0][1] if event.start else 0 for event in events]
            if not has_solution or point == old:
                break


class _Program:
    """Builds the linear program of one plan. Variable i is the time of event i.

    With n events, variable n + i is by how much the action that ends with event i is too long or
    too short. That is at most the `slack`, and as little as can be. The `point` has a guess at the
    duration for each end, and 0 for each other event.
    """

    def __init__(
        self,
        timing: Timing,
        events: list[Event],
        point: list[Rational],
        gap: Fraction,
        slack: Fraction,
        meter: Meter,
    ) -> None:
        self._timing, self._events, self._gap, self._slack = timing, events, gap, slack
        self._number = {event: number for number, event in enumerate(events)}
        self._end_of = {event.start: event for event in events if event.start}
        costs = [1] * len(events) + [_COST_OF_ERROR] * len(events)
        self._program = LinearProgram(costs, meter.spend)
        problem = timing.sequential.temporal
        self._instances = Instances(problem, meter.budget.poll)
        self.state = SymbolicState(problem, self._instances, point, meter)
        self._meter = meter
        meter.spend(100_000 + 30_000 * len(events))

    def fix_durations(self) -> bool:
        """Gives each action a decimal duration that fits. Returns whether that was possible."""
        self._run()
        ways = all_of(self.state.needs)
        if ways:
            self._order()
        for way in ways:
            program = self._program.copy()
            for form, is_strict in way:
                program.require(form.terms, form.constant - _MARGIN * is_strict)
            if program.solve() and self._round(program):
                return True
        return False

    def _round(self, program: LinearProgram) -> bool:
        """Fixes one duration after the other, with as few decimals as leave a solution."""
        for start, end in self._end_of.items():
            span = self._span(start, end)
            exact = sum(weight * program.value(variable) for variable, weight in span.terms)
            for duration in _roundings(exact):
                trial = program if duration == exact else program.copy()
                trial.require(span.terms, -duration)
                trial.require(span.times(-1).terms, duration)
                if trial.solve():
                    program = trial
                    break
            else:
                if not self.state.is_approximate:
                    return False
                duration = round(Fraction(exact), _PLACES[0])
            end.links[:2] = [(start, duration, duration)] * 2
        return True

    def _span(self, earlier: Event, later: Event) -> Linear:
        return Linear(((self._number[earlier], -1), (self._number[later], 1)), 0)

    def _order(self) -> None:
        """Keeps the order of the events that interfere, and the times of the timed effects."""
        timing, table, program = self._timing, self._timing.table, self._program
        markers: dict[int, dict[int, int]] = {}  # for each slot and event, 1 if it adds the gap
        before: list[int] = []  # for each event, a bit for each that is at least a gap earlier
        for number, event in enumerate(self._events):
            self._meter.spend(100 * number)
            waits = {slot for row in event.rows for slot in table.waits.row(row)}
            if event.fixed:
                program.require([(number, 1)], -event.fixed.time)
                program.require([(number, -1)], event.fixed.time)
                waits |= waits_of(timing.uses_of(event.fixed))
            before.append(0)
            marks = {mark for slot in waits for mark in markers.get(slot, {}).items()}
            for other, has_gap in sorted(marks, reverse=True):
                if not (before[-1] >> other & 1 or (event.fixed and self._events[other].fixed)):
                    program.require([(other, -1), (number, 1)], -self._gap * has_gap)
                    before[-1] |= before[other] | has_gap << other
            if event.tied_to:
                program.require(self._span(event.tied_to, event).terms, 0)
                program.require(self._span(event, event.tied_to).terms, 0)
            for mark in (mark for row in event.rows for mark in table.marks.row(row)):
                own = markers.setdefault(mark >> 1, {})
                own[number] = own.get(number, 0) | mark & 1
        done = {each.fixed for each in self._events}
        for timed in (each for each in timing.timed_effects if each not in done):
            for slot in waits_of(timing.uses_of(timed)):
                for other, has_gap in markers.get(slot, {}).items():
                    if not self._events[other].fixed:
                        program.require([(other, -1)], timed.time - self._gap * has_gap)

    def _run(self) -> None:
        """Collects the conditions of the plan, and sets the bounds on its durations."""
        state = self.state
        invariants: dict[Event, tuple[Formula, Binding]] = {}
        spanning: dict[Event, list[tuple[Effect, Binding]]] = {}
        tied = {event.tied_to for event in self._events}
        for event in self._events:
            origin, binding = self._timing.instance_of(event.step)
            if isinstance(origin, TimedEffect):
                state.apply([(origin.effect, binding)])
            elif isinstance(origin, Action):
                self._take(origin, binding, [])
            else:
                start = event.start or event
                state.duration = self._span(start, self._end_of[start])
                for bound in (each for each in origin.bounds if each.at_end == bool(event.start)):
                    self._bound(bound, binding, start)
                if event.start:
                    del invariants[start]
                    self._take(origin.end, binding, spanning[start])
                else:
                    self._separate(origin, start)
                    invariants[start] = origin.invariant, binding
                    spanning[start] = list(self._spanning(origin, binding))
                    self._take(origin.start, binding, [])
            for start, (invariant, binding) in () if event in tied else invariants.items():
                state.duration = self._span(start, self._end_of[start])
                state.needs.append(state.ways(invariant, binding))
        state.needs.append(state.ways(self._timing.sequential.temporal.goal, {}))

    def _take(self, action: Action, binding: Binding, more: list[tuple[Effect, Binding]]) -> None:
        self.state.needs.append(self.state.ways(action.precondition, binding))
        self.state.apply(chain(((each, binding) for each in action.effects), more))

    def _spanning(
        self, action: DurativeAction, binding: Binding
    ) -> Iterator[tuple[Effect, Binding]]:
        """Yields the effects across times whose conditions at the start hold."""
        for each in action.spanning:
            for inner in self._instances.bindings(each.variables, binding):
                if self.state.assume(each.at_start, inner):
                    later = And(each.span, (each.over_all, each.at_end))
                    yield When(each.span, later, each.effects), inner

    def _separate(self, action: DurativeAction, start: Event) -> None:
        """Keeps a duration above 0, unless the action asks for 0, and limits its error."""
        end = self._end_of[start]
        is_instant = any(each.expression == 0 and each.relation == "=" for each in action.bounds)
        self._program.require(self._span(start, end).terms, 0 if is_instant else -self._gap)
        error = len(self._events) + self._number[end]
        self._program.require([(error, -1)], self._slack or _ROUNDING)

    def _bound(self, bound: DurationBound, binding: Binding, start: Event) -> None:
        value, end = self.state.value(bound.expression, binding), self._end_of[start]
        if not isinstance(value, Linear):
            return
        may_err = self._slack or (bound.relation == "=" and value.terms)
        error = Linear(((len(self._events) + self._number[end], 1),) if may_err else (), 0)
        constant = value.constant if may_err else rounded(value.constant, True)
        excess = linear_sum([self._span(start, end), Linear(value.terms, constant).times(-1)])
        for sign, other in ((1, "<"), (-1, ">")):
            if other not in bound.relation:
                form = linear_sum([excess.times(sign), error])
                self._program.require(
                    form.terms, form.constant - _MARGIN * ("=" not in bound.relation)
                )


def _roundings(duration: Rational) -> Iterator[Rational]:
    """Yields the decimals next to a number: itself if it is short, and then the shortest first."""
    near = (Fraction(way(duration * 10**n), 10**n) for n in _PLACES for way in (round, ceil, floor))
    is_short = 10 ** _PLACES[2] % duration.denominator == 0
    yield from dict.fromkeys(chain([duration] * is_short, near))
