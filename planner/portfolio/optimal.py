"""The search behind `--optimal`: A* with several heuristics in a race, on a simplified task."""

from bisect import bisect_right
from collections.abc import Collection

from planner.heuristics.registry import HEURISTICS
from planner.search.context import SearchContext
from planner.search.engines.astar import AStar
from planner.search.pruning.automorphisms import generators
from planner.search.pruning.orbits import Orbits
from planner.search.pruning.stubborn import StubbornSets
from planner.search.streams import Stream, for_work, stream_of
from planner.transforms.pruned_task import h2_cells, pruned_by_h2

TECHNIQUES = ("lmcut", "scp", "h2", "symmetry", "stubborn")

_HEAD_START = 5_000_000
_MOST_H2_CELLS = 500_000_000
_LEAST_SYMMETRY_WORK = 50_000_000
_LEADER_SHARE = 5


def proving(search: AStar, title: str = "") -> Stream:
    """The stream of an A* with an admissible heuristic, which keeps the run's lower bound."""
    for result in stream_of(search, optimal=True, title=title):
        search.meter.lower_bound = max(search.meter.lower_bound, search.bound)
        yield result


class Contestant:
    """One A*, and the work that it had done each time that its lower bound rose."""

    def __init__(self, search: AStar, heuristic: str) -> None:
        self.stream = proving(search, f"astar with {heuristic}")
        self.work = 0
        self._search = search
        self._works, self._bounds = [0], [0]

    def charge(self, work: int) -> None:
        self.work += work + 1
        if self._search.bound > self._bounds[-1]:
            self._works.append(self.work)
            self._bounds.append(self._search.bound)

    def standing_at(self, work: int) -> tuple[int, int]:
        """Higher is better: the bound that it had after this much work, and how early."""
        rise = bisect_right(self._works, work) - 1
        return self._bounds[rise], -self._works[rise]


def optimal(context: SearchContext, techniques: Collection[str] = TECHNIQUES) -> Stream:
    """The race starts on the task as it is. Only once it has run for a fair part of what h2 and
    symmetry would cost are they worked out, and if they find anything it starts again."""
    task, meter = context.task, context.meter
    race = _race(context, None, techniques)
    if task.is_plain():
        use_h2 = "h2" in techniques and h2_cells(task) <= _MOST_H2_CELLS
        wait = max(_HEAD_START, h2_cells(task) if use_h2 else 100 * task.actions)
        yield from for_work(race, wait, meter)
        pruned = pruned_by_h2(context, _MOST_H2_CELLS, 1.0) if use_h2 else None
        smaller = pruned.context if pruned else context
        work = max(_LEAST_SYMMETRY_WORK, wait) if "symmetry" in techniques else 0
        symmetries = generators(smaller.task, meter, work)
        if pruned or symmetries:
            race = _race(smaller, Orbits(smaller, symmetries) if symmetries else None, techniques)
            race = pruned.translated(race) if pruned else race
    yield from race


def _race(context: SearchContext, orbits: Orbits | None, techniques: Collection[str]) -> Stream:
    """The search that has the best lower bound for equal work gets most of the turns."""
    task, meter = context.task, context.meter
    names = [name for name in ("lmcut", "scp") if name in techniques]
    if not (names and task.is_plain()):
        names.append("blind")  # the others may see little of conditional effects and axioms
    field = []
    for name in names:
        stubborn = (
            StubbornSets(task, meter) if "stubborn" in techniques and task.is_plain() else None
        )
        heuristic = HEURISTICS[name].create(task, meter)
        field.append(Contestant(AStar(context, heuristic, orbits, stubborn), name))
    while True:
        least = min(each.work for each in field)
        leader = max(field, key=lambda each: each.standing_at(least))
        turn = min(field, key=lambda each: each.work / (_LEADER_SHARE if each is leader else 1))
        before = meter.work
        result = next(turn.stream)
        turn.charge(meter.work - before)
        yield result
        if result is not None:
            return
