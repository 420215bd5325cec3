"""Planning as a part of something else, where a fixed amount of work must do."""

from planner.model.definitions import Problem
from planner.model.results import PlanResult
from planner.solvers.selection import choose
from planner.solving.run import Run
from planner.support.budget import Budget, LimitReached
from planner.support.work_limit import limited_meter


def solve_within(problem: Problem, work: int, budget: Budget) -> PlanResult:
    """Looks for any plan. The status is "timeout" if the work runs out, so the outcome repeats.

    A limit of the budget is raised.
    """
    options = choose()
    techniques = tuple(each for each in options.techniques if each not in ("shortening", "lifted"))
    run = Run(options._replace(techniques=techniques), limited_meter(work, budget))
    run.diagnoses = False
    result = run.solve(lambda _: (problem, ()))
    if result.status == "interrupted":
        raise LimitReached("interrupted", result.message)
    budget.poll()
    return result
