"""The search `auto`: searches that win on different tasks take turns, by counted work."""

from collections.abc import Callable, Collection, Iterator
from itertools import count
from typing import NamedTuple

from planner.search.agenda import Agenda
from planner.search.lazy_greedy import LazyGreedy
from planner.search.pruning import pruned_by_h2
from planner.search.toolkit import Toolkit
from planner.search.turns import Stream, for_work, in_turns, stream_of
from planner.search.width import BestFirstWidth

_RESTART_WORK = 30_000_000
_HEAD_START = 30_000_000
_WORK_BEFORE_H2 = 100_000_000


def _lazy(tools: Toolkit, seed: int) -> Stream:
    yield from stream_of(
        LazyGreedy(tools, seed, landmarks=True, lookahead=False), title=f"lazy, seed {seed}"
    )


def _width(tools: Toolkit, _seed: int) -> Stream:
    yield from stream_of(BestFirstWidth(tools), title="bfws")


def _lookahead(tools: Toolkit, seed: int) -> Stream:
    yield from stream_of(
        LazyGreedy(tools, seed, landmarks=False, lookahead=True), title="lookahead"
    )


def _agenda(tools: Toolkit, seed: int) -> Stream:
    yield from stream_of(Agenda(tools, seed), title="agenda")


def _restarts(tools: Toolkit, seed: int) -> Stream:
    """Lazy search with ever new seeds, for 1, 2, 1, 4, 1, 2, 1, 8... units of work."""
    for attempt in count(1):
        search = _lazy(tools, seed + 7919 * attempt)
        yield from for_work(search, _RESTART_WORK * (attempt & -attempt), tools.meter)


class Member(NamedTuple):
    """A search that is complete on its own. It starts from a seed, and gets `share` of the work."""

    start: Callable[[Toolkit, int], Stream]
    share: int


MEMBERS = {
    "lazy": Member(_lazy, 2),
    "bfws": Member(_width, 2),
    "lookahead": Member(_lookahead, 1),
    "agenda": Member(_agenda, 1),
    "restarts": Member(_restarts, 1),
}
TECHNIQUES = (*MEMBERS, "h2")


def portfolio(tools: Toolkit, seed: int, techniques: Collection[str]) -> Stream:
    """A task that is not solved at once is pruned by h2, if that is cheap. If it loses many actions
    the searches start again."""
    searches = _members(tools, seed, techniques)
    if "h2" in techniques:
        yield from for_work(searches, _WORK_BEFORE_H2, tools.meter)
        if pruned := pruned_by_h2(tools):
            searches = pruned.translated(_members(pruned.tools, seed, techniques))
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


def _members(tools: Toolkit, seed: int, techniques: Collection[str]) -> Stream:
    streams = {name: MEMBERS[name].start(tools, seed) for name in MEMBERS if name in techniques}
    if "agenda" in streams and 2 * tools.goal_order.before.size >= tools.task.goal.size:
        # Most goals are ordered, which is where the agenda does best.
        yield next(streams["agenda"])
    if "lazy" in streams:  # its plans are the shortest, so it gets the easy tasks
        yield from for_work(streams["lazy"], _HEAD_START, tools.meter)
    yield from in_turns([(streams[name], MEMBERS[name].share) for name in streams], tools.meter)
