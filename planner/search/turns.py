"""Searches as generators of findings, which take turns by counted work."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planner.run.meter import Meter
from planner.search.base import Search

SLICE = 1_000_000


class Finding(NamedTuple):
    """A plan, or else the proof that no (cheaper) plan exists, told in `reason`. An `optimal`
    plan carries that proof with it."""

    plan: list[int] | None
    optimal: bool = False
    reason: str = ""


# A stream does a slice of work each time that it is asked, and gives None if that found nothing.
Stream = Iterator[Finding | None]


def stream_of(search: Search, optimal: bool = False) -> Stream:
    while not search.advance(SLICE):
        yield None
    states = f"{search.states.count():,} state{'' if search.states.count() == 1 else 's'}"
    yield Finding(search.plan, optimal, f"The search exhausted the state space, after {states}.")


def for_work(stream: Stream, work: int, meter: Meter) -> Stream:
    """The next part of a stream. What others do between its turns does not count."""
    before = meter.work
    for finding in stream:
        work -= meter.work - before
        yield finding
        if work <= 0:
            return
        before = meter.work


def in_turns(shares: Sequence[tuple[Stream, int]], meter: Meter) -> Stream:
    """Run streams side by side, each for its share of the work, until all have ended."""
    spent = dict.fromkeys(range(len(shares)), 0.0)
    while spent:
        turn = min(spent, key=spent.__getitem__)
        stream, share = shares[turn]
        before = meter.work
        try:
            finding = next(stream)
        except StopIteration:
            del spent[turn]
            continue
        spent[turn] += (meter.work - before + 1) / share
        yield finding
