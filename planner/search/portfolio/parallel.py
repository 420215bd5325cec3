"""Finds a parallel plan by SAT, in turns with a search that can prove that there is no plan."""

from planner.grounding.task.strips import StripsTask
from planner.search.context import SearchContext
from planner.search.portfolio.satisficing import portfolio
from planner.search.sat.makespan import least_makespan
from planner.search.streams import Stream
from planner.support.meter import Meter
from planner.support.scheduler import Participant, in_turns


def parallel(context: SearchContext, strips: StripsTask) -> Stream:
    """Finds a plan of least makespan. The solver alone would never stop if there were none."""
    solver = Participant(least_makespan(context, strips), context.meter.tuning.sat_share)
    return in_turns([solver, Participant(_refutation(context))], context.meter)


def _refutation(context: SearchContext) -> Stream:
    """Yields the proof that there is no plan, or ends as soon as it finds a plan."""
    meter = context.meter
    silent = Meter(meter.budget, None, meter.tuning)  # it has no part in the trace or the counts
    for result in portfolio(SearchContext(context.task, silent), 0, ("lazy", "bfws", "h2")):
        if result is not None and result.plan is not None:
            return
        meter.spend(meter.tuning.slice_work)
        yield result
