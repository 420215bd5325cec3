"""Improves a sequential plan: briefly by default, and without end for `--anytime`."""

from collections.abc import Callable
from itertools import count

from planner.grounding.task.constants import MAX_COST
from planner.search.context import SearchContext
from planner.search.engines.shortening import ActionElimination, Neighbourhood
from planner.search.portfolio.satisficing import MEMBERS, SEED_STRIDE, has_ordered_goals
from planner.search.streams import SearchResult, Stream
from planner.support.scheduler import Participant, favouring_the_winner, for_work

_PROOF = ("lmcut", "scp", "symmetry", "stubborn", "dominance")  # h2 has had its turn already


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
        """Keeps a plan that is cheaper, or as cheap and shorter, and returns it as a result."""
        if plan is not None and self.context.task.numbers is not None:
            from planner.search.engines.cancellation import without_opposites

            plan = without_opposites(self.context, plan)
        if plan is None or (self.context.cost_of(plan), len(plan)) >= (self.cost, len(self.plan)):
            return None
        self.plan, self.cost = plan, self.context.cost_of(plan)
        return SearchResult(plan)


def _least_work(context: SearchContext) -> int:
    """Returns the work that even the quickest run gets. It pays only on a small task."""
    tuning = context.meter.tuning
    small = tuning.small_task_actions
    return tuning.least_shortening_work * small // max(context.task.actions, small)


def cheaper_by_other_searches(context: SearchContext, plan: list[int]) -> Stream:
    """Gives other searches a short try at finding a cheaper plan.

    Width search heads for the goals and does not follow relaxed plans, so its plans are often good
    where those of the other searches are poor. On a numeric task the first plan mostly comes from
    lookahead, which is hasty, so the searches that take more care get a try.
    """
    tuning, is_numeric = context.meter.tuning, context.task.numbers is not None
    least = tuning.numeric_rival_work if is_numeric else _least_work(context)
    work = min(max(2 * context.meter.work, least), tuning.most_cheaper_plan_work)
    best = Incumbent(context, plan, lambda: MAX_COST)
    if is_numeric:
        yield best.offer(plan)
        task = context.task
        if task.goal.size * (task.actions + task.facts) > tuning.most_cheaper_plan_work:
            return  # the agenda keeps its turn, and makes an estimate for each goal
    elif has_ordered_goals(context):  # then a count of goals misleads
        return
    for name in ("agenda", "lazy") if is_numeric else ("bfws",):
        for result in for_work(MEMBERS[name].start(context, 0), work, context.meter):
            yield best.offer(result.plan if result else None)


def shortened(context: SearchContext, plan: list[int], most_work: int | None = None) -> Stream:
    """Yields cheaper plans, for half the work that the run has taken so far, within bounds."""
    tuning = context.meter.tuning
    work = max(context.meter.work // 2, _least_work(context))
    work = min(work, tuning.most_shortening_work if most_work is None else most_work)
    until = context.meter.work + work
    best = Incumbent(context, plan, lambda: MAX_COST)
    if best.cost <= MAX_COST:
        for result in _local_search(best, until):
            if result is None or result.plan is not None:
                yield result
            if context.meter.work >= until:
                return


def improved(best: Incumbent, seed: int, job: int, proves: bool = True) -> Stream:
    """Runs one job's part of the search for cheaper plans, and for the proof that there is none."""
    from planner.search.portfolio.optimal import optimal

    meter = best.context.meter
    streams = [each(best, seed + job) for each in (_annealing, _weighted_restarts, _fresh_plans)]
    if job == 0:  # these take no seed, so a second job would only repeat them
        streams += [_local_search(best), optimal(best.context, _PROOF) if proves else iter(())]
    participants = list(map(Participant, streams, meter.tuning.anytime_shares))
    return favouring_the_winner(participants, meter.tuning.winner_share, meter)


def annealed(context: SearchContext, plan: list[int], seed: int) -> Stream:
    """Yields cheaper plans by search over plans, for as long as that pays."""
    best = Incumbent(context, plan, lambda: MAX_COST)
    if len(plan) >= context.meter.tuning.shortest_annealed:
        yield from _annealing(best, seed, is_open_ended=False)
    if best.plan is not plan:
        yield from shortened(context, best.plan, context.meter.tuning.least_shortening_work)


def _annealing(best: Incumbent, seed: int, is_open_ended: bool = True) -> Stream:
    """Runs the search over plans. It takes up any cheaper plan that another search finds."""
    from planner.improvement.plan_search.search import sequence_search

    context, known = best.context, best.plan
    if best.cost > MAX_COST or (search := sequence_search(context, seed)) is None:
        return
    if not search.start_from(known):
        return
    for is_news in search.improving(is_open_ended):
        steps = search.annealing.best_steps
        yield best.offer(steps) if is_news and context.is_plan(steps) else None
        if best.plan is not known and best.cost < search.annealing.best_value:
            search.start_from(known := best.plan)


def _local_search(best: Incumbent, until: int = MAX_COST) -> Stream:
    """Drops needless actions, and looks for short cuts in an ever larger neighbourhood.

    It begins no neighbourhood that it could not finish before the meter reaches `until`.
    """
    slice_work = best.context.meter.tuning.slice_work
    work, cleaned = slice_work // 4, None
    while True:
        if best.plan is not cleaned:
            elimination = ActionElimination(best.context, best.plan)
            while not elimination.finished:
                elimination.advance(slice_work)
                yield best.offer(elimination.plan)
            cleaned = best.plan
        if best.context.meter.work + work > until:
            return
        neighbourhood = Neighbourhood(best.context, best.plan)
        for _ in range(0, work, slice_work):
            if neighbourhood.advance(min(slice_work, work)):
                break
            yield None
        result = best.offer(neighbourhood.cheapest_plan())
        yield result
        if neighbourhood.finished:  # it has seen every reachable state
            yield SearchResult(None)
            return
        work *= 1 if result else 2


def _weighted_restarts(best: Incumbent, seed: int) -> Stream:
    """Runs weighted A* with falling weights, in rounds that each get twice the work of the last."""
    from planner.search.engines.weighted import LazyWeighted

    tuning = best.context.meter.tuning
    for rounds in count():
        for percent in tuning.anytime_weights_percent:
            search = LazyWeighted(best.context, seed + rounds, percent, best.bound())
            for _ in range(0, tuning.anytime_attempt_work << rounds, tuning.slice_work):
                search.bound = best.bound()
                if search.advance(tuning.slice_work):
                    yield SearchResult(None) if search.plan is None else best.offer(search.plan)
                    break
                yield None


def _fresh_plans(best: Incumbent, seed: int) -> Stream:
    """Finds plans from scratch and shortens each, since a better plan may be far from this one."""
    context, tuning = best.context, best.context.meter.tuning
    for attempt in count():
        name = "bfws" if attempt == 0 else ("lazy", "agenda", "lookahead")[attempt % 3]
        search = MEMBERS[name].start(context, seed + SEED_STRIDE * attempt)
        work = tuning.anytime_fresh_plan_work * (attempt & -attempt) or tuning.anytime_width_work
        for result in for_work(search, work, context.meter):
            if result is not None and result.plan is not None:
                yield best.offer(result.plan)
                for shorter in shortened(context, result.plan, tuning.anytime_attempt_work):
                    yield best.offer(shorter.plan if shorter else None)
                break
            yield None
