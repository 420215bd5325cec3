"""The search `auto`: searches that win on different tasks take turns, by counted work."""

from collections.abc import Callable, Collection, Iterator
from functools import partial

from planner.grounding.h2 import H2Pruning
from planner.search.agenda import Agenda
from planner.search.base import Search
from planner.search.lazy_greedy import LazyGreedy
from planner.search.toolkit import Toolkit
from planner.search.turns import Stream, in_turns, stream_of
from planner.search.width import BestFirstWidth

# Each is complete on its own. The second argument is the seed.
MEMBERS: dict[str, Callable[[Toolkit, int], Search]] = {
    "lazy": partial(LazyGreedy, landmarks=True, lookahead=False),
    "bfws": lambda tools, _: BestFirstWidth(tools),
    "lookahead": partial(LazyGreedy, landmarks=False, lookahead=True),
    "agenda": Agenda,
}
TECHNIQUES = (*MEMBERS, "h2")

_HEAD_START = 30_000_000
_WORK_BEFORE_H2 = 100_000_000
_MOST_H2_CELLS = 30_000_000  # facts times actions, and facts squared
_MOST_H2_PASSES = 6
_WORTH_A_RESTART = 0.9  # the share of the actions that is left
_PRUNED = "It left out the actions that h2 mutexes rule out of every plan."


def portfolio(tools: Toolkit, seed: int, techniques: Collection[str]) -> Stream:
    """A task that is not solved at once is pruned by h2, if that is cheap. If it loses many actions
    the searches start again."""
    searches = _members(tools, seed, techniques)
    if "h2" in techniques and _suits_h2(tools):
        yield from _for_work(searches, _WORK_BEFORE_H2, tools)
        pruning = H2Pruning(tools.task, tools.meter)
        for number in range(_MOST_H2_PASSES):
            if not pruning.run_pass(number % 2 == 0) and number:
                break
        kept = pruning.survivors()
        if kept.size < _WORTH_A_RESTART * tools.task.actions:
            smaller = Toolkit(tools.task.restricted(kept), tools.meter)
            searches = _renumbered(_members(smaller, seed, techniques), kept.tolist())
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


def _suits_h2(tools: Toolkit) -> bool:
    task = tools.task
    return task.is_strips() and task.facts * max(task.facts, task.actions) <= _MOST_H2_CELLS


def _members(tools: Toolkit, seed: int, techniques: Collection[str]) -> Stream:
    def started(name: str) -> Stream:
        yield from stream_of(MEMBERS[name](tools, seed))

    streams = {name: started(name) for name in MEMBERS if name in techniques}
    if "agenda" in streams and 2 * tools.goal_order.before.size >= tools.task.goal.size:
        yield next(streams["agenda"])
    if "lazy" in streams:  # its plans are the shortest, so it gets the easy tasks
        yield from _for_work(streams["lazy"], _HEAD_START, tools)
    yield from in_turns([(stream, 1) for stream in streams.values()], tools.meter)


def _for_work(stream: Stream, work: int, tools: Toolkit) -> Stream:
    until = tools.meter.work + work
    while tools.meter.work < until:
        yield next(stream)


def _renumbered(stream: Stream, original: list[int]) -> Stream:
    for finding in stream:
        if finding is not None and finding.plan is not None:
            finding = finding._replace(plan=[original[action] for action in finding.plan])
        elif finding is not None:
            finding = finding._replace(reason=f"{finding.reason} {_PRUNED}")
        yield finding
