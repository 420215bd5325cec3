"""Finds many plans, for `--top-k`, `--within` and `--diverse`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from planner.grounding.task.constants import MAX_COST
from planner.heuristics.registry import HEURISTICS
from planner.search.context import SearchContext
from planner.search.engines.astar import AStar
from planner.search.engines.shortening import ActionElimination
from planner.search.engines.weighted import LazyWeighted
from planner.search.k_cheapest import ManyPlans, cheapest_first
from planner.search.portfolio.optimal import HEURISTICS_RACED, optimal
from planner.search.portfolio.pruning import KEEP_EVERY_PLAN
from planner.search.portfolio.satisficing import SEED_STRIDE, TECHNIQUES, portfolio
from planner.search.streams import SearchResult, Stream, stream_of
from planner.support.budget import LimitReached
from planner.support.containers.arrays import LongList
from planner.support.scheduler import for_work

Plan = list[int]


def cheapest_plans(context: SearchContext, wanted: ManyPlans, heuristic: str | None) -> Stream:
    """Yields the plans, the cheapest first, and last a result without a plan."""
    seen: set[tuple[str, ...]] = set()
    if heuristic is not None:
        own = context.own_heuristic or HEURISTICS[heuristic].create(context.task, context.meter)
        return cheapest_first(AStar(context, own), wanted, seen)
    techniques = (*HEURISTICS_RACED, *KEEP_EVERY_PLAN)
    return optimal(context, techniques, lambda search, _: cheapest_first(search, wanted, seen))


def diverse_plans(
    context: SearchContext, wanted: ManyPlans, first: Plan, seed: int
) -> Iterator[SearchResult]:
    """Yields plans that share few actions, the cheapest first.

    At a limit, it still yields a choice of the plans found so far, and then raises.
    """
    assert wanted.most is not None
    name_of, stop = cache(context.task.action_name), None
    pool = {wanted.identity(list(map(name_of, first))): first}
    size = context.meter.tuning.diverse_candidates * wanted.most if wanted.most > 1 else 0
    work = max(context.meter.tuning.least_diverse_work, 2 * context.meter.work)
    try:
        for plan in islice(_avoiding_used_actions(context, first, seed, work), size):
            if plan is not None:
                pool.setdefault(wanted.identity(list(map(name_of, plan))), plan)
        if len(pool) < wanted.most:
            cheapest = cheapest_plans(context, wanted, None)
            found = filter(None, for_work(cheapest, work * wanted.most, context.meter))
            for result in islice(found, size):
                if result.plan is not None:
                    pool.setdefault(wanted.identity(list(map(name_of, result.plan))), result.plan)
    except LimitReached as limit:
        stop = limit
    plans = sorted(pool.values(), key=context.cost_of)
    chosen = farthest_apart([map(name_of, plan) for plan in plans], wanted.most)
    yield from (SearchResult(plans[number]) for number in sorted(chosen))
    if stop is not None:
        raise stop


def _avoiding_used_actions(
    context: SearchContext, first: Plan, seed: int, work: int
) -> Iterator[Plan | None]:
    """Plans again and again, with a cost for each action that rises with its use so far.

    Where that search fails in its `work`, the default search tries with a new seed. No plan has a
    needless action.
    """
    task, meter, tuning = context.task, context.meter, context.meter.tuning
    uses, plan = [0] * task.actions, first
    while True:
        seed += SEED_STRIDE
        for action in plan:
            uses[action] += 1
        costs = LongList()
        for times in uses:
            costs.push(1 + tuning.diverse_penalty * times)
        meter.spend(20 * task.actions)
        penalised = SearchContext(task.with_costs(costs), meter)
        penalised.successors = context.successors
        search = LazyWeighted(penalised, seed, tuning.diverse_weight_percent, MAX_COST)
        found = next(filter(None, for_work(stream_of(search), work, meter)), None) or next(
            filter(None, for_work(portfolio(context, seed, TECHNIQUES), work, meter)), None
        )
        if found is None or found.plan is None:
            yield None
            continue
        plan, elimination = found.plan, ActionElimination(context, found.plan)
        elimination.advance(work)
        yield elimination.plan


def farthest_apart(plans: Iterable[Iterable[str]], most: int) -> list[int]:
    """Takes the first plan, and then each time the one farthest from the nearest taken so far.

    The distance between two plans is the share of their actions that only one of them has.
    """
    bags = [
        {(name, k) for name, times in Counter(plan).items() for k in range(times)} for plan in plans
    ]
    nearest, chosen = dict.fromkeys(range(len(bags)), 2.0), list[int]()
    while nearest and len(chosen) < most:
        chosen.append(taken := max(nearest, key=nearest.__getitem__))
        del nearest[taken]
        for other in nearest:
            shared = len(bags[taken] & bags[other])
            distance = 1 - shared / max(1, len(bags[taken]) + len(bags[other]) - shared)
            nearest[other] = min(nearest[other], distance)
    return chosen
