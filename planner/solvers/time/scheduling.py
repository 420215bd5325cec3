"""Turns a plan that a search has found into a schedule with exact times."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from math import ceil, floor
from typing import NamedTuple

from planner.model.time import SEPARATION
from planner.solvers.job import Job
from planner.solvers.time.improvement import Candidate
from planner.solvers.time.stage import Stage
from planner.solvers.time.timetable import Timetable, events_of, timetable
from planner.solvers.time.timing import places_of, rounded
from planner.support.numbers import Rational, approximate

_WAYS: tuple[Callable[[Rational], int], ...] = round, ceil, floor
_GAPS = [Fraction(1, 10**places) for places in (3, 4, 5, 6, 9, 15)]


class Scheduled(NamedTuple):
    stage: Stage
    plan: list[int]  # in an order that works, though perhaps not in time
    timetable: Timetable


Plans = Iterator[Scheduled | None]  # None stands for a slice of work that found nothing


def scheduled(stage: Stage, candidate: Candidate | None, job: Job) -> Scheduled | None:
    """Works out the exact times of a plan. Returns None if they do not fit after all."""
    if candidate is None:
        return None
    tables = _timetables(stage, candidate)
    if not stage.formulation.is_usual or stage.timing.read_durations:
        return checked(stage, candidate.plan, tables, job)
    table = next((each for each in tables if each and not each.miss), None)
    return table and Scheduled(stage, candidate.plan, table._replace(value=candidate.value))


def checked(
    stage: Stage, plan: list[int], tables: Iterable[Timetable | None], job: Job
) -> Scheduled | None:
    """Returns a plan with the first of these timetables that the checker accepts, if any."""
    for table in tables:
        if table and not table.miss and (value := _checked_value(table, job)) is not None:
            return Scheduled(stage, plan, table._replace(value=value))
    return None


def _checked_value(table: Timetable, job: Job) -> float | None:
    """Runs the checker. Returns the plan's value, where lower is better, or None if invalid."""
    value, metric = job.value_of(table.schedule()), job.problem.metric
    return None if value is None else approximate(-value if metric and metric.maximises else value)


def _timetables(stage: Stage, candidate: Candidate) -> Iterator[Timetable | None]:
    """Yields the schedules to try: first those with exact durations, and those with wide gaps.

    Where an effect uses a duration, the way in which that is rounded can matter, so it tries each.
    """
    timing, formulation, meter = stage.timing, stage.formulation, stage.meter
    gaps = _GAPS if formulation.has_small_gaps else [timing.conventions.gap]
    steps = partial(events_of, timing, stage.context, candidate.plan, candidate.ties)
    if formulation.durations == "sampled":
        for gap, way in product(gaps, _WAYS if timing.read_durations else _WAYS[:1]):
            yield timetable(timing, list(steps(gap, partial(_rounded, way))), gap, meter)
        return
    from planner.solvers.time.duration_program import with_durations

    slacks = [Fraction(0), SEPARATION] if formulation.durations == "tolerated" else [Fraction(0)]
    for slack, gap in product(slacks, gaps):
        for events in with_durations(timing, list(steps(gap)), gap, slack, meter):
            table = timetable(timing, events, gap, meter)
            yield table and table._replace(uses_tolerance=slack > 0)


def _rounded(way: Callable[[Rational], int], duration: Rational, is_read: bool) -> Rational:
    if not is_read:
        return rounded(duration, is_read)
    unit = 10 ** places_of(duration)
    return Fraction(way(duration * unit), unit)
