"""Races searches for an optimal plan. The best lower bound for equal work gets the most turns."""

from bisect import bisect_right
from collections.abc import Callable

from planner.search.engines.astar import AStar
from planner.search.streams import SearchResult, Stream, stream_of
from planner.support.meter import Meter
from planner.support.scheduler import Participant, in_turns


def proving(search: AStar, title: str = "") -> Stream:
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
        self._bound = bound
        self._works, self._bounds = [0], [0]

    @property
    def bound(self) -> int:
        return self._bounds[-1]

    def note_bound(self) -> None:
        if (bound := self._bound()) > self._bounds[-1]:
            self._works.append(self.work)
            self._bounds.append(bound)

    def standing_at(self, work: int) -> tuple[int, int]:
        """Ranks it by its bound after this much work, and then by how early it got there."""
        rise = bisect_right(self._works, work) - 1
        return self._bounds[rise], -self._works[rise]


def latecomer(make: Callable[[], AStar | None], title: str, delay: int) -> Contestant:
    """Returns a contestant whose search is made at its first turn. Without one, it ends."""
    searches: list[AStar] = []

    def stream() -> Stream:
        if (search := make()) is not None:
            searches.append(search)
            yield from proving(search, title)

    contestant = Contestant(stream(), lambda: max((each.bound for each in searches), default=0))
    contestant.delay = delay
    return contestant


def race(contestants: list[Contestant], meter: Meter) -> Stream:
    """Runs streams up to the first proof.

    A latecomer gets a small share, unless its bound is ahead of the leader's for equal work. It
    gets a large one while its bound is as high as the leader's is now, or higher.
    """
    tuning, on_time = meter.tuning, [each for each in contestants if not each.delay]
    for result in in_turns(contestants, meter):
        yield result
        if result is not None and (result.optimal or result.plan is None):
            return
        for each in contestants:
            each.note_bound()
        least = min(each.work for each in on_time)
        leader = max(on_time, key=lambda each: each.standing_at(least))
        for each in contestants:
            each.share = tuning.leader_share if each is leader else 1
            if each.delay and each.bound <= leader.standing_at(2 * each.work)[0]:
                each.share = tuning.trailing_share
            elif each.delay and each.bound >= leader.bound:
                each.share = tuning.late_leader_shares[each.bound > leader.bound]
