"""Keeps the valid prefix, finds any way to finish it, and then looks for one with fewer edits."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from planner.improvement.repair.edits import (
    DROP_COST,
    INSERT_COST,
    KEEP_COST,
    EditProblem,
    edit_problem,
)
from planner.improvement.repair.flaws import FlawCount
from planner.improvement.sequences import shortened
from planner.model.definitions import Problem
from planner.model.plan import Plan, Step
from planner.model.results import Repair, plan_text
from planner.model.solutions import GaveUp, NoPlan, Unsolvable, action_of
from planner.search.base import Search
from planner.search.context import SearchContext
from planner.search.engines.astar import AStar
from planner.search.engines.weighted import LazyWeighted
from planner.search.grounded import ground_and_search, with_sound_claims
from planner.search.portfolio.optimal import optimal
from planner.search.portfolio.satisficing import TECHNIQUES, portfolio
from planner.support.budget import Budget, LimitReached
from planner.support.meter import Meter
from planner.support.scheduler import for_work
from planner.validation.checker import Checker
from planner.validation.restart import starting_in
from planner.validation.semantics.prepared import PreparedProblem

# A step of the new plan, and its number in the old one if it is kept.
Edit = tuple[str, int | None]


def repair(checker: Checker, plan: Plan, meter: Meter) -> Repair:
    """Returns a valid sequential plan close to the given one. At a limit it is the best so far."""
    best: list[Edit] | None = None
    message = ""
    try:
        for edits in _ever_closer(checker.problem, checker, plan.steps, meter):
            best = edits
    except Unsolvable as reason:
        return Repair("unsolvable", message=str(reason))
    except GaveUp as reason:
        return Repair("gave-up", message=str(reason))
    except (LimitReached, MemoryError) as stop:
        limit = LimitReached.of(stop)
        if best is None:
            return Repair(limit.status, message=str(limit))
        message = str(limit)
    assert best is not None
    steps = [step for step, _ in best]
    _, verdict = checker.confirm(plan_text(steps, None, None), Budget())
    return Repair("solved", steps, verdict.result.cost, [number for _, number in best], message)


def repair_midway(checker: Checker, plan: Plan, meter: Meter) -> Repair:
    """Repairs a plan whose first steps may have been done already, and leaves those out.

    It goes on from the last step from which the rest is valid, or else from the first of those from
    which most steps apply.
    """
    steps = tuple(step._replace(time=None) for step in plan.steps)
    done, longest = 0, -1
    with suppress(LimitReached):  # `repair` reports it
        for first in reversed(range(len(steps) + 1)):
            result = checker.check(Plan(steps[first:]), meter.budget)
            if result.status == "valid" or result.valid_steps >= longest:
                done, longest = first, result.valid_steps
            if result.status == "valid":
                break
    mended = repair(checker, Plan(steps[done:]), meter)
    origins = mended.origins and [number and number + done for number in mended.origins]
    return mended._replace(origins=origins)


def _ever_closer(
    problem: Problem, checker: Checker, written: Sequence[Step], meter: Meter
) -> Iterator[list[Edit]]:
    steps = tuple(step._replace(time=None) for step in written)
    verdict = checker.examine(Plan(steps), meter.budget)
    valid = (verdict.result.failed_step or len(steps) + 1) - 1
    prefix: list[Edit] = [(str(step), number) for number, step in enumerate(steps[:valid], 1)]
    if verdict.fault is None:
        yield prefix
        return
    start, ending = starting_in(problem, verdict.state), None
    with suppress(NoPlan):
        ending = _any_plan(start, meter, meter.tuning.repair_prefix_work) if prefix else None
    if ending is None:
        start, prefix, ending = problem, [], _any_plan(problem, meter, None)
    assert ending is not None
    yield [*prefix, *((step, None) for step in ending)]

    prepared = PreparedProblem(problem)
    usable = [
        (number, step)
        for number, step in enumerate(steps, 1)
        if prepared.ground_action(step.action, step.arguments)
    ]
    extra = (DROP_COST - KEEP_COST) * (len(usable) - len(prefix)) + INSERT_COST * len(ending)
    # First the edits come after the prefix. Then they may also be insertions within it.
    for source, done in [(start, len(prefix)), *[(problem, 0)] * bool(prefix)]:
        later, fixed = usable[done:], len(prefix) - done
        if not later or (fixed and extra <= INSERT_COST):
            continue
        edits = edit_problem(source, [step for _, step in later], fixed)
        search = partial(_fewer_edits, edits, KEEP_COST * len(later) + extra)
        for cost, actions in filter(None, ground_and_search(edits.problem, meter, search)):
            if cost < KEEP_COST * len(later) + extra:
                extra = cost - KEEP_COST * len(later)
                yield [*prefix[:done], *_edits(edits, actions, later)]


def _any_plan(problem: Problem, meter: Meter, work: int | None) -> list[str] | None:
    """Returns some plan for the problem, or None if the search runs out of work."""

    def search(context: SearchContext) -> Iterator[list[str]]:
        stream = with_sound_claims(portfolio(context, 0, TECHNIQUES), context)
        result = next(filter(None, stream if work is None else for_work(stream, work, meter)), None)
        if result is not None and result.plan is None:
            raise Unsolvable(result.reason)
        if result is not None and result.plan is not None:
            yield list(map(context.task.action_name, _shortest(context, result.plan)))

    plans = ground_and_search(problem, meter, search)
    return next((plan for plan in plans if plan is not None), None)


def _fewer_edits(
    edits: EditProblem, bound: int, context: SearchContext
) -> Iterator[tuple[int, list[str]]]:
    """Yields plans of edits and their costs: the cheapest if that is quick, or greedy ones."""
    tuning, steps = context.meter.tuning, len(edits.cursors) - 1
    exact = for_work(optimal(context), tuning.repair_optimal_work, context.meter)
    if (result := next(filter(None, exact), None)) is not None and result.plan is not None:
        yield context.cost_of(result.plan), list(map(context.task.action_name, result.plan))
        return

    def searches() -> Iterator[Search]:
        for price in tuning.repair_flaw_prices:
            yield AStar(context, FlawCount(context.task, context.meter, edits, price))
        yield LazyWeighted(context, 0, tuning.repair_weight_percent, bound)

    cells = steps * context.task.variables
    for search in searches():
        search.advance(tuning.repair_greedy_work + tuning.repair_greedy_work_per_cell * cells)
        if search.plan is not None:
            plan = _shortest(context, search.plan)
            bound = min(bound, context.cost_of(plan))
            yield context.cost_of(plan), list(map(context.task.action_name, plan))


def _shortest(context: SearchContext, plan: list[int]) -> list[int]:
    for result in shortened(context, plan) if plan else ():
        if result is not None and result.plan is not None:
            plan = result.plan
    return plan


def _edits(
    edits: EditProblem, actions: list[str], later: Sequence[tuple[int, Step]]
) -> Iterator[Edit]:
    old = iter(later)
    for action in actions:
        if action_of(action) in edits.keeping:
            number, step = next(old)
            yield str(step), number
        elif action_of(action) == edits.dropping:
            next(old)
        else:
            yield action, None
