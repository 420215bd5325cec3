"""Starts a run from the user's own plan, so that the result is never worse than that."""

from contextlib import suppress
from fractions import Fraction

from planner.model.solutions import NoPlan, Schedule, Sequential, Solution
from planner.solvers.job import Found, Job, Plans
from planner.solvers.request import GivenPlan
from planner.solving.race import plans_for
from planner.support.budget import Budget
from planner.support.diagnostics import InputError
from planner.validation.checker import Checker


def given_solution(given: GivenPlan, checker: Checker, budget: Budget) -> Solution:
    """Reads and checks a plan. Raises InputError if it is invalid."""
    plan = given() if callable(given) else checker.read_input(given)
    if (fault := checker.examine(plan, budget).fault) is not None:
        number = fault.number or len(plan.steps)
        span = plan.steps[number - 1].span if 0 < number <= len(plan.steps) else None
        message = (
            f"the plan to start from is invalid; `validate --repair` may mend it\n{fault.message}"
        )
        raise InputError([(span or checker.problem.span).error(message)])
    if not checker.problem.is_temporal:
        return Sequential(list(map(str, plan.steps)))
    steps = sorted(plan.steps, key=lambda step: step.time or 0)
    times = [Fraction(step.time or 0) for step in steps]
    return Schedule(list(map(str, steps)), times, [Fraction(s.duration or 0) for s in steps])


def plans_from_given(job: Job) -> Plans:
    """Yields the given plan, and then those of the solvers, which begin with it if they can."""
    given = job.request.given
    assert given is not None
    yield Found(lambda: given, may_be_worse=True)
    with suppress(NoPlan):
        yield from (found and found._replace(may_be_worse=True) for found in plans_for(job))
