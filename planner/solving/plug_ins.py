"""Gives a task to the heuristic or the search of another package."""

from collections.abc import Callable

from planner.model.solutions import GaveUp, Sequential
from planner.model.source import Source
from planner.solvers.job import Found, Job, Plans
from planner.solvers.request import Request
from planner.support.budget import Budget
from planner.support.meter import Meter
from planner.validation.checker import Checker


def with_plug_in(
    request: Request, checker: Checker, offer: Callable[[Checker, Meter], object], budget: Budget
) -> Request:
    """Returns the request with its plug-in as a function for this task."""
    plug_in = request.plug_in
    assert plug_in is not None
    if plug_in.kind == "heuristic":
        return request._replace(function=plug_in.heuristic_for(offer(checker, Meter(budget))))

    def search(meter: Meter) -> list[str]:
        steps = plug_in.call(plug_in.function, offer(checker, meter))
        if steps is None:
            raise GaveUp(f"The search {plug_in.name} found no plan.")
        plan = checker.read(Source("<plan>", plug_in.call("\n".join, steps)))
        if (verdict := checker.examine(plan, budget).result).status != "valid":
            raise plug_in.failure(f"its plan is invalid. {verdict.message.rstrip('.')}")
        return [str(step) for step in plan.steps]

    return request._replace(own_search=search)


def plugged_plans(job: Job) -> Plans:
    """The solver that runs another package's search."""
    assert job.request.own_search is not None
    solution = Sequential(job.request.own_search(job.meter))
    yield Found(lambda: solution, has_unit_costs=not job.problem.minimises_cost)
