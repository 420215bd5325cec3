"""Has the checker confirm the plans of a run, and keeps the best."""

from fractions import Fraction
from typing import NamedTuple

from planner.model.definitions import Problem
from planner.model.plan import Plan
from planner.run.budget import Budget, LimitReached
from planner.run.results import Decomposition, PlanResult, Spelling, ValidationResult, plan_text
from planner.search.context import SearchContext
from planner.search.streams import SearchResult
from planner.solving.statistics import StatisticsCollector
from planner.validation.checker import Checker


class Found(NamedTuple):
    """A plan, and the task whose actions it has."""

    context: SearchContext
    result: SearchResult

    def metric(self) -> Fraction | None:
        """Returns what the plan is worth by the task's costs, if they say."""
        task = self.context.task
        if task.objective.why_no_costs:
            return None
        cost = self.context.cost_of(self.result.plan or [])
        return task.objective.metric(Fraction(cost, task.cost_scale))


class Checked(NamedTuple):
    """A plan as the checker read it, and its verdict."""

    problem: Problem
    plan: Plan
    verdict: ValidationResult


class Confirmed(NamedTuple):
    """A valid plan. `value` is its cost with no rounding."""

    result: PlanResult
    checked: Checked
    value: Fraction


class Confirmation:
    """Checks each plan at most once. `best` is the latest that is no worse than those before."""

    def __init__(self, checker: Checker, budget: Budget, collector: StatisticsCollector) -> None:
        self.best: Confirmed | None = None
        self._checker = checker
        self._budget = budget
        self._collector = collector
        self._last_plan: list[str] | None = None

    def of_search(self, found: Found) -> Confirmed:
        """Checks the plan of a search, and returns the best so far."""
        plan = list(map(found.context.task.action_name, found.result.plan or ()))
        if plan != self._last_plan:
            confirmed, expected = self._check(plan, found.result.times), found.metric()
            if expected not in (None, confirmed.value):
                raise RuntimeError(f"the checker finds another cost: {confirmed.result.cost}")
            sign = -1 if found.context.task.objective.maximises else 1
            if self.best is None or sign * confirmed.value <= sign * self.best.value:
                self.best = confirmed
            self._last_plan = plan
        assert self.best is not None
        return self.best

    def of_hierarchy(self, plan: list[str], tree: Decomposition, spelling: Spelling) -> Confirmed:
        self.best = self._check(plan, None, tree, spelling)
        return self.best

    def _check(
        self,
        plan: list[str],
        times: list[int] | None,
        tree: Decomposition | None = None,
        spelling: Spelling | None = None,
    ) -> Confirmed:
        """Writes a plan as text, for the checker to read back."""
        budget = self._budget.for_checking()
        try:
            with self._collector.checking():
                budget.poll()
                text = plan_text(plan, times, tree, spelling)
                as_read, verdict = self._checker.confirm(text, budget)
        except LimitReached as limit:
            found = f"A plan of {len(plan):,} steps was found, but its check did not finish."
            raise LimitReached(limit.status, f"{limit} {found}") from None
        result = PlanResult(
            status="solved",
            plan=plan,
            cost=verdict.result.cost,
            makespan=verdict.result.makespan,
            times=times,
            decomposition=tree,
            stats=self._collector.statistics(),
            _spelling=spelling,
        )
        checked = Checked(self._checker.problem, as_read, verdict.result)
        return Confirmed(result, checked, Fraction(verdict.value))
