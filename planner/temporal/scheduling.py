"""From a plan that a search has found to one that can be printed."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from fractions import Fraction
from functools import partial
from math import ceil, floor
from typing import NamedTuple, Protocol

from planner.run.numbers import Rational
from planner.search.context import SearchContext
from planner.temporal.constants import TICKS_PER_UNIT
from planner.temporal.improvement import Candidate
from planner.temporal.stage import Stage
from planner.temporal.timetable import Timetable, timetable
from planner.temporal.timing import rounded


class Host(Protocol):
    """What the search asks of the run that it is part of."""

    def grounding(self) -> AbstractContextManager[None]:
        """Counts what is done within as grounding."""

    def follow(self, context: SearchContext) -> None:
        """Takes note of the ground task that is being searched."""

    def is_valid(self, plan: Timetable) -> bool:
        """Checks a plan in which a rounded duration is used as a number."""


class Scheduled(NamedTuple):
    stage: Stage
    candidate: Candidate
    timetable: Timetable


Plans = Iterator[Scheduled | None]  # None stands for a slice of work that found nothing


def scheduled(stage: Stage, candidate: Candidate | None, host: Host) -> Scheduled | None:
    """Works out the exact times of a plan. Returns None if they do not fit after all.

    Where an effect uses a duration, the way in which that is rounded can matter, so it tries each.
    """
    if candidate is None:
        return None
    is_read = bool(stage.timing.read_durations)
    roundings = [partial(_to_a_tick, way) for way in (round, ceil, floor)]
    for rounding in roundings if is_read else roundings[:1]:
        table = timetable(stage.timing, stage.context, candidate.plan, candidate.ties, rounding)
        if table and not table.miss and (not is_read or host.is_valid(table)):
            return Scheduled(stage, candidate, table._replace(value=candidate.value))
    return None


def _to_a_tick(way: Callable[[Rational], int], duration: Rational, is_read: bool) -> Rational:
    if not is_read:
        return rounded(duration, is_read)
    return Fraction(way(duration * TICKS_PER_UNIT), TICKS_PER_UNIT)
