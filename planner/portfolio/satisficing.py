"""The search `auto`: searches that win on different tasks take turns, by counted work."""

from collections.abc import Callable, Collection, Iterator
from itertools import count
from typing import NamedTuple

from planner.search.context import SearchContext
from planner.search.engines.agenda import Agenda
from planner.search.engines.lazy_greedy import LazyGreedy
from planner.search.engines.width import BestFirstWidth
from planner.search.streams import Stream, for_work, in_turns, stream_of
from planner.transforms.pruned_task import pruned_by_h2

_RESTART_WORK = 30_000_000
_HEAD_START = 30_000_000
_WORK_BEFORE_H2 = 100_000_000


def _lazy(context: SearchContext, seed: int) -> Stream:
    yield from stream_of(
        LazyGreedy(context, seed, landmarks=True, lookahead=False), title=f"lazy, seed {seed}"
    )


def _width(context: SearchContext, _seed: int) -> Stream:
    yield from stream_of(BestFirstWidth(context), title="bfws")


def _lookahead(context: SearchContext, seed: int) -> Stream:
    yield from stream_of(
        LazyGreedy(context, seed, landmarks=False, lookahead=True), title="lookahead"
    )


def _agenda(context: SearchContext, seed: int) -> Stream:
    yield from stream_of(Agenda(context, seed), title="agenda")


def _restarts(context: SearchContext, seed: int) -> Stream:
    """Lazy search with ever new seeds, for 1, 2, 1, 4, 1, 2, 1, 8... units of work."""
    for attempt in count(1):
        search = _lazy(context, seed + 7919 * attempt)
        yield from for_work(search, _RESTART_WORK * (attempt & -attempt), context.meter)


class Member(NamedTuple):
    """A search that is complete on its own. It starts from a seed, and gets `share` of the work."""

    start: Callable[[SearchContext, int], Stream]
    share: int


MEMBERS = {
    "lazy": Member(_lazy, 2),
    "bfws": Member(_width, 2),
    "lookahead": Member(_lookahead, 1),
    "agenda": Member(_agenda, 1),
    "restarts": Member(_restarts, 1),
}
TECHNIQUES = (*MEMBERS, "h2")


def portfolio(context: SearchContext, seed: int, techniques: Collection[str]) -> Stream:
    """A task that is not solved at once is pruned by h2, if that is cheap. If it loses many actions
    the searches start again."""
    searches = _members(context, seed, techniques)
    if "h2" in techniques:
        yield from for_work(searches, _WORK_BEFORE_H2, context.meter)
        if pruned := pruned_by_h2(context):
            searches = pruned.translated(_members(pruned.context, seed, techniques))
    yield from searches


def split(techniques: Collection[str], seed: int, jobs: int) -> Iterator[tuple[int, list[str]]]:
    """A seed and some techniques for each job. Jobs beyond the members repeat them, reseeded."""
    members = [name for name in MEMBERS if name in techniques]
    others = [name for name in techniques if name not in members]
    for job in range(jobs):
        if job < len(members):
            yield seed, members[job::jobs] + others
        else:
            seeded = [name for name in members if name != "bfws"] or members
            yield seed + job, [seeded[job % len(seeded)], *others]


def _members(context: SearchContext, seed: int, techniques: Collection[str]) -> Stream:
    streams = {name: MEMBERS[name].start(context, seed) for name in MEMBERS if name in techniques}
    if "agenda" in streams and 2 * context.goal_order.before.size >= context.task.goal.size:
        # Most goals are ordered, which is where the agenda does best.
        yield next(streams["agenda"])
    if "lazy" in streams:  # its plans are the shortest, so it gets the easy tasks
        yield from for_work(streams["lazy"], _HEAD_START, context.meter)
    yield from in_turns([(streams[name], MEMBERS[name].share) for name in streams], context.meter)
