"""Searches as generators of findings, which take turns by counted work."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planner.run.meter import Meter
from planner.search.base import Search
from planner.search.tracing import SearchTracer

SLICE = 1_000_000


class SearchResult(NamedTuple):
    """A plan, or else the proof that no (cheaper) plan exists, told in `reason`. An `optimal`
    plan carries that proof with it. A parallel plan has `times`, and is optimal in makespan."""

    plan: list[int] | None
    optimal: bool = False
    reason: str = ""
    times: list[int] | None = None


class GaveUp(Exception):
    """An incomplete search has ended without a plan."""


# A stream does a slice of work each time that it is asked, and gives None if that found nothing.
Stream = Iterator[SearchResult | None]


def stream_of(search: Search, optimal: bool = False, title: str = "") -> Stream:
    """The `title` tells its trace from those of the searches that it takes turns with."""
    tracer = SearchTracer(search, title) if search.meter.trace.is_on else None
    while not search.advance(SLICE):
        yield None
    if tracer is not None:
        tracer.finish()
    yield SearchResult(search.plan, optimal, search.why_no_plan())


def for_work(stream: Stream, work: int, meter: Meter) -> Stream:
    """The next part of a stream. What others do between its turns does not count."""
    before = meter.work
    for result in stream:
        work -= meter.work - before
        yield result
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
            result = next(stream)
        except StopIteration:
            del spent[turn]
            continue
        spent[turn] += (meter.work - before + 1) / share
        yield result
