"""One run of the planner: read, ground, search, and check the plan."""

from collections import deque
from collections.abc import Callable, Generator, Mapping, Set
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from planner.grounding.grounder import MAY_BE_COMPILED_AWAY, Unsolvable, ground
from planner.grounding.propositional.task import PropositionalTask
from planner.model.definitions import Problem
from planner.model.features import CONSTRAINED, STRIPS, Feature, FeatureUse
from planner.model.source import Source
from planner.model.traversal import unconstrained
from planner.portfolio.options import SearchOptions
from planner.portfolio.plans import ever_better_plans
from planner.run.budget import Budget, LimitReached
from planner.run.diagnostics import Diagnostic, InputError
from planner.run.memory import release_memory
from planner.run.meter import Meter
from planner.run.numbers import exact_cost
from planner.run.results import (
    PlanResult,
    PlanStatus,
    Progress,
)
from planner.search.context import SearchContext
from planner.search.streams import GaveUp, SearchResult
from planner.solving.confirmation import Checked, Confirmation, Confirmed, Found
from planner.solving.statistics import StatisticsCollector
from planner.solving.unground import LiftedPlan, Race, lifted_plan
from planner.task.constants import CostOverflow, NumberOverflow
from planner.task.task import Objective
from planner.validation.checker import Checker

if TYPE_CHECKING:
    from planner.temporal.timing import Conventions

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
        self._warnings: tuple[Diagnostic, ...] = ()
        self._has_plan = False
        self._race: Race | None = None  # until there is a first plan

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
                problem, self._warnings = read(self._budget)
                checker = Checker(problem, like=self.like)
            uses = checker.features
            self._require(uses, uses.keys() - MAY_BE_COMPILED_AWAY)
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
            outcome = self._diagnosed(outcome, checker, reason)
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

    def _diagnosed(self, outcome: PlanResult, checker: Checker, reason: Unsolvable) -> PlanResult:
        problem = checker.problem
        if not (self.diagnoses and checker.features.keys() <= CONSTRAINED):
            return outcome
        if problem.is_constrained:
            from planner.solving.constrained import BrokenAtStart, constraints_to_blame

            if isinstance(reason, BrokenAtStart):
                return outcome
            if problem.all_constraints and (message := constraints_to_blame(problem, self._meter)):
                return replace(outcome, message=message)
            problem = unconstrained(problem)
            outcome = replace(outcome, message="No constraint or preference is to blame.")
        from planner.lint.diagnosis import diagnosed

        message, diagnosis = diagnosed(problem, outcome.message, self._meter)
        return replace(outcome, message=message, diagnosis=diagnosis)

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

    def _require(self, uses: Mapping[Feature, FeatureUse], present: Set[Feature]) -> None:
        """Refuses the run if a feature is `present` that one of the chosen options does not
        support.
        """
        for capability in self._options.capabilities:
            capability.require(use for use in uses.values() if use.feature in present)

    def _search_lifted(self, checker: Checker) -> PlanResult:
        self._require(checker.features, checker.features.keys())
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
        listed = PlanList(self._options.many, Confirmation(checker, self._budget, self.collector))
        try:
            with closing(self._plans(checker, None)) as plans:
                for confirmed in filter(None, map(listed.add, plans)):
                    self._has_plan = True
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
        if "lifted" in self._options.techniques and checker.features.keys() <= STRIPS:
            self._race = Race(checker.problem, self._meter)
        try:
            return (yield from self._search_ground(checker, confirmation))
        except LiftedPlan as found:
            steps = found.steps
        finally:
            self._stop_race()
        result = self._announce(self._of_steps(steps, checker, confirmation), False)
        if not self._options.anytime:
            return result
        yield result
        try:
            return (yield from self._search_ground(checker, confirmation))
        except (LimitReached, MemoryError) as stop:
            assert confirmation.best is not None
            return self._result(confirmation.best, False, self._why(stop))

    def _stop_race(self) -> None:
        if self._race is not None:
            self._race.stop()
        self._race = None

    def _search_ground(
        self, checker: Checker, confirmation: Confirmation
    ) -> Generator[PlanResult, None, PlanResult]:
        last, message = None, ""
        try:
            with closing(self._plans(checker, confirmation)) as plans:
                for found in plans:
                    last, self._has_plan = found, True
                    self._stop_race()
                    if self._meter.trace.is_on:
                        self._meter.trace.line(f"Found a plan of length {len(last.steps())}.")
                    if (metric := last.metric()) is not None:
                        self.collector.best_cost = exact_cost(metric)
                    if self._options.anytime:
                        yield self._announce(confirmation.of_search(last), last.result.optimal)
                    elif last.is_partial or last.way_back is not list:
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

    def _plans(
        self, checker: Checker, confirmation: Confirmation | None
    ) -> Generator[Found, None, None]:
        """Yields each plan that is found.

        With preferences, the default search first plans as if there were none, so that its result
        is never worse than that.
        """
        problem = checker.problem
        if not problem.is_constrained:
            yield from self._ever_better(problem, checker.features, confirmation)
            return
        from planner.transforms.constraints import sequential

        if sequential.weighed_preferences(problem):
            if "shortening" in self._options.techniques and self._options.many is None:
                hard = sequential.compiled(problem, self._budget.poll, weighs=False)
                for context, result, *_ in self._plans_for(hard, None):
                    yield Found(context, SearchResult(result.plan), sequential.real_steps, True)
            self._options = self._options._replace(forgoing=sequential.FORGOING)
        with self.collector.timed("ground"):
            problem = sequential.compiled(problem, self._budget.poll, weighs=True)
        with closing(self._ever_better(problem, checker.features, confirmation)) as plans:
            yield from (found._replace(way_back=sequential.real_steps) for found in plans)

    def _ever_better(
        self,
        problem: Problem,
        uses: Mapping[Feature, FeatureUse],
        confirmation: Confirmation | None,
    ) -> Generator[Found, None, None]:
        """Unless the costs are fixed, an anytime run goes on by asking for a better metric."""
        for found in self._plans_for(problem, uses):
            yield found
        if not self._options.anytime or found.result.optimal or found.context.task.has_fixed_costs:
            return
        from planner.transforms.metric_bound import demanding_better

        with suppress(Unsolvable):
            while confirmation is not None and confirmation.best is not None:
                for found in self._plans_for(
                    demanding_better(problem, confirmation.best.value), None
                ):
                    yield found
        yield found._replace(result=found.result._replace(optimal=True))

    def _plans_for(
        self, problem: Problem, uses: Mapping[Feature, FeatureUse] | None, boxed: bool = False
    ) -> Generator[Found, None, None]:
        """Grounds and searches. If an integer overflows, it starts again with exact fractions.

        `uses` are the features of the user's own problem, and None for one that is made from it.
        """
        options = self._options if uses is not None else self._options._replace(anytime=False)
        try:
            with self.collector.timed("ground"):
                grounding = partial(self._ground, problem, boxed)
                context = self._race.grounded(grounding) if self._race else grounding()
            if uses is not None:
                self.collector.follow(context)
                self._require(uses, context.task.features)
            with (
                self.collector.timed("search"),
                closing(ever_better_plans(context, options)) as plans,
            ):
                self._require_costs(problem, context)
                try:
                    yield from (Found(context, result) for result in plans)
                except Unsolvable as proof:
                    is_numeric = uses is not None and context.task.numbers is not None
                    raise self._with_numbers(proof, problem) if is_numeric else proof from None
        except NumberOverflow:
            yield from self._plans_for(problem, uses, boxed=True)

    def _with_numbers(self, proof: Unsolvable, problem: Problem) -> Unsolvable:
        """Adds to a search's proof which numbers are to blame, if that is quickly found."""
        from planner.inspection.blocked import numbers_in_the_way

        with suppress(LimitReached, InputError):
            return Unsolvable(f"{proof} {numbers_in_the_way(problem, self._budget)}".rstrip())
        return proof

    def _ground(self, problem: Problem, boxed: bool) -> SearchContext:
        propositional, options = PropositionalTask(problem, self._meter), self._options
        warnings = propositional.undefined_costs()
        self._warnings += tuple(each for each in warnings if each not in self._warnings)
        lists_all = options.many is not None and not options.many.diverse
        task = ground(
            propositional,
            prune=options.function is None and not lists_all,
            keep_idle=lists_all,
            strips_for=options.strips_for,
            boxed=boxed,
            assume_signs=options.optimal,
        )
        self.has_unit_costs = set(task.cost.tolist()) <= {task.cost_scale}
        self.has_unit_costs &= task.objective == Objective() and task.has_fixed_costs
        context = SearchContext(task, self._meter)
        if options.function is not None:
            from planner.heuristics.function import FunctionHeuristic
            from planner.inspection.text_states import TextStates

            start = TextStates(problem).initial
            context.own_heuristic = FunctionHeuristic(task, self._meter, options.function, start)
        return context

    def _require_costs(self, problem: Problem, context: SearchContext) -> None:
        """Refuses to plan optimally unless the metric is a sum of costs that are never negative."""
        reason, doubt = context.task.objective.why_no_costs, context.task.objective.doubt
        if doubt:
            from planner.portfolio.cost_signs import has_no_negative_cost

            reason = "" if has_no_negative_cost(context) else doubt
        many = self._options.many
        if many is not None and many.within is not None and context.task.objective.maximises:
            message = "`within` is a factor of a least cost, and this metric is to be maximised"
            raise InputError([(problem.metric or problem).span.error(message)], "unsupported")
        if reason and self._options.optimal:
            message = (
                f"no plan can be proved optimal: {reason}; use `anytime` to improve the metric"
            )
            raise InputError([(problem.metric or problem).span.error(message)], "unsupported")

    def _schedule(self, checker: Checker) -> Generator[PlanResult, None, PlanResult]:
        """Does for a temporal problem what `_search` does."""
        from planner.solving.timed import TimedRun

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
        return self._last_result(
            confirmation, partial(confirmation.of_timetable, last), False, message
        )

    def _decompose(self, checker: Checker) -> PlanResult:
        from planner.htn.problem import HtnProblem
        from planner.htn.spelling import declared_spelling
        from planner.htn.strategy import decompose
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
