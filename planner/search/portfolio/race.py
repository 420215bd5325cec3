"""Races searches for an optimal plan. The best lower bound for equal work gets the most turns."""

from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeAlias

from planner.grounding.task.constants import CostOverflow
from planner.search.engines.astar import AStar
from planner.search.streams import SearchResult, Stream, stream_of
from planner.support.meter import Meter
from planner.support.scheduler import Participant, in_turns

if TYPE_CHECKING:
    from planner.search.decoupled.search import DecoupledSearch

Prover: TypeAlias = "AStar | DecoupledSearch"


def proving(search: Prover, title: str = "") -> Stream:
    """Runs an A* that has an admissible heuristic, and keeps the run's lower bound up to date."""
    for result in stream_of(search, optimal=True, title=title):
        search.meter.lower_bound = max(search.meter.lower_bound, search.bound)
        yield result


class Contestant(Participant[SearchResult | None]):
    """A stream in the race, and the `bound` that it has proved on the cost of any plan.

    It records the work that it had done each time that its bound rose.
    """

    def __init__(self, stream: Stream, bound: Callable[[], int]) -> None:
        super().__init__(stream)
        self._bound, self.has_left = bound, False
        self._works, self._bounds = [0], [0]

    def note_bound(self) -> None:
        if (bound := self._bound()) > self._bounds[-1]:
            self._works.append(self.work)
            self._bounds.append(bound)

    def standing_at(self, work: int) -> tuple[int, int]:
        """Ranks it by its bound after this much work, and then by how early it got there."""
        rise = bisect_right(self._works, work) - 1
        return self._bounds[rise], -self._works[rise]


def latecomer(make: Callable[[], "Prover | None"], title: str, delay: int) -> Contestant:
    """Returns a contestant whose search is made at its first turn. Without one, it leaves."""
    searches: list[Prover] = []

    def stream() -> Stream:
        with suppress(CostOverflow):
            if (search := make()) is not None:
                searches.append(search)
                yield from proving(search, title)
        contestant.has_left = True

    contestant = Contestant(stream(), lambda: max((each.bound for each in searches), default=0))
    contestant.delay = delay
    return contestant


def race(contestants: list[Contestant], meter: Meter) -> Stream:
    """Runs streams up to the first proof."""
    for result in in_turns(contestants, meter):
        yield result
        if result is not None and (result.optimal or result.plan is None):
            return
        for each in contestants:
            each.note_bound()
        present = [
            each for each in contestants if not each.has_left and (each.work or not each.delay)
        ]
        least = min(each.work for each in present)
        leader = max(present, key=lambda each: each.standing_at(least))
        for each in contestants:
            usual = meter.tuning.trailing_share if each.delay else 1
            each.share = meter.tuning.leader_share if each is leader else usual
