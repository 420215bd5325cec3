"""Has the checker confirm the plans of a run, and keeps the best."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from planner.model.definitions import Problem
from planner.model.plan import Plan, Step
from planner.model.results import Decomposition, PlanResult, Spelling, plan_text
from planner.search.context import SearchContext
from planner.search.statistics import StatisticsCollector
from planner.search.streams import SearchResult
from planner.support.budget import Budget, LimitReached
from planner.support.numbers import Cost, exact_cost
from planner.validation.checker import Checker
from planner.validation.verdict import Verdict

if TYPE_CHECKING:
    from planner.solvers.time.timetable import Timetable


class Found(NamedTuple):
    """A plan, and the task whose actions it has.

    If that is compiled from the user's, `way_back` gives the real steps. If it `is_partial`, it
    lacks the preferences, so its costs and its proofs are not the real ones.
    """

    context: SearchContext
    result: SearchResult
    way_back: Callable[[Iterable[str]], list[str]] = list
    is_partial: bool = False

    def steps(self) -> list[str]:
        return self.way_back(map(self.context.task.action_name, self.result.plan or ()))

    def metric(self) -> Fraction | None:
        """Returns what the plan is worth by the task's costs, if they say."""
        task = self.context.task
        if task.objective.why_no_costs or self.is_partial:
            return None
        cost = self.context.cost_of(self.result.plan or [])
        return task.objective.metric(Fraction(cost, task.cost_scale))


class Checked(NamedTuple):
    """A plan as the checker read it, and its verdict."""

    problem: Problem
    plan: Plan
    verdict: Verdict


class Confirmed(NamedTuple):
    """A valid plan. `value` is its cost with no rounding."""

    result: PlanResult
    checked: Checked
    value: Fraction


def as_plan(timetable: "Timetable", problem: Problem) -> Plan:
    timed = zip((text[1:-1].split() for text in timetable.actions), *timetable[1:3], strict=True)
    return Plan(
        tuple(Step(words[0], tuple(words[1:]), problem.span, *times) for words, *times in timed)
    )


def _is_printable(timetable: "Timetable") -> bool:
    return all(exact_cost(each) == each for each in (*timetable.times, *timetable.durations))


class Confirmation:
    """Checks each plan at most once. `best` is the latest that is no worse than those before."""

    def __init__(self, checker: Checker, budget: Budget, collector: StatisticsCollector) -> None:
        self.best: Confirmed | None = None
        self._checker = checker
        self._budget = budget
        self._collector = collector
        self._last_plan: list[str] | Timetable | None = None

    def of_search(self, found: Found) -> Confirmed:
        """Checks the plan of a search, and returns the best so far."""
        plan = found.steps()
        if plan != self._last_plan:
            self._offer(self.alone(found, plan))
            self._last_plan = plan
        assert self.best is not None
        return self.best

    def alone(self, found: Found, plan: list[str]) -> Confirmed:
        """Checks the steps of what was found, and their cost. It compares them with no others."""
        confirmed = self._check(plan, found.result.times)
        if found.metric() not in (None, confirmed.value):
            raise RuntimeError(f"the checker finds another cost: {confirmed.result.cost}")
        return confirmed

    def _offer(self, confirmed: Confirmed) -> None:
        metric = self._checker.problem.metric
        sign = -1 if metric and metric.maximises else 1
        if self.best is None or sign * confirmed.value <= sign * self.best.value:
            self.best = confirmed

    def of_timetable(self, timetable: "Timetable") -> Confirmed:
        """Checks a temporal plan, and returns the best so far."""
        if timetable is not self._last_plan:
            times, durations = (list(map(exact_cost, each)) for each in timetable[1:3])
            exact = None if _is_printable(timetable) else as_plan(timetable, self._checker.problem)
            self._offer(self._check(timetable.actions, times, durations=durations, exact=exact))
            self._last_plan = timetable
        assert self.best is not None
        return self.best

    def of_steps(self, plan: list[str]) -> Confirmed:
        """Checks a plan that belongs to no ground task, and returns the best so far."""
        self._offer(self._check(plan, None))
        assert self.best is not None
        return self.best

    def of_hierarchy(self, plan: list[str], tree: Decomposition, spelling: Spelling) -> Confirmed:
        self.best = self._check(plan, None, tree, spelling)
        return self.best

    def _check(
        self,
        plan: list[str],
        times: Sequence[Cost] | None,
        tree: Decomposition | None = None,
        spelling: Spelling | None = None,
        durations: list[Cost] | None = None,
        exact: Plan | None = None,
    ) -> Confirmed:
        """Writes a plan as text for the checker to read back, unless only `exact` can hold it."""
        budget = self._budget.for_checking()
        try:
            with self._collector.checking():
                budget.poll()
                text = plan_text(plan, times, tree, spelling, durations)
                as_read, verdict = self._checker.confirm(exact or text, budget)
        except LimitReached as limit:
            found = f"A plan of {len(plan):,} steps was found, but its check did not finish."
            raise LimitReached(limit.status, f"{limit} {found}") from None
        result = PlanResult(
            status="solved",
            plan=plan,
            cost=verdict.result.cost,
            makespan=verdict.result.makespan,
            times=None if times is None else list(times),
            durations=durations,
            decomposition=tree,
            violated=verdict.result.violated,
            stats=self._collector.statistics(),
            _spelling=spelling,
        )
        checked = Checked(self._checker.problem, as_read, verdict)
        return Confirmed(result, checked, Fraction(verdict.value))
