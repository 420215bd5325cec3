"""A whole search: a first plan, then better ones, on one core or on several."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial

from planner.grounding.grounder import Unsolvable
from planner.grounding.task.constants import DEAD_END, MAX_COST, CostOverflow
from planner.improvement.sequences import Incumbent, cheaper_by_other_searches, improved, shortened
from planner.search.context import SearchContext
from planner.search.portfolio.pruning import pruned_if_worthwhile, searching
from planner.search.portfolio.satisficing import split
from planner.search.streams import GaveUp, SearchResult, Stream
from planner.solvers.ground.registry import SEARCHES
from planner.solvers.request import SearchOptions
from planner.support.diagnostics import OptionError
from planner.support.posix import IS_POSIX

SearchResults = Generator[SearchResult, None, None]


def ever_better_plans(context: SearchContext, options: SearchOptions) -> SearchResults:
    """Yields ever better plans, or if many are wanted, each of those.

    The last may repeat the one before, now known to be optimal.
    """
    if options.many is not None:
        yield from _many_plans(context, options)
        return
    jobs = options.jobs if IS_POSIX else 1
    best = _first_plan(context, options, jobs)
    yield best
    for improve in (
        (cheaper_by_other_searches, shortened) if "shortening" in options.techniques else ()
    ):
        for result in improve(context, best.plan) if best.plan else ():
            if result is not None:
                yield (best := result)
    if options.forgoing and "shortening" in options.techniques and context.task.has_fixed_costs:
        from planner.improvement.preferences import weighed

        assert best.plan is not None
        for result in weighed(context, best.plan, options.forgoing, options.seed):
            if result is not None:
                yield (best := result)
    if options.anytime and not best.optimal and context.task.has_fixed_costs:
        assert best.plan is not None
        yield from _better_plans(context, best.plan, options.seed, jobs)


def _many_plans(context: SearchContext, options: SearchOptions) -> SearchResults:
    from planner.search.portfolio.many import cheapest_plans, diverse_plans

    assert options.many is not None
    if options.many.diverse:
        *_, best = ever_better_plans(context, options._replace(many=None))
        yield from diverse_plans(context, options.many, best.plan or [], options.seed)
        return
    stream = partial(cheapest_plans, context, options.many, options.heuristic)
    for number, result in enumerate(_together([stream], context)):
        if result.plan is None:
            _require_trust(context)
            if not number:
                raise Unsolvable(result.reason)
            return
        yield result


def _require_trust(context: SearchContext) -> None:
    if context.own_heuristic and context.own_heuristic.has_pruned:
        raise GaveUp("No plan is left once the states that the heuristic rules out are dropped.")


def _first_plan(context: SearchContext, options: SearchOptions, jobs: int) -> SearchResult:
    if options.optimal and not options.proves_optimal(context.task):
        raise OptionError(f"{options.search} cannot prove a plan optimal when costs differ")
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
        first = next(found)
    if first.plan is None:
        _require_trust(context)
        raise Unsolvable(first.reason)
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
        for result in found:
            if result.plan is not None and context.cost_of(result.plan) < bound[0]:
                plan = result.plan
                bound[0] = context.cost_of(plan)
                yield SearchResult(plan)
            if result.plan is None or result.optimal:
                yield SearchResult(plan, optimal=True)
                return


def _together(streams: Sequence[Callable[[], Stream]], context: SearchContext) -> SearchResults:
    if context.task.numbers is not None:
        streams = [partial(_with_sound_claims, stream, context) for stream in streams]
    if len(streams) == 1:
        yield from (result for result in streams[0]() if result is not None)
    else:
        from planner.support.posix.forks import in_processes

        yield from in_processes(streams, context.meter)


def _with_sound_claims(stream: Callable[[], Stream], context: SearchContext) -> Stream:
    """Takes back any proof, if an action has been left out because a number grew too long."""
    for result in stream():
        if result is None or not context.task.numbers.exact.has_dropped:
            yield result
        elif result.plan is None:
            raise GaveUp("No plan is left that keeps every number within 3,000 digits.")
        else:
            yield result._replace(optimal=False)
