"""Wraps a search as a stream of results, so that several searches can take turns."""

from collections.abc import Iterator

from planner.search.base import Search
from planner.support.records import NamedTuple


class SearchResult(NamedTuple):
    """A plan, or else the proof that there is no plan, or no cheaper one.

    `reason` puts that proof into words. A parallel plan has `times`, and then `optimal` speaks of
    its makespan.
    """

    plan: list[int] | None
    optimal: bool = False
    reason: str = ""
    times: list[int] | None = None


# A stream does a slice of work each time that it is asked, and yields None if that found nothing.
Stream = Iterator[SearchResult | None]


def stream_of(search: Search, optimal: bool = False, title: str = "") -> Stream:
    """Runs a search a slice at a time. In a trace, `title` tells it apart from the others."""
    tracer = None
    if search.meter.trace.is_on:
        from planner.search.tracing import SearchTracer

        tracer = SearchTracer(search, title)
    while not search.advance(search.meter.tuning.slice_work):
        yield None
    if tracer is not None:
        tracer.finish()
    yield SearchResult(search.plan, optimal, search.why_no_plan())
