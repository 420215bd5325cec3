"""Searches a ground task for a first plan and then better ones, on one core or on several."""

from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import closing
from functools import partial

from planner.grounding.task.constants import DEAD_END, MAX_COST, CostOverflow
from planner.improvement.sequences import (
    Incumbent,
    annealed,
    cheaper_by_other_searches,
    improved,
    shortened,
)
from planner.search.context import SearchContext
from planner.search.grounded import Exhausted, with_sound_claims
from planner.search.portfolio.pruning import pruned_if_worthwhile, searching
from planner.search.portfolio.satisficing import split
from planner.search.streams import SearchResult, Stream
from planner.solvers.ground.registry import SEARCHES
from planner.solvers.request import Request
from planner.support.diagnostics import OptionError
from planner.support.posix import IS_POSIX

SearchResults = Generator[SearchResult | None, None, None]


def ever_better_plans(
    context: SearchContext, options: Request, forgoing: Collection[str] = ()
) -> SearchResults:
    """Yields ever better plans, or if many are wanted, each of those. It yields None in between.

    The last may repeat the one before, now known to be optimal. `forgoing` are the names of the
    actions that give up a preference.
    """
    if options.many is not None:
        yield from _many_plans(context, options)
        return
    jobs = options.jobs if IS_POSIX else 1
    best = yield from _first_plan(context, options, jobs)
    yield best
    if options.parallel and not best.optimal:
        from planner.search.sat.makespan import proved_least

        yield from proved_least(context, best)
    improvers: list[Callable[[SearchContext, list[int]], Stream]] = []
    if options.improves:
        improvers += [cheaper_by_other_searches, shortened, partial(annealed, seed=options.seed)]
    if options.improves and forgoing and context.task.has_fixed_costs:
        from planner.improvement.preferences import weighed

        improvers.append(partial(weighed, forgoing=forgoing, seed=options.seed))
    for improve in improvers:
        context.meter.budget.poll()  # the check of the first plan may have left no time
        for result in improve(context, best.plan) if best.plan else ():
            best = result or best
            yield result
    if options.anytime and not best.optimal and context.task.has_fixed_costs:
        assert best.plan is not None
        yield from _better_plans(context, best.plan, options.seed, jobs)


def _many_plans(context: SearchContext, options: Request) -> SearchResults:
    from planner.search.portfolio.many import cheapest_plans, diverse_plans

    assert options.many is not None
    if options.many.diverse:
        *_, best = filter(None, ever_better_plans(context, options._replace(many=None)))
        yield from diverse_plans(context, options.many, best.plan or [], options.seed)
        return
    stream = partial(cheapest_plans, context, options.many, options.heuristic)
    has_plan = False
    for result in _together([stream], context):
        if result is not None and result.plan is None:
            if has_plan:
                return
            raise Exhausted(result.reason)
        has_plan |= result is not None
        yield result


def _first_plan(
    context: SearchContext, options: Request, jobs: int
) -> Generator[None, None, SearchResult]:
    if options.optimal and not options.proves_optimal(context.task):
        raise OptionError(f"{options.search} cannot prove a plan optimal when costs differ")
    given = None if context.task.objective.why_no_costs else options.given
    if given is not None and (plan := context.plan_of(given.steps)) is not None:
        return SearchResult(plan)
    per_job = [options]
    if options.techniques:
        h = context.hff.evaluate(context.initial_state())
        context.initial_h = h if h == DEAD_END else h * context.task.cost_scale
        jobs = jobs if SEARCHES[options.search].seeded else 1
        shares = split(options.techniques, options.seed, jobs)
        per_job = [options._replace(seed=seed, techniques=tuple(mine)) for seed, mine in shares]
    elif options.optimal and options.search == "auto" and jobs > 1:
        from planner.search.portfolio.optimal import heuristics_for

        jobs = min(jobs, len(heuristics_for(context.task)))
        per_job = [options._replace(job=(job, jobs)) for job in range(jobs)]
    start = SEARCHES[options.search].start
    assert start is not None
    with closing(_together([partial(start, context, each) for each in per_job], context)) as found:
        while (first := next(found)) is None:
            yield None
    if first.plan is None:
        raise Exhausted(first.reason)
    return first


def _better_plans(context: SearchContext, plan: list[int], seed: int, jobs: int) -> SearchResults:
    """Runs the anytime search on all the jobs, and yields each cheaper plan.

    Only this process lowers `bound`, so when a job proves the bound optimal, this process has a
    plan of that cost.
    """
    import mmap

    if context.cost_of(plan) > MAX_COST:
        raise CostOverflow("the plan's cost is past 2^60")
    bound = memoryview(mmap.mmap(-1, 8)).cast("q")  # this memory stays shared across a fork
    bound[0] = context.cost_of(plan)

    pruned = pruned_if_worthwhile(context)

    def part(job: int) -> Stream:
        start = pruned.pruned_plan(plan) if pruned else plan

        def improve(own: SearchContext) -> Stream:
            return improved(Incumbent(own, start, lambda: bound[0]), seed, job)

        return searching(pruned, context, improve) if pruned else improve(context)

    with closing(_together([partial(part, job) for job in range(jobs)], context)) as found:
        for result in filter(None, found):
            if result.plan is not None and context.cost_of(result.plan) < bound[0]:
                plan = result.plan
                bound[0] = context.cost_of(plan)
                yield SearchResult(plan)
            if result.plan is None or result.optimal:
                yield SearchResult(plan, optimal=True)
                return


def _together(streams: Sequence[Callable[[], Stream]], context: SearchContext) -> SearchResults:
    def sound(stream: Callable[[], Stream]) -> Stream:
        return with_sound_claims(stream(), context)

    if len(streams) == 1:
        yield from sound(streams[0])
    else:
        from planner.support.posix.forks import in_processes

        yield from in_processes([partial(sound, each) for each in streams], context.meter)
