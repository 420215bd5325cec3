"""Weighs preferences against cost, in a task where forgoing one is an action."""

from collections.abc import Collection

from planner.grounding.task.constants import MAX_COST
from planner.improvement.sequences import Incumbent, improved, shortened
from planner.model.solutions import action_of
from planner.search.context import SearchContext
from planner.search.portfolio.satisficing import portfolio
from planner.search.streams import SearchResult, Stream
from planner.support.containers.arrays import IntList
from planner.support.scheduler import Participant, for_work, in_turns

_TECHNIQUES = ("lazy", "bfws")


def weighed(
    context: SearchContext, plan: list[int], forgoing: Collection[str], seed: int
) -> Stream:
    """Yields cheaper plans for a fixed amount of work, and less if that brings nothing.

    `forgoing` are the names of the actions that give up a preference.
    """
    best, meter = Incumbent(context, plan, lambda: MAX_COST), context.meter
    streams = [_hardening(best, forgoing, seed), improved(best, seed, 0)]
    work, patience = meter.tuning.preference_work
    last_gain = meter.work
    for result in for_work(in_turns(map(Participant, streams, (2, 1)), meter), work, meter):
        if result is not None and (result.plan is None or result.optimal):
            best.offer(result.plan)
            yield SearchResult(best.plan, optimal=True)
            return
        yield result
        last_gain = meter.work if result else last_gain
        if meter.work > last_gain + patience:
            return


def _hardening(best: Incumbent, forgoing: Collection[str], seed: int) -> Stream:
    """Makes one preference after another hard, the heaviest first, if a plan is then no dearer.

    Each round starts again with all of them soft, and gives each search more work.
    """
    context, task = best.context, best.context.task
    copies: dict[str, list[int]] = {}
    for action in range(task.actions if task.numbers is None else 0):
        if task.cost.items[action] and action_of(name := task.action_name(action)) in forgoing:
            copies.setdefault(name, []).append(action)
    order = sorted(copies.values(), key=lambda actions: -task.cost.items[actions[0]])
    for rounds, work in enumerate(context.meter.tuning.hardening_work):
        banned, plan = set[int](), best.plan
        for actions in order:
            if set(actions).isdisjoint(plan):
                banned.update(actions)
                continue
            for result in _without(context, banned.union(actions), seed + rounds, work):
                if result is None or result.plan is None:
                    yield None
                    continue
                yield best.offer(result.plan)
                # It may give up lighter preferences, since they have their turn yet.
                lighter = {a for each in order[order.index(actions) + 1 :] for a in each}
                costs = [
                    context.cost_of([a for a in each if a not in lighter])
                    for each in (result.plan, plan)
                ]
                if costs[0] <= costs[1]:
                    plan = result.plan
                    banned.update(actions)


def _without(context: SearchContext, banned: Collection[int], seed: int, work: int) -> Stream:
    """Yields one plan that has none of these actions, if it finds any."""
    kept = [action for action in range(context.task.actions) if action not in banned]
    context.meter.spend(100 * len(kept))
    smaller = SearchContext(context.task.restricted(IntList(kept)), context.meter)
    for result in for_work(portfolio(smaller, seed, _TECHNIQUES), work, context.meter):
        if result is None:
            yield None
            continue
        if (plan := result.plan) is not None:
            for shorter in shortened(smaller, plan, work // 4):
                plan = shorter.plan or plan if shorter else plan
            yield SearchResult([kept[action] for action in plan])
        return
