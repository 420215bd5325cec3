"""Finds steps for the rest of a task, close to those that were planned."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from planner.grounding.propositional.task import PropositionalTask
from planner.model.definitions import Problem
from planner.model.plan import Plan, Step
from planner.model.results import LateSchedule, PlanResult, PlanStatus, Repair
from planner.model.source import Source
from planner.model.traversal import unconstrained
from planner.solvers.request import Mending
from planner.solvers.selection import choose
from planner.solving.repair import mended, repair
from planner.solving.run import Run
from planner.support.budget import LimitReached
from planner.support.meter import Meter
from planner.transforms.time.sequential import SequentialProblem
from planner.transforms.underway import resumed
from planner.validation.checker import Checker


class Proposal(NamedTuple):
    """The new steps, or why there are none, and which goals stand in the way."""

    status: PlanStatus
    message: str
    steps: tuple[Step, ...] | None
    lost: list[str]
    late: LateSchedule | None = None


def proposal(problem: Problem, old: list[Step], stability: float | None, meter: Meter) -> Proposal:
    checker, late = Checker(problem), None
    found: PlanResult | Repair
    if problem.is_temporal:
        found = mended(checker, old, Mending(stability, minds_metric=True), meter)
        late = found.late
    else:
        found = repair(checker, Plan(tuple(old)), meter)
    if found.plan is not None and stability is not None:
        found = _or_a_new_plan(found, checker, old, stability, meter)
    if found.plan is not None:
        return Proposal(
            "solved", found.message, checker.read(Source("<plan>", found.text)).steps, []
        )
    lost = late.goals if late else []
    with suppress(LimitReached):
        lost = lost or _out_of_reach(problem, meter)
    return Proposal(found.status, found.message, None, lost, late)


def _or_a_new_plan(
    repaired: PlanResult | Repair, checker: Checker, old: list[Step], stability: float, meter: Meter
) -> PlanResult | Repair:
    """Plans afresh, and returns that plan if it is worth its further changes."""
    fresh = Run(choose(), meter).solve(lambda _: (checker, ()))
    metric, known = checker.problem.metric, Counter(map(str, old))

    def price(found: PlanResult | Repair) -> Fraction:
        value = Fraction(found.cost or 0) * (-1 if metric and metric.maximises else 1)
        return value + Fraction(stability) * (Counter(found.plan) - known).total()

    return fresh if fresh.plan is not None and price(fresh) < price(repaired) else repaired


def _out_of_reach(problem: Problem, meter: Meter) -> list[str]:
    """Returns the parts of the goal that cannot be reached, even if nothing is ever deleted."""
    plain = unconstrained(problem)
    if problem.is_temporal:
        plain = replace(SequentialProblem(resumed(plain).problem, "all").problem, goal=problem.goal)
    task = PropositionalTask(plain, meter)
    return [task.show(part, {}) for part, _ in task.goals() if not task.can_hold(part, {})]
