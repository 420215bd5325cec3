"""What comes after the first plan: a quick shortening, or the open-ended work of `--anytime`."""

from collections.abc import Callable
from itertools import count

from planner.portfolio.satisficing import MEMBERS
from planner.search.context import SearchContext
from planner.search.engines.shortening import ActionElimination, Neighbourhood
from planner.search.engines.weighted import LazyWeighted
from planner.search.streams import SLICE, SearchResult, Stream, for_work, in_turns
from planner.task.constants import MAX_COST

_LEAST_SHORTENING_WORK = 2_000_000
_MOST_SHORTENING_WORK = 100_000_000
_MOST_SECOND_OPINION_WORK = 40_000_000
_WEIGHTS_PERCENT = (300, 200, 150, 120, 100)
_FIRST_ATTEMPT_WORK = 20_000_000
_FRESH_PLAN_WORK = 5_000_000
_WIDTH_WORK = 100_000_000
_PROOF = ("lmcut", "scp", "symmetry", "stubborn")  # h2 has had its turn already


class Incumbent:
    """The best plan that one process knows. `elsewhere` gives the best cost that any does."""

    def __init__(
        self, context: SearchContext, plan: list[int], elsewhere: Callable[[], int]
    ) -> None:
        self.context = context
        self.plan = plan
        self.cost = context.cost_of(plan)
        self._elsewhere = elsewhere

    def bound(self) -> int:
        return min(self.cost, self._elsewhere())

    def offer(self, plan: list[int] | None) -> SearchResult | None:
        """A finding if the plan is cheaper, or as cheap and shorter."""
        if plan is None or (self.context.cost_of(plan), len(plan)) >= (self.cost, len(self.plan)):
            return None
        self.plan, self.cost = plan, self.context.cost_of(plan)
        return SearchResult(plan)


def cheaper_by_width_search(context: SearchContext, plan: list[int]) -> Stream:
    """A cheaper plan from width search, if it has one soon. It heads for goals and not along
    relaxed plans, and so is often good where the others are poor."""
    work = min(max(2 * context.meter.work, _LEAST_SHORTENING_WORK), _MOST_SECOND_OPINION_WORK)
    best = Incumbent(context, plan, lambda: MAX_COST)
    for result in for_work(MEMBERS["bfws"].start(context, 0), work, context.meter):
        yield best.offer(result.plan if result else None)


def shortened(
    context: SearchContext, plan: list[int], most_work: int = _MOST_SHORTENING_WORK
) -> Stream:
    """Better plans, for half the work that the run has taken so far, within bounds."""
    work = min(max(context.meter.work // 2, _LEAST_SHORTENING_WORK), most_work)
    until = context.meter.work + work
    best = Incumbent(context, plan, lambda: MAX_COST)
    if best.cost <= MAX_COST:
        for result in _local_search(best):
            if result is None or result.plan is not None:
                yield result
            if context.meter.work >= until:
                return


def improved(best: Incumbent, seed: int, job: int) -> Stream:
    """One job's part of the search for ever better plans, and for the proof that there is none."""
    from planner.portfolio.optimal import optimal

    seeded = [(_restarts(best, seed + job), 4), (_fresh_plans(best, seed + job), 2)]
    fixed = [(_local_search(best), 1), (optimal(best.context, _PROOF), 1)]
    mine = seeded + fixed if job == 0 else seeded
    return in_turns(mine, best.context.meter)


def _local_search(best: Incumbent) -> Stream:
    """Drop needless actions, and look for short cuts in a neighbourhood that doubles when stuck."""
    work, cleaned = SLICE // 4, None
    while True:
        if best.plan is not cleaned:
            elimination = ActionElimination(best.context, best.plan)
            while not elimination.finished:
                elimination.advance(SLICE)
                yield best.offer(elimination.plan)
            cleaned = best.plan
        neighbourhood = Neighbourhood(best.context, best.plan)
        for _ in range(0, work, SLICE):
            if neighbourhood.advance(min(SLICE, work)):
                break
            yield None
        result = best.offer(neighbourhood.cheapest_plan())
        yield result
        if neighbourhood.finished:  # it has seen every reachable state
            yield SearchResult(None)
            return
        work *= 1 if result else 2


def _restarts(best: Incumbent, seed: int) -> Stream:
    """Weighted A* with falling weights, round after round, each with twice the work of the last."""
    for rounds in count():
        for percent in _WEIGHTS_PERCENT:
            search = LazyWeighted(best.context, seed + rounds, percent, best.bound())
            for _ in range(0, _FIRST_ATTEMPT_WORK << rounds, SLICE):
                search.bound = best.bound()
                if search.advance(SLICE):
                    yield SearchResult(None) if search.plan is None else best.offer(search.plan)
                    break
                yield None


def _fresh_plans(best: Incumbent, seed: int) -> Stream:
    """Plans from scratch, each shortened, since the incumbent's neighbourhood may be a poor one."""
    context = best.context
    for attempt in count():
        name = "bfws" if attempt == 0 else ("lazy", "agenda", "lookahead")[attempt % 3]
        search = MEMBERS[name].start(context, seed + 7919 * attempt)
        work = _FRESH_PLAN_WORK * (attempt & -attempt) if attempt else _WIDTH_WORK
        for result in for_work(search, work, context.meter):
            if result is not None and result.plan is not None:
                yield best.offer(result.plan)
                for shorter in shortened(context, result.plan, _FIRST_ATTEMPT_WORK):
                    yield best.offer(shorter.plan if shorter else None)
                break
            yield None
