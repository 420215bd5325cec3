"""Planning as a part of something else, where a fixed amount of work must do."""

from planner.model.definitions import Problem
from planner.portfolio.selection import choose
from planner.run.budget import Budget, LimitReached
from planner.run.meter import Meter
from planner.run.results import PlanResult
from planner.solving.run import Run


class _WorkLimit(Budget):
    """Ends a run once its `meter` has counted so much work, or when the outer budget ends."""

    def __init__(self, outer: Budget, work: int) -> None:
        super().__init__(None, outer.memory)
        self.meter = Meter(self)
        self._outer, self._work = outer, work

    def poll(self) -> None:
        self._outer.poll()
        if self.meter.work > self._work:
            raise LimitReached("timeout", "The work ran out.")


def solve_within(problem: Problem, work: int, budget: Budget) -> PlanResult:
    """Looks for any plan. The status is "timeout" if the work runs out, so the outcome repeats.

    A limit of the budget is raised.
    """
    options = choose()
    techniques = tuple(each for each in options.techniques if each not in ("shortening", "lifted"))
    run = Run(options._replace(techniques=techniques), _WorkLimit(budget, work).meter)
    result = run.solve(lambda _: (problem, ()))
    if result.status == "interrupted":
        raise LimitReached("interrupted", result.message)
    budget.poll()
    return result
