"""States a scheduling problem for CP-SAT: each activity is an optional interval."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple

from ortools.sat.python import cp_model

from planner.grounding.expressions.forms import Linear, value_of
from planner.model.time import DurativeAction
from planner.solvers.time.proofs.activities import Activity, Literals, Part, common_divisor
from planner.solvers.time.proofs.scheduling_problem import SchedulingProblem
from planner.support.numbers import Rational

Expression = Any  # of CP-SAT: a number, a variable, a literal or a sum
_LARGEST = 2**50  # CP-SAT adds these up, and gives its bounds as floats


class TooLarge(Exception):
    """A number of the model would not fit into 64 bits."""


class Precision(NamedTuple):
    """Time is counted in `tick`s. Events that interfere are `gap` ticks apart, and a duration may
    be off by `slack`. The makespan is rounded to multiples of `step`.
    """

    tick: Fraction
    gap: int
    slack: Fraction
    step: Fraction


class _Event(NamedTuple):
    activity: Activity
    part: Part
    time: Expression


class _Reader(NamedTuple):
    """A condition that must hold from one event to another. For the goal, there are none."""

    first: _Event | None
    last: _Event | None

    @property
    def is_invariant(self) -> bool:
        return self.first is not self.last


class ConstraintModel:
    """The `model`, whose `objective` is a plan's value less `start`, in multiples of `unit`.

    A capacity is a cumulative constraint. Any other literal is supported by a causal link, which no
    other event may break. A number is the sum of the steps that come before.

    `has_limits` says whether an end or a timed effect ever has to wait for another event. If not,
    an order of events works for any durations.
    """

    def __init__(self, problem: SchedulingProblem, precision: Precision) -> None:
        self.model, self.has_limits = cp_model.CpModel(), False
        self._problem, self._activities, self._precision = problem, problem.activities, precision
        self._horizon = _fitting(self._latest_time())
        self._is_present: dict[Activity, Expression] = {}
        self._events: dict[Part, _Event] = {}
        self._intervals: dict[Activity, Expression] = {}
        self._rooms = {n: each for each in problem.capacities for n in each.rooms}
        self._add_activities()
        self._add_capacities()
        for each in self._activities.all:
            self._activities.meter.spend(100_000)
            self._add_conditions(each)
        self._require_one([self._activities.goal or frozenset()], _Reader(None, None), True)
        self._add_objective()

    def events(self, solution: Expression) -> Iterator[tuple[int, Activity, bool]]:
        """Yields the events of a solution: the time, the activity, and whether it is an end."""
        for each, is_present in self._is_present.items():
            if solution.boolean_value(is_present):
                yield solution.value(self._events[each.start].time), each, False
                if isinstance(each.origin, DurativeAction):
                    yield solution.value(self._events[each.end].time), each, True

    def _sizes(self, activity: Activity) -> tuple[int, int | None]:
        tick, _, slack, _ = self._precision
        if not isinstance(activity.origin, DurativeAction):
            return 0, 0
        most = None if activity.most is None else ceil((activity.most + slack) / tick)
        return max(0, floor((activity.least - slack) / tick)), most

    def _latest_time(self) -> int:
        """Returns a time that no event needs to be after: all of them in a row would fit."""
        tick, gap, _, _ = self._precision
        last = max((each.time or 0 for each in self._activities.all), default=0)
        longest = (max(self._sizes(each)[0] for each in group) for group in self._problem.partition)
        return floor(last / tick) + sum(size + 2 * gap for size in longest)

    def _add_activities(self) -> None:
        """Adds the intervals. Those of one group share their times, since only one is present."""
        model, (tick, gap, _, _), horizon = self.model, self._precision, self._horizon
        for group in self._problem.partition:
            start, end = (model.new_int_var(0, horizon, "") for _ in range(2))
            for each in group:
                self._is_present[each] = is_present = model.new_bool_var("")
                least, most = self._sizes(each)
                most = horizon if most is None else min(most, horizon)
                size = least if most <= least else model.new_int_var(least, most, "")
                self._intervals[each] = model.new_optional_interval_var(
                    start, size + gap, end + gap, is_present, ""
                )
                self._events[each.start] = _Event(each, each.start, start)
                self._events[each.end] = _Event(each, each.end, end)
                if most < least:
                    model.add(is_present == 0)
                if each.time is not None:
                    model.add(is_present == 1)
                    model.add(start == floor(each.time / tick))
        for group in self._problem.groups:
            model.add_at_most_one(self._is_present[each] for each in group)

    def _add_capacities(self) -> None:
        for size, amounts, _, _ in self._problem.capacities:
            intervals = [self._intervals[each] for each in amounts]
            if size == 1 == max(amounts.values()):
                self.model.add_no_overlap(intervals)
            else:
                self.model.add_cumulative(
                    intervals, [*map(_fitting, amounts.values())], _fitting(size)
                )

    def _add_conditions(self, activity: Activity) -> None:
        start, end = self._events[activity.start], self._events[activity.end]
        is_present, held = self._is_present[activity], activity.invariant.needs
        self._require_one(activity.start.conditions, _Reader(start, start), is_present)
        self._require_one([held], _Reader(start, end), is_present)
        at_end = [each - held for each in activity.end.conditions]
        self._require_one(at_end or [frozenset()], _Reader(end, end), is_present)

    def _require_one(self, conditions: list[Literals], reader: _Reader, when: Expression) -> None:
        """Makes one of the conditions hold, `when` a literal of the model does."""
        for condition, is_chosen in zip(
            conditions, self._choice(len(conditions), when), strict=True
        ):
            for literal in sorted(condition):
                if self._is_within_capacity(literal, reader):
                    continue
                if literal >> 1 in self._activities.inequality_of:
                    self._require_inequality(literal, reader, is_chosen)
                elif literal in self._activities.rules:
                    self._require_one(self._activities.rules[literal], reader, is_chosen)
                else:
                    self._require_literal(literal, reader, is_chosen)

    def _choice(self, count: int, when: Expression) -> list[Expression]:
        """Returns literals, just one of which holds `when` a given one does, and otherwise none."""
        if count == 1:
            return [when]
        choices = [self.model.new_bool_var("") for _ in range(count)]
        self.model.add(sum(choices) == when)
        return choices

    def _is_within_capacity(self, literal: int, reader: _Reader) -> bool:
        """Returns whether a cumulative constraint already makes a literal hold."""
        if (capacity := self._rooms.get(literal)) is None:
            return False
        if reader.last is None:
            return capacity.rooms[literal] >= 0
        is_start = reader.last.part is reader.last.activity.start
        own = capacity.amounts.get(reader.last.activity, 0) if is_start else 0
        return capacity.rooms[literal] + own >= capacity.size

    def _order(self, one: _Event | None, other: _Event | None, gap: int, *when: Expression) -> None:
        """Puts one event before another. None stands for the goal, which follows them all."""
        if one is None:
            self.model.add_bool_or([_negated(each) for each in when])
        elif other is not None:
            self._note_wait_of(other)
            self.model.add(one.time + gap <= other.time).only_enforce_if(when)

    def _note_wait_of(self, event: _Event) -> None:
        self.has_limits |= event.part is event.activity.end or event.activity.time is not None

    def _others(self, activities: list[Activity], reader: _Reader) -> Iterator[_Event]:
        """Yields the events of these activities that can come before a condition is over."""
        own = reader.last and reader.last.activity
        for each in activities:
            self._activities.meter.spend(10_000)
            if each is not own and not self._problem.are_exclusive(each, own):
                yield from (self._events[each.start], self._events[each.end])
            elif each is own and reader.last is self._events[each.end]:
                yield self._events[each.start]

    def _require_literal(self, literal: int, reader: _Reader, when: Expression) -> None:
        model, setters, gap = self.model, self._activities.setters, self._precision.gap
        supporters, threats = (
            [each for each in self._others(setters[wanted], reader) if wanted in each.part.sets]
            for wanted in (literal, literal ^ 1)
        )
        holds_at_first, near = (
            literal in self._activities.initial,
            0 if reader.is_invariant else gap,
        )
        if holds_at_first and not threats:
            return
        choices = self._choice(len(supporters) + holds_at_first, when)
        since = model.new_int_var(-1, self._horizon, "") if threats else None
        for each, is_chosen in zip(supporters, choices, strict=False):
            model.add_implication(is_chosen, self._is_present[each.activity])
            self._order(each, reader.first, near, is_chosen)
            if threats:
                self._note_wait_of(each)
                model.add(since == each.time).only_enforce_if(is_chosen)
        if holds_at_first:
            model.add(since == -1).only_enforce_if(choices[-1])
        for each in threats:
            is_later, is_present = model.new_bool_var(""), self._is_present[each.activity]
            self._order(reader.last, each, near, is_later)
            model.add(each.time + gap <= since).only_enforce_if(when, is_present, ~is_later)

    def _require_inequality(self, literal: int, reader: _Reader, when: Expression) -> None:
        """Tests an inequality at the first event, and after each that harms it up to the last."""
        form, is_strict = self._activities.inequality_of[literal >> 1]
        assert isinstance(form, Linear)
        users = dict.fromkeys(a for f, _ in form.terms for a in self._activities.updaters[f])
        changes = {
            each.part: change
            for each in self._others(list(users), reader)
            if (change := sum(w * (each.part.steps.get(f) or 0) for f, w in form.terms))
        }
        first = value_of(form, self._activities.fluents.initial.__getitem__)
        assert first is not None
        unit = common_divisor([first, *changes.values()])
        steps = {part: _fitting(change / unit) for part, change in changes.items()}
        needed = is_strict - _fitting(first / unit)
        self._require_sum(steps, needed, reader.first, reader.is_invariant, when)
        for part, step in steps.items() if reader.is_invariant else ():
            if step < 0 and reader.first and part is not reader.first.part:
                event = self._events[part]
                is_before, is_after, is_within = self._choice(3, True)
                is_due = when, self._is_present[event.activity]
                self._order(event, reader.first, 0, is_before, *is_due)
                self._order(reader.last, event, 0, is_after, *is_due)
                self._require_sum(steps, needed, event, True, is_within, *is_due)

    def _require_sum(
        self,
        steps: dict[Part, int],
        needed: int,
        moment: _Event | None,
        is_after: bool,
        *when: Expression,
    ) -> None:
        """Makes the steps up to a moment add up to enough. Its own counts if it `is_after`."""
        gap, terms = self._precision.gap, []
        for part, step in steps.items():
            self._activities.meter.spend(10_000)
            event = self._events[part]
            is_counted = is_present = self._is_present[event.activity]
            if moment is not None and event.activity is not moment.activity:
                is_counted = self.model.new_bool_var("")
                self.model.add_implication(is_counted, is_present)
                if step > 0:
                    self._order(event, moment, 0 if is_after else gap, is_counted)
                else:
                    self._order(moment, event, gap, ~is_counted, is_present, *when)
            elif moment is not None and part is event.activity.end and part is not moment.part:
                continue
            terms.append(step * is_counted)
        self.model.add(sum(terms) >= needed).only_enforce_if(when)

    def _add_objective(self) -> None:
        model, costs, (tick, _, _, step) = self.model, self._problem.costs, self._precision
        ticks = int(step / tick)
        makespan = model.new_int_var(0, self._horizon // ticks + 1, "")
        for each, is_present in self._is_present.items():
            if each.counts:
                end = self._events[each.end].time
                model.add(end <= ticks * makespan + ticks // 2).only_enforce_if(is_present)
        self.start = costs.start
        self.unit = common_divisor([costs.per_time * step, *costs.of.values()])
        weight = _fitting(costs.per_time * step / self.unit)
        _fitting(
            weight * (self._horizon // ticks)
            + sum(max(c, -c) for c in costs.of.values()) / self.unit
        )
        self.objective = weight * makespan + sum(
            int(cost / self.unit) * self._is_present[each]
            for each, cost in costs.of.items()
            if cost
        )
        model.minimize(self.objective)


def _negated(literal: Expression) -> Expression:
    return not literal if isinstance(literal, bool) else ~literal


def _fitting(number: Rational) -> int:
    if not -_LARGEST <= number <= _LARGEST:
        raise TooLarge
    return int(number)
