"""One run of the planner: read, ground, search, and check the plan."""

from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from planner.grounding.grounder import MAY_BE_COMPILED_AWAY, Unsolvable
from planner.grounding.task.constants import CostOverflow
from planner.model.definitions import Problem
from planner.model.features import STRIPS, Feature
from planner.model.results import (
    PlanResult,
    PlanStatus,
    Progress,
)
from planner.model.source import Source
from planner.search.statistics import StatisticsCollector
from planner.search.streams import GaveUp
from planner.solvers.request import SearchOptions
from planner.solving.confirmation import Checked, Confirmation, Confirmed, Found
from planner.solving.ground_search import GroundSearch
from planner.solving.unground import LiftedPlan, Race, lifted_plan
from planner.support.budget import Budget, LimitReached
from planner.support.diagnostics import Diagnostic, InputError
from planner.support.memory import release_memory
from planner.support.meter import Meter
from planner.support.numbers import exact_cost
from planner.validation.checker import Checker

if TYPE_CHECKING:
    from planner.solvers.time.timing import Conventions

Reader = Callable[[Budget], tuple[Problem, tuple[Diagnostic, ...]]]
PlanResults = Generator[PlanResult, None, None]

_SECONDS_BETWEEN_REPORTS = 0.1


def _as_reported(stop: BaseException, problem: Problem) -> BaseException:
    """Returns what to raise for a run that was stopped before it had a plan."""
    if not isinstance(stop, CostOverflow):
        return stop
    message = f"{stop}; use smaller costs or fewer decimal places"
    return InputError([problem.span.error(message)], "unsupported")


class Run:
    """Reads a problem, searches for plans as the options say, and has each one checked.

    `on_better_plan` gets the first plan, and in an anytime run each better one. `ended_by` is what
    cut the run short, if anything did.
    """

    diagnoses = True  # whether to look for the cause, if there is no plan

    def __init__(self, options: SearchOptions, meter: Meter) -> None:
        self.has_unit_costs = True
        self.checked: Checked | None = None  # the plan of the latest result
        self.on_better_plan: Callable[[PlanResult], None] | None = None
        self.ended_by: str | None = None
        self.conventions: Conventions | None = None  # of a temporal plan, if not the usual ones
        self.like: Checker | None = None  # one that may have worked out the actions already
        self.offer: Callable[[Checker, Meter], object] | None = None  # the task, for a plug-in
        self._options = options
        self._budget = meter.budget
        self._meter = meter
        self.collector = StatisticsCollector(self._meter)
        self._warnings: list[Diagnostic] = []
        self._has_plan = False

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
                if self._options.many is not None:
                    yield from self._as_listed(result)
                    continue
                if (news := (result.cost, result.optimal, result.message)) != last:
                    last = news
                    yield result

    def _as_listed(self, result: PlanResult) -> PlanResults:
        """Yields each of many plans once, and the limit, if one has cut the list short."""
        if result.plans is None:
            yield result
        elif not result.complete:
            status = "gave-up" if self.ended_by == "cost overflow" else self.ended_by
            yield self._without_plan(cast(PlanStatus, status), result.message)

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
                problem, warnings = read(self._budget)
                self._warnings += warnings
                checker = Checker(problem, like=self.like)
            uses = checker.features
            self._options.require(uses, uses.keys() - MAY_BE_COMPILED_AWAY)
            if problem.all_constraints:
                from planner.solving.constrained import require_sound_start

                require_sound_start(checker, self._budget)
            if (plug_in := self._options.plug_in) is not None and plug_in.kind == "heuristic":
                assert self.offer is not None
                function = plug_in.heuristic_for(self.offer(checker, Meter(self._budget)))
                self._options = self._options._replace(function=function)
            if plug_in is not None and plug_in.kind == "search":
                outcome = self._search_plugged(checker)
            elif self._options.many is not None:
                outcome = yield from self._list_plans(checker)
            elif Feature.HIERARCHY in uses:
                outcome = self._decompose(checker)
            elif Feature.TIME in uses:
                outcome = yield from self._schedule(checker)
            elif self._options.search == "lifted":
                outcome = self._search_lifted(checker)
            else:
                outcome = yield from self._search(checker)
        except Unsolvable as reason:
            outcome = self._without_plan("unsolvable", str(reason))
            if self.diagnoses and Feature.HIERARCHY not in checker.features:
                from planner.solving.no_plan import with_cause

                outcome = with_cause(outcome, checker.problem, reason, self._meter)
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

    def _why(self, stop: LimitReached | MemoryError | CostOverflow | GaveUp) -> str:
        """Notes what has cut the run short, and returns it as a sentence."""
        if isinstance(stop, CostOverflow):
            self.ended_by = "cost overflow"
            return f"The search stopped, since {stop}."
        if isinstance(stop, GaveUp):
            self.ended_by = "gave-up"
            return str(stop)
        limit = LimitReached.of(stop)
        self.ended_by = limit.status
        return str(limit)

    def _search_lifted(self, checker: Checker) -> PlanResult:
        self._options.require(checker.features, checker.features.keys())
        with self.collector.timed("search"):
            steps = lifted_plan(checker.problem, self._meter)
        confirmation = Confirmation(checker, self._budget, self.collector)
        return self._result(self._of_steps(steps, checker, confirmation))

    def _search_plugged(self, checker: Checker) -> PlanResult:
        plug_in, offer = self._options.plug_in, self.offer
        assert plug_in is not None and offer is not None
        with self.collector.timed("search"):
            steps = plug_in.call(plug_in.function, offer(checker, self._meter))
            if steps is None:
                raise GaveUp(f"The search {plug_in.name} found no plan.")
            plan = checker.read(Source("<plan>", plug_in.call("\n".join, steps)))
        if (verdict := checker.examine(plan, self._budget).result).status != "valid":
            raise plug_in.failure(f"its plan is invalid. {verdict.message.rstrip('.')}")
        steps = [str(step) for step in plan.steps]
        confirmation = Confirmation(checker, self._budget, self.collector)
        return self._result(self._of_steps(steps, checker, confirmation))

    def _list_plans(self, checker: Checker) -> Generator[PlanResult, None, PlanResult]:
        """Yields each of many plans, and returns the first, with the list of all."""
        from planner.solving.plan_list import PlanList

        assert self._options.many is not None
        search = GroundSearch(self._options, self._meter, self.collector, self._warnings)
        listed = PlanList(self._options.many, Confirmation(checker, self._budget, self.collector))
        try:
            with closing(search.plans(checker, None)) as plans:
                for confirmed in filter(None, map(listed.add, plans)):
                    self._has_plan, self.has_unit_costs = True, search.has_unit_costs
                    self._meter.trace.line(f"Found plan {len(listed.plans)}.")
                    yield self._result(confirmed, listed.is_optimal(confirmed))
                    if listed.is_full and not self._options.many.diverse:
                        break
            message = listed.shortfall()
        except (LimitReached, MemoryError, CostOverflow, GaveUp) as stop:
            if listed.first is None:
                raise _as_reported(stop, checker.problem) from None
            message = self._why(stop)
        assert listed.first is not None
        result = self._result(listed.first, listed.is_optimal(listed.first), message)
        return replace(result, plans=listed.plans, complete=self.ended_by is None)

    def _of_steps(
        self, steps: list[str], checker: Checker, confirmation: Confirmation
    ) -> Confirmed:
        self._has_plan, self.has_unit_costs = True, not checker.problem.minimises_cost
        self._meter.trace.line(f"Found a plan of length {len(steps)}.")
        return confirmation.of_steps(steps)

    def _search(self, checker: Checker) -> Generator[PlanResult, None, PlanResult]:
        """Yields the plans of an anytime run, and returns the last plan of any run.

        If the lifted search wins, only an anytime run goes on, and grounds the task afresh.
        """
        confirmation = Confirmation(checker, self._budget, self.collector)
        search = GroundSearch(self._options, self._meter, self.collector, self._warnings)
        if "lifted" in self._options.techniques and checker.features.keys() <= STRIPS:
            search.race = Race(checker.problem, self._meter)
        try:
            return (yield from self._search_ground(search, checker, confirmation))
        except LiftedPlan as found:
            steps = found.steps
        finally:
            search.stop_race()
        result = self._announce(self._of_steps(steps, checker, confirmation), False)
        if not self._options.anytime:
            return result
        yield result
        try:
            return (yield from self._search_ground(search, checker, confirmation))
        except (LimitReached, MemoryError) as stop:
            assert confirmation.best is not None
            return self._result(confirmation.best, False, self._why(stop))

    def _search_ground(
        self, search: GroundSearch, checker: Checker, confirmation: Confirmation
    ) -> Generator[PlanResult, None, PlanResult]:
        """Has the plans checked. With constraints or preferences, each is checked at once."""
        last, message = None, ""
        try:
            with closing(search.plans(checker, confirmation)) as plans:
                for found in plans:
                    last, self._has_plan, self.has_unit_costs = found, True, search.has_unit_costs
                    search.stop_race()
                    if self._meter.trace.is_on:
                        self._meter.trace.line(f"Found a plan of length {len(last.steps())}.")
                    if (metric := last.metric()) is not None:
                        self.collector.best_cost = exact_cost(metric)
                    if self._options.anytime:
                        yield self._announce(confirmation.of_search(last), last.result.optimal)
                    elif checker.problem.is_constrained:
                        self._announce(confirmation.of_search(last), False)
                    elif confirmation.best is None and self._needs_fallback(last):
                        self._announce(confirmation.of_search(last), last.result.optimal)
                        self._budget.held_back = self.collector.last_check_seconds
                        self._budget.poll()
        except (LimitReached, MemoryError, CostOverflow, GaveUp) as stop:
            if last is None:
                raise _as_reported(stop, checker.problem) from None
            message = self._why(stop)
        assert last is not None
        check = partial(confirmation.of_search, last)
        return self._last_result(confirmation, check, last.result.optimal, message)

    def _last_result(
        self,
        confirmation: Confirmation,
        check: Callable[[], Confirmed],
        optimal: bool,
        message: str,
    ) -> PlanResult:
        """Checks the last plan. If there is no time for that, it returns an earlier one."""
        try:
            return self._result(check(), optimal, message)
        except (LimitReached, MemoryError) as stop:
            if confirmation.best is None:
                raise
            return self._result(confirmation.best, False, self._why(stop))

    def _needs_fallback(self, first: Found) -> bool:
        """Returns whether to check the first plan at once, and not wait for a shorter one.

        It can then be saved. Under a time limit, its check shows how much time to keep for the last
        plan's, and if that is too little, the run still has a plan. And where the costs say nothing
        of the metric, a shorter plan may be worse.
        """
        is_wanted = self.on_better_plan is not None or self._budget.seconds is not None
        is_wanted |= bool(first.context.task.objective.why_no_costs)
        return is_wanted and "shortening" in self._options.techniques

    def _schedule(self, checker: Checker) -> Generator[PlanResult, None, PlanResult]:
        """Does for a temporal problem what `_search` does."""
        from planner.solving.timed import USES_TOLERANCE, TimedRun

        confirmation = Confirmation(checker, self._budget, self.collector)
        timed = TimedRun(checker, self._meter, self.collector, self.conventions)
        last, message, self.has_unit_costs = None, "", False
        try:
            with closing(timed.timetables(self._options)) as plans:
                for found in plans:
                    last, self._has_plan = found, True
                    self._meter.trace.line(f"Found a plan of length {len(last.actions)}.")
                    if self._options.anytime:
                        yield self._announce(confirmation.of_timetable(last), False)
                    elif confirmation.best is None or checker.problem.is_constrained:
                        self._announce(confirmation.of_timetable(last), False)
                        self._budget.held_back = self.collector.last_check_seconds
        except (LimitReached, MemoryError, GaveUp) as stop:
            if confirmation.best is None:
                raise
            message = self._why(stop)
        assert last is not None
        message = f"{message} {USES_TOLERANCE * last.uses_tolerance}".strip()
        return self._last_result(
            confirmation, partial(confirmation.of_timetable, last), False, message
        )

    def _decompose(self, checker: Checker) -> PlanResult:
        from planner.solvers.hierarchy.problem import HtnProblem
        from planner.solvers.hierarchy.spelling import declared_spelling
        from planner.solvers.hierarchy.strategy import decompose
        from planner.solving.translated import translated_plan

        with self.collector.timed("ground"):
            numbered = HtnProblem(checker.problem, self._meter)
        with self.collector.timed("search"):
            plan, tree = decompose(numbered, self._options.seed, translated_plan)
        self._has_plan = True
        confirmation = Confirmation(checker, self._budget, self.collector)
        return self._result(
            confirmation.of_hierarchy(plan, tree, declared_spelling(checker.problem))
        )

    def _announce(self, confirmed: Confirmed, optimal: bool) -> PlanResult:
        result = self._result(confirmed, optimal)
        if self.on_better_plan is not None:
            self.on_better_plan(result)
        return result

    def _result(self, confirmed: Confirmed, optimal: bool = False, message: str = "") -> PlanResult:
        result, self.checked, _ = confirmed
        self.collector.best_cost = result.cost
        metric = self.checked.problem.metric
        is_cheapest = optimal and result.times is None and not (metric and metric.maximises)
        return replace(
            result,
            optimal=optimal,
            lower_bound=result.cost if is_cheapest else self.collector.lower_bound(),
            message=message,
            diagnostics=tuple(self._warnings),
            stats=self.collector.statistics(),
        )

    def _without_plan(self, status: PlanStatus, message: str) -> PlanResult:
        return PlanResult(
            status=status,
            lower_bound=None if status == "unsolvable" else self.collector.lower_bound(),
            message=message,
            diagnostics=tuple(self._warnings),
            stats=self.collector.statistics(),
        )
