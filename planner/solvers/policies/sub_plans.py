"""Asks the default search for one classical plan."""

from collections.abc import Generator

from planner.grounding.task.task import Task
from planner.search.context import SearchContext
from planner.search.engines.shortening import ActionElimination
from planner.search.portfolio.satisficing import TECHNIQUES, portfolio
from planner.support.meter import Meter


def sub_plan(task: Task, meter: Meter) -> Generator[None, None, list[int] | None]:
    """Returns a plan without needless actions, or None if there is none. It is not traced."""
    own = Meter(meter.budget, None, meter.tuning)
    searches = portfolio(context := SearchContext(task, own), 0, TECHNIQUES)
    try:
        while (found := next(searches)) is None:
            yield None
    finally:
        meter.count_states_of(own)
    if found.plan is None:
        return None
    elimination = ActionElimination(context, found.plan)
    elimination.advance(meter.tuning.most_shortening_work)
    return elimination.plan
