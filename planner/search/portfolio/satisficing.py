"""Runs the portfolio `auto`, in which several searches take turns by counted work."""

from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from planner.grounding.task.constants import CostOverflow
from planner.model.features import CONSTRAINED, Features
from planner.search.context import SearchContext
from planner.search.engines.agenda import Agenda
from planner.search.engines.lazy_greedy import LazyGreedy
from planner.search.engines.width import BestFirstWidth
from planner.search.portfolio.memory_watch import MemoryWatch
from planner.search.portfolio.pruning import is_sound, pruned_if_worthwhile, searching
from planner.search.streams import SearchResult, Stream, stream_of
from planner.support.records import NamedTuple
from planner.support.scheduler import Participant, for_work, in_slices, in_turns

if TYPE_CHECKING:
    from planner.search.pruning.pruned_task import PrunedTask

SEED_STRIDE = 7919  # between the seeds of two attempts, so that jobs with near seeds do not meet


def _lazy(context: SearchContext, seed: int, merges: bool = True) -> Stream:
    """Runs lazy search. If that takes long and it `merges`, it goes on with one state an orbit."""
    task, meter = context.task, context.meter
    search = LazyGreedy(context, seed, landmarks=True, lookahead=False)
    stream = stream_of(search, title=f"lazy, seed {seed}")
    merges &= task.numbers is None and is_sound("symmetry", task)
    if merges and task.actions <= meter.tuning.orbit_actions:
        yield from for_work(stream, meter.tuning.work_before_orbits, meter)
        from planner.search.pruning.automorphisms import generators
        from planner.search.pruning.orbits import Orbits

        if symmetries := generators(task, meter, meter.tuning.orbit_work):
            search.merge_by(Orbits(context, symmetries))
    yield from stream


def _width(context: SearchContext, _seed: int) -> Stream:
    if context.task.numbers is None:
        yield from stream_of(BestFirstWidth(context), title="bfws")
    else:
        from planner.search.engines.numeric_width import NumericWidth

        yield from stream_of(NumericWidth(context), title="bfws")


def _lookahead(context: SearchContext, seed: int) -> Stream:
    search = LazyGreedy(context, seed, landmarks=False, lookahead=True)
    yield from stream_of(search, title="lookahead")


def _agenda(context: SearchContext, seed: int) -> Stream:
    yield from stream_of(Agenda(context, seed), title="agenda")


def _restarts(context: SearchContext, seed: int) -> Stream:
    """Runs lazy search with ever new seeds, for 1, 2, 1, 4, 1, 2, 1, 8... units of work."""
    meter = context.meter
    for attempt in count(1):
        search = _lazy(context, seed + SEED_STRIDE * attempt, merges=False)
        yield from for_work(search, meter.tuning.restart_work * (attempt & -attempt), meter)


def _eager(context: SearchContext) -> Stream:
    """Runs eager greedy search, which trusts no preferred action, while the branching is low."""
    from planner.search.engines.greedy import Greedy

    initial_h, search = context.initial_h, Greedy(context, context.hff)
    context.initial_h, most = initial_h, context.meter.tuning.eager_size
    context.successors.collect(search.state, search.applicable)
    with suppress(CostOverflow):
        stream = stream_of(search, title="eager")
        while search.applicable.size * context.task.actions <= most:
            yield next(stream)


def _narrow(context: SearchContext) -> Stream:
    """Runs narrow width search for a while, if its table of pairs is small."""
    meter = context.meter
    if context.task.facts <= meter.tuning.narrow_facts:
        stream = stream_of(BestFirstWidth(context, narrow=True), title="narrow")
        yield from for_work(stream, meter.tuning.narrow_work, meter)


def _squeaky_wheel(context: SearchContext) -> Stream:
    from planner.search.engines.squeaky_wheel import SqueakyWheel

    stream = stream_of(SqueakyWheel(context, 1), title="squeaky wheel")
    yield from for_work(stream, context.meter.tuning.squeaky_work, context.meter)


class Member(NamedTuple):
    """A search of the portfolio, which is complete on its own. `start` takes a seed."""

    start: Callable[[SearchContext, int], Stream]
    supports: Features
    seeded: bool = True


MEMBERS = {
    "lazy": Member(_lazy, CONSTRAINED),
    "bfws": Member(_width, CONSTRAINED, seeded=False),
    "lookahead": Member(_lookahead, CONSTRAINED),
    "agenda": Member(_agenda, CONSTRAINED),
    "restarts": Member(_restarts, CONSTRAINED),
}
# These join in once the others have worked for a while on a task without numbers, and may drop out.
LATECOMERS = {"eager": _eager, "narrow": _narrow, "squeaky": _squeaky_wheel}
TECHNIQUES = (*MEMBERS, *LATECOMERS, "h2")


def portfolio(context: SearchContext, seed: int, techniques: Collection[str]) -> Stream:
    """Runs the members among `techniques` in turns.

    A task that is not solved at once is pruned by h2, if that is cheap. If the task loses many
    actions, the searches start again on what is left.
    """
    start = partial(_members, seed=seed, techniques=techniques)
    searches = start(context)
    if "h2" in techniques:
        yield from for_work(searches, context.meter.tuning.work_before_h2, context.meter)
        if pruned := (yield from _pruned_beside(searches, context)):
            searches = searching(pruned, context, start)
    yield from searches


def _pruned_beside(
    searches: Stream, context: SearchContext
) -> "Generator[SearchResult | None, None, PrunedTask | None]":
    """Runs h2. After each long slice of that, the searches get one too."""
    meter, work = context.meter, context.meter.tuning.h2_slice
    with closing(in_slices(partial(pruned_if_worthwhile, context), meter, work)) as slices:
        while True:
            try:
                next(slices)
            except StopIteration as end:
                pruned: PrunedTask | None = end.value
                return pruned
            yield from for_work(searches, work, meter)


def split(techniques: Collection[str], seed: int, jobs: int) -> Iterator[tuple[int, list[str]]]:
    """Yields a seed and some techniques for each job. Spare jobs repeat members with new seeds."""
    members = [name for name in MEMBERS if name in techniques]
    late = [name for name in LATECOMERS if name in techniques]
    others = [name for name in techniques if name not in members + late]
    for job in range(jobs):
        if job < len(members):
            is_last = job == min(jobs, len(members)) - 1
            yield seed, members[job::jobs] + others + late * is_last
        else:
            seeded = [name for name in members if MEMBERS[name].seeded]
            yield seed + job, [seeded[job % len(seeded)], *others]


def has_ordered_goals(context: SearchContext) -> bool:
    """Returns whether most goals are ordered, which is where the agenda does best."""
    return 2 * context.goal_order.before.size >= context.task.goal.size


def _members(context: SearchContext, seed: int, techniques: Collection[str]) -> Stream:
    task, meter = context.task, context.meter
    streams = {
        name: member.start(context, seed)
        for name, member in MEMBERS.items()
        if name in techniques and task.features <= member.supports
    }
    if "agenda" in streams and has_ordered_goals(context):
        yield next(streams["agenda"])
    if "lookahead" in streams and task.numbers is not None:  # it repeats actions, so it gets far
        yield from for_work(streams["lookahead"], meter.tuning.lookahead_head_start, meter)
    elif "lazy" in streams:  # its plans are the shortest, so it gets the easy tasks
        yield from for_work(streams["lazy"], meter.tuning.lazy_head_start, meter)
    late = [name for name in LATECOMERS if name in techniques and task.numbers is None]
    streams |= {name: LATECOMERS[name](context) for name in late}
    watch = MemoryWatch[SearchResult | None](meter)
    streams = {name: watch.watched(stream) for name, stream in streams.items()}
    shares = dict(meter.tuning.shares)
    if task.numbers is not None and task.numbers.has_exact_updates():
        shares["bfws"] = meter.tuning.share_of_width_if_exact
    turns = {name: Participant(stream, shares.get(name, 1)) for name, stream in streams.items()}
    for name in late:
        turns[name].work = int(turns[name].share) * dict(meter.tuning.work_before)[name]
    results = in_turns(turns.values(), meter)
    if task.numbers is None:  # lazy search gains most from more time, and width search least
        yield from for_work(results, meter.tuning.work_before_late_shares, meter)
        for name, share in meter.tuning.late_shares:
            if name in turns:
                turns[name].share = share
    yield from results
