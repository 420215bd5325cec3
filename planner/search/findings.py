"""A whole search: a first plan, then better ones, on one core or on several."""

import mmap
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial

from planner.grounding.grounder import Unsolvable
from planner.posix import IS_POSIX
from planner.search.improvement import Incumbent, improved, second_opinion, shortened
from planner.search.method import Method
from planner.search.portfolio import split
from planner.search.pruning import pruned_by_h2
from planner.search.toolkit import Toolkit
from planner.search.turns import Finding, GaveUp, Stream
from planner.task.constants import DEAD_END, MAX_COST, CostOverflow

Findings = Generator[Finding, None, None]


def findings(tools: Toolkit, method: Method) -> Findings:
    """Ever better plans. The last may repeat the one before, now known to be optimal."""
    jobs = method.jobs if IS_POSIX else 1
    best = _first_plan(tools, method, jobs)
    yield best
    for improve in (second_opinion, shortened) if "shortening" in method.techniques else ():
        for finding in improve(tools, best.plan) if best.plan else ():
            if finding is not None:
                yield (best := finding)
    if method.anytime and not best.optimal:
        assert best.plan is not None
        yield from _better_plans(tools, best.plan, method.seed, jobs)


def _first_plan(tools: Toolkit, method: Method, jobs: int) -> Finding:
    methods = [method]
    if method.techniques:
        h = tools.hff.evaluate(tools.initial_state())
        tools.initial_h = h if h == DEAD_END else h * tools.task.cost_scale
        shares = split(method.techniques, method.seed, jobs)
        methods = [method._replace(seed=seed, techniques=tuple(mine)) for seed, mine in shares]
    with closing(_together([partial(each.start, tools) for each in methods], tools)) as found:
        first = next(found)
    if first.plan is None and tools.own_heuristic and tools.own_heuristic.has_pruned:
        raise GaveUp("No plan is left once the states that the heuristic rules out are dropped.")
    if first.plan is None:
        raise Unsolvable(first.reason)
    return first


def _better_plans(tools: Toolkit, plan: list[int], seed: int, jobs: int) -> Findings:
    """Only this process lowers `bound`, so it has the plan that any proof speaks of."""
    if tools.cost_of(plan) > MAX_COST:
        raise CostOverflow("The plan's cost is past 2^60, and cannot be improved on.")
    bound = memoryview(mmap.mmap(-1, 8)).cast("q")  # this memory stays shared across a fork
    bound[0] = tools.cost_of(plan)

    pruned = pruned_by_h2(tools)

    def part(job: int) -> Stream:
        mine, start = (pruned.tools, pruned.renumbered(plan)) if pruned else (tools, plan)
        stream = improved(Incumbent(mine, start, lambda: bound[0]), seed, job)
        return pruned.translated(stream) if pruned else stream

    with closing(_together([partial(part, job) for job in range(jobs)], tools)) as found:
        for finding in found:
            if finding.plan is not None and tools.cost_of(finding.plan) < bound[0]:
                plan = finding.plan
                bound[0] = tools.cost_of(plan)
                yield Finding(plan)
            if finding.plan is None or finding.optimal:
                yield Finding(plan, optimal=True)
                return


def _together(streams: Sequence[Callable[[], Stream]], tools: Toolkit) -> Findings:
    if len(streams) == 1:
        yield from (finding for finding in streams[0]() if finding is not None)
    else:
        from planner.posix.forks import in_processes

        yield from in_processes(streams, tools.meter)
