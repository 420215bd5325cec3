"""One run of the planner: read, ground, search, and check the plan."""

from collections import deque
from collections.abc import Callable, Generator, Mapping, Set
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from planner.grounding.grounder import MAY_BE_COMPILED_AWAY, Unsolvable, ground
from planner.grounding.propositional.task import PropositionalTask
from planner.heuristics.function import FunctionHeuristic
from planner.model.definitions import Problem
from planner.model.features import Feature, FeatureUse
from planner.model.plan import Plan
from planner.portfolio.options import SearchOptions
from planner.portfolio.plans import ever_better_plans
from planner.run.budget import Budget, LimitReached
from planner.run.diagnostics import Diagnostic, InputError
from planner.run.memory import release_memory
from planner.run.meter import Meter
from planner.run.results import (
    Decomposition,
    PlanResult,
    PlanStatus,
    Progress,
    Spelling,
    ValidationResult,
    plan_text,
)
from planner.search.context import SearchContext
from planner.search.streams import GaveUp, SearchResult
from planner.solving.statistics import StatisticsCollector
from planner.task.constants import CostOverflow
from planner.validation.checker import Checker

Reader = Callable[[Budget], tuple[Problem, tuple[Diagnostic, ...]]]
PlanResults = Generator[PlanResult, None, None]

_SECONDS_BETWEEN_REPORTS = 0.1


class Checked(NamedTuple):
    """A plan as the checker read it, and its verdict."""

    problem: Problem
    plan: Plan
    verdict: ValidationResult


class Run:
    """Reads a problem, searches for plans as the options say, and has each one checked.

    `on_better_plan` gets the first plan, and in an anytime run each better one. `ended_by` is what
    cut the run short, if anything did.
    """

    def __init__(self, options: SearchOptions, meter: Meter) -> None:
        self.has_unit_costs = True
        self.checked: Checked | None = None  # the latest plan
        self.on_better_plan: Callable[[PlanResult], None] | None = None
        self.ended_by: str | None = None
        self._options = options
        self._budget = meter.budget
        self._meter = meter
        self.collector = StatisticsCollector(self._meter)
        self._warnings: tuple[Diagnostic, ...] = ()
        self._has_plan = False
        self._confirmed: tuple[SearchResult, PlanResult] | None = None

    def wind_up(self, reason: LimitReached) -> bool:
        """Asks a run that has found a plan to end with it. Returns False if it has found none."""
        if self._has_plan:
            self._budget.stop = reason
        return self._has_plan

    def solve(self, read: Reader) -> PlanResult:
        return deque(self._results(read), maxlen=1)[0]

    def improving(self, read: Reader) -> PlanResults:
        """Yields the results that have news: a lower cost, a proof, or why the search ends."""
        last = None
        with closing(self._results(read)) as results:
            for result in results:
                if (news := (result.cost, result.optimal, result.message)) != last:
                    last = news
                    yield result

    def watch(self, observer: Callable[[Progress], object]) -> None:
        """Reports progress at the first poll of the budget, and then several times a second."""
        due = 0.0

        def report() -> None:
            nonlocal due
            if self._budget.elapsed() >= due:
                observer(self.collector.progress())
                due = self._budget.elapsed() + _SECONDS_BETWEEN_REPORTS

        self._budget.on_poll = report

    def _results(self, read: Reader) -> PlanResults:
        """Yields the plans of an anytime run, and last the outcome."""
        try:
            with self.collector.timed("parse"):
                problem, self._warnings = read(self._budget)
                checker = Checker(problem)
            uses = checker.features
            self._require(uses, uses.keys() - MAY_BE_COMPILED_AWAY)
            if Feature.HIERARCHY in uses:
                outcome = self._decompose(checker)
            else:
                outcome = yield from self._search(checker)
        except Unsolvable as reason:
            outcome = self._without_plan("unsolvable", str(reason))
        except GaveUp as reason:
            outcome = self._without_plan("gave-up", str(reason))
        except (LimitReached, MemoryError) as stop:
            outcome = self._without_plan(LimitReached.of(stop).status, self._why(stop))
        finally:
            self._budget.on_poll = None
            self.collector.freeze()
        if self.ended_by == "out-of-memory":
            release_memory()
        yield outcome

    def _why(self, stop: LimitReached | MemoryError | CostOverflow) -> str:
        """Notes what has cut the run short, and returns it as a sentence."""
        if isinstance(stop, CostOverflow):
            self.ended_by = "cost overflow"
            return f"The search stopped, since {stop}."
        limit = LimitReached.of(stop)
        self.ended_by = limit.status
        return str(limit)

    def _require(self, uses: Mapping[Feature, FeatureUse], present: Set[Feature]) -> None:
        """Refuses the run if a feature is `present` that one of the chosen options does not
        support.
        """
        for capability in self._options.capabilities:
            capability.require(use for use in uses.values() if use.feature in present)

    def _search(self, checker: Checker) -> Generator[PlanResult, None, PlanResult]:
        """Yields the plans of an anytime run, and returns the last plan of any run."""
        problem = checker.problem
        with self.collector.timed("ground"):
            context = self._ground(problem)
        self._require(checker.features, context.task.features)
        best, message = None, ""
        try:
            with (
                self.collector.timed("search"),
                closing(ever_better_plans(context, self._options)) as better,
            ):
                for found in better:
                    best, self._has_plan = found, True
                    self.collector.best_cost = self.collector.plan_cost(
                        context.cost_of(best.plan or [])
                    )
                    self._meter.trace.line(f"Found a plan of length {len(best.plan or ())}.")
                    if self._options.anytime or self._needs_fallback():
                        result = self._classical_result(checker, context, best)
                        if self.on_better_plan is not None:
                            self.on_better_plan(result)
                        if self._options.anytime:
                            yield result
                        else:
                            self._budget.held_back = self.collector.last_check_seconds
                            self._budget.poll()
        except (LimitReached, MemoryError, CostOverflow) as stop:
            if best is not None:
                message = self._why(stop)
            elif isinstance(stop, CostOverflow):
                message = f"{stop}; use smaller costs or fewer decimal places"
                raise InputError([problem.span.error(message)], "unsupported") from None
            else:
                raise
        assert best is not None
        try:
            return replace(self._classical_result(checker, context, best), message=message)
        except (LimitReached, MemoryError) as stop:
            if self._confirmed is None:
                raise
            fallback = self._classical_result(checker, context, self._confirmed[0])
            return replace(fallback, message=self._why(stop))

    def _needs_fallback(self) -> bool:
        """Returns whether to check the first plan at once, and not wait for a shorter one.

        It can then be saved. Under a time limit, its check shows how much time to keep for the last
        plan's, and if that is too little, the run still has a plan.
        """
        is_wanted = self.on_better_plan is not None or self._budget.seconds is not None
        return is_wanted and self._confirmed is None and "shortening" in self._options.techniques

    def _ground(self, problem: Problem) -> SearchContext:
        propositional, function = PropositionalTask(problem, self._meter), self._options.function
        self._warnings += tuple(propositional.undefined_costs())
        task = ground(propositional, prune=function is None, strips_for=self._options.strips_for)
        self.has_unit_costs = set(task.cost.tolist()) <= {task.cost_scale}
        self.has_unit_costs &= not problem.initial_cost
        context = SearchContext(task, self._meter)
        self.collector.follow(context, task.objective.start)
        if function is not None:
            from planner.inspection.text_states import TextStates

            start = TextStates(problem).initial
            context.own_heuristic = FunctionHeuristic(task, self._meter, function, start)
        return context

    def _classical_result(
        self, checker: Checker, context: SearchContext, found: SearchResult
    ) -> PlanResult:
        """Returns the result for a plan. It checks the plan, unless it has just done so."""
        assert found.plan is not None
        if self._confirmed is None or self._confirmed[0].plan != found.plan:
            plan = [context.task.action_name(action) for action in found.plan]
            result = self._checked(checker, plan, found.times)
            if result.cost != self.collector.plan_cost(context.cost_of(found.plan)):
                raise RuntimeError(f"the checker finds another cost for the plan: {result.cost}")
            self._confirmed = found, result
        result = replace(self._confirmed[1], stats=self.collector.statistics())
        is_cheapest = found.optimal and found.times is None
        bound = result.cost if is_cheapest else self.collector.lower_bound()
        return replace(result, optimal=found.optimal, lower_bound=bound)

    def _decompose(self, checker: Checker) -> PlanResult:
        from planner.htn.problem import HtnProblem
        from planner.htn.spelling import declared_spelling
        from planner.htn.strategy import decompose

        with self.collector.timed("ground"):
            numbered = HtnProblem(checker.problem, self._meter)
        with self.collector.timed("search"):
            plan, tree = decompose(numbered, self._options.seed)
        self._has_plan = True
        return self._checked(checker, plan, None, tree, declared_spelling(checker.problem))

    def _checked(
        self,
        checker: Checker,
        plan: list[str],
        times: list[int] | None,
        tree: Decomposition | None = None,
        spelling: Spelling | None = None,
    ) -> PlanResult:
        """Returns the result for a plan, once the checker has read it back from text and agreed."""
        budget = self._budget.for_checking()
        try:
            with self.collector.checking():
                budget.poll()
                as_read, whole = checker.confirm(plan_text(plan, times, tree, spelling), budget)
                verdict = whole.result
        except LimitReached as limit:
            found = f"A plan of {len(plan):,} steps was found, but its check did not finish."
            raise LimitReached(limit.status, f"{limit} {found}") from None
        self.checked = Checked(checker.problem, as_read, verdict)
        return PlanResult(
            status="solved",
            plan=plan,
            cost=verdict.cost,
            makespan=verdict.makespan,
            times=times,
            decomposition=tree,
            _spelling=spelling,
            diagnostics=self._warnings,
            stats=self.collector.statistics(),
        )

    def _without_plan(self, status: PlanStatus, message: str) -> PlanResult:
        return PlanResult(
            status=status,
            lower_bound=None if status == "unsolvable" else self.collector.lower_bound(),
            message=message,
            diagnostics=self._warnings,
            stats=self.collector.statistics(),
        )
