"""Runs the search for an optimal plan, with plan improvement beside it for an upper bound."""

from planner.grounding.task.constants import MAX_COST
from planner.improvement.sequences import Incumbent, annealed, improved, shortened
from planner.search.context import SearchContext
from planner.search.portfolio.optimal import optimal
from planner.search.portfolio.satisficing import TECHNIQUES, portfolio
from planner.search.streams import SearchResult, Stream
from planner.support.scheduler import Participant, in_turns


def proved_optimal(context: SearchContext, job: tuple[int, int] = (0, 1)) -> Stream:
    """Yields one plan: that of the proof, or one whose cost meets the proof's lower bound."""
    meter, tuning, best = context.meter, context.meter.tuning, list[int]()
    cost, meter.lower_bound = MAX_COST, -1
    participants = [Participant(optimal(context, job=job))]
    if context.task.has_fixed_costs and job[0] == job[1] - 1:
        delay = tuning.work_before_upper_bounds
        participants.append(Participant(_ever_cheaper(context), tuning.upper_bound_share, delay))
    for result in in_turns(participants, meter):
        if result is not None and result.plan is not None and not result.optimal:
            if context.cost_of(result.plan) < cost:
                best, cost = result.plan, context.cost_of(result.plan)
        elif result is not None:
            is_final = result.plan is not None or cost == MAX_COST
            yield result if is_final else SearchResult(best, optimal=True)
            return
        if max(0, meter.lower_bound) >= cost < MAX_COST:
            yield SearchResult(best, optimal=True)
            return
        yield None


def _ever_cheaper(context: SearchContext) -> Stream:
    """Yields ever cheaper plans. A result without one says that none is cheaper than the last."""
    searches = portfolio(context, 0, TECHNIQUES)
    while (found := next(searches)) is None:
        yield None
    del searches
    yield found
    if found.plan is None or context.cost_of(found.plan) >= MAX_COST:
        return
    best = Incumbent(context, found.plan, lambda: MAX_COST)
    for improve in (shortened, lambda context, plan: annealed(context, plan, 0)):
        for result in improve(context, best.plan):
            yield best.offer(result.plan if result else None)
    yield from improved(best, 0, 0, proves=False)
