"""One run of the planner: read, ground, search, and check the plan."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from planner.grounding.grounder import Unsolvable, ground
from planner.grounding.relaxation import Relaxation
from planner.heuristics.function import FunctionHeuristic
from planner.model.definitions import Problem
from planner.model.plan import Plan
from planner.run.budget import Budget, LimitReached
from planner.run.diagnostics import Diagnostic, InputError
from planner.run.meter import Meter
from planner.run.results import (
    Cost,
    Phase,
    PlanResult,
    PlanStatus,
    Progress,
    Statistics,
    ValidationResult,
    exact_cost,
    plan_text,
)
from planner.run.trace import Trace
from planner.search.findings import findings
from planner.search.registry import Method
from planner.search.toolkit import Toolkit
from planner.search.turns import Finding, GaveUp
from planner.task.constants import DEAD_END
from planner.validation.checker import Checker

Reader = Callable[[Budget], tuple[Problem, tuple[Diagnostic, ...]]]
Results = Generator[PlanResult, None, None]

_SECONDS_BETWEEN_REPORTS = 0.1


class Checked(NamedTuple):
    """A plan as the checker read it, and its verdict."""

    problem: Problem
    plan: Plan
    verdict: ValidationResult


class Run:
    """Holds the state of a run, so that its statistics can be read at any moment."""

    def __init__(self, method: Method, budget: Budget, trace: Trace | None = None) -> None:
        self._phase: Phase = "parse"
        self.has_unit_costs = True
        self.checked: Checked | None = None  # the latest plan
        self.on_better_plan: Callable[[PlanResult], None] | None = None
        self._method = method
        self._budget = budget
        self._meter = Meter(budget, trace)
        self._warnings: tuple[Diagnostic, ...] = ()
        self._seconds = {"parse": 0.0, "ground": 0.0, "search": 0.0}
        self._phase_started: float | None = None
        self._initial_cost = Fraction(0)
        self._tools: Toolkit | None = None
        self._best: Finding | None = None
        self._atoms = 0

    def solve(self, read: Reader) -> PlanResult:
        return deque(self._results(read), maxlen=1)[0]

    def improving(self, read: Reader) -> Results:
        """The results that say something new: a lower cost, a proof, or that there is no plan."""
        last = None
        with closing(self._results(read)) as results:
            for result in results:
                if last is None or (result.cost, result.optimal) != (last.cost, last.optimal):
                    yield (last := result)

    def watch(self, observer: Callable[[Progress], object]) -> None:
        """Report at the first poll of the budget, and then several times a second."""
        due = 0.0

        def report() -> None:
            nonlocal due
            if (now := self._budget.elapsed()) >= due:
                best = self._cost_of(self._best) if self._best else None
                observer(Progress(self._phase, now, self.statistics(), self.lower_bound(), best))
                due = self._budget.elapsed() + _SECONDS_BETWEEN_REPORTS

        self._budget.on_poll = report

    def _results(self, read: Reader) -> Results:
        """The plans of an anytime run, and last the outcome."""
        try:
            with self._timed("parse"):
                problem, self._warnings = read(self._budget)
            yield from [self._decompose(problem)] if problem.network else self._search(problem)
        except Unsolvable as reason:
            yield self._without_plan("unsolvable", str(reason))
        except GaveUp as reason:
            yield self._without_plan("gave-up", str(reason))
        except (LimitReached, MemoryError) as stop:
            limit = LimitReached.of(stop)
            yield self._without_plan(limit.status, str(limit))

    def statistics(self) -> Statistics:
        seconds = dict(self._seconds)
        if self._phase_started is not None:
            seconds[self._phase] += self._budget.elapsed() - self._phase_started
        task = self._tools.task if self._tools else None
        return Statistics(
            atoms=self._atoms,
            actions=task.actions if task else 0,
            initial_h=self._initial_h(),
            expanded=self._meter.expanded,
            evaluated=self._meter.evaluated,
            generated=self._meter.generated,
            parse_seconds=seconds["parse"],
            ground_seconds=seconds["ground"],
            search_seconds=seconds["search"],
        )

    def lower_bound(self) -> Cost | None:
        """The cost that no plan is below, as far as the search has proved."""
        if self._tools is None or self._meter.lower_bound < 0:
            return None
        proved = Fraction(self._meter.lower_bound, self._tools.task.cost_scale)
        return exact_cost(self._initial_cost + proved)

    def _cost_of(self, finding: Finding) -> Cost:
        assert self._tools is not None and finding.plan is not None
        cost = Fraction(self._tools.cost_of(finding.plan), self._tools.task.cost_scale)
        return exact_cost(self._initial_cost + cost)

    def _initial_h(self) -> Cost | None:
        if self._tools is None or (h := self._tools.initial_h) is None or h == DEAD_END:
            return None
        return exact_cost(Fraction(h, self._tools.task.cost_scale))

    def _search(self, problem: Problem) -> Results:
        with self._timed("ground"):
            self._tools = self._ground(problem)
        checker, message = Checker(problem), ""
        try:
            with self._timed("search"), closing(findings(self._tools, self._method)) as better:
                for finding in better:
                    self._best = finding
                    self._meter.trace.line(f"Found a plan of length {len(finding.plan or ())}.")
                    if self._method.anytime:
                        result = self._checked(checker, finding)
                        if self.on_better_plan is not None:
                            self.on_better_plan(result)
                        yield result
        except (LimitReached, MemoryError, OverflowError) as stop:
            if self._best is not None:
                message = str(stop)
            elif isinstance(stop, OverflowError):
                message = f"{stop}; use smaller costs or fewer decimal places"
                raise InputError([problem.place.error(message)], "unsupported") from None
            else:
                raise
        assert self._best is not None
        yield replace(self._checked(checker, self._best), message=message)

    def _decompose(self, problem: Problem) -> PlanResult:
        from planner.htn.library import Library
        from planner.htn.strategy import decompose

        self._method.check_fits_hierarchy()
        with self._timed("ground"):
            library = Library(problem, self._meter)
        with self._timed("search"):
            plan, decomposition = decompose(library, self._method.seed)
        verdict = self._check(Checker(problem), plan_text(plan, None, decomposition), self._budget)
        return PlanResult(
            status="solved",
            plan=plan,
            cost=verdict.cost,
            makespan=verdict.makespan,
            decomposition=decomposition,
            diagnostics=self._warnings,
            stats=self.statistics(),
        )

    def _ground(self, problem: Problem) -> Toolkit:
        relaxation, function = Relaxation(problem, self._meter), self._method.function
        self._warnings += tuple(relaxation.undefined_costs())
        task = ground(relaxation, prune=function is None, strips_for=self._method.strips_user)
        self._atoms, self._initial_cost = sum(task.is_atom.tolist()), problem.initial_cost
        self.has_unit_costs = set(task.cost.tolist()) <= {task.cost_scale}
        self.has_unit_costs &= not problem.initial_cost
        tools = Toolkit(task, self._meter)
        if function is not None:
            from planner.inspection.text_states import TextStates

            start = TextStates(problem).initial
            tools.own_heuristic = FunctionHeuristic(task, self._meter, function, start)
        return tools

    def _checked(self, checker: Checker, finding: Finding) -> PlanResult:
        """The result for a plan, once the checker has read it back from text and agreed.

        No limit applies here, since a run that has reached one still gives the plan that it has.
        """
        assert self._tools is not None and finding.plan is not None
        task = self._tools.task
        plan = [task.action_name(action) for action in finding.plan]
        verdict = self._check(checker, plan_text(plan, finding.times, None), Budget())
        if verdict.cost != self._cost_of(finding):
            raise RuntimeError(f"the checker finds another cost for the plan: {verdict.cost}")
        is_cheapest = finding.optimal and finding.times is None
        return PlanResult(
            status="solved",
            plan=plan,
            cost=verdict.cost,
            optimal=finding.optimal,
            lower_bound=verdict.cost if is_cheapest else self.lower_bound(),
            makespan=verdict.makespan,
            times=finding.times,
            diagnostics=self._warnings,
            stats=self.statistics(),
        )

    def _check(self, checker: Checker, text: str, budget: Budget) -> ValidationResult:
        plan, verdict = checker.confirm(text, budget)
        self.checked = Checked(checker.problem, plan, verdict)
        return verdict

    def _without_plan(self, status: PlanStatus, message: str) -> PlanResult:
        return PlanResult(
            status=status,
            lower_bound=None if status == "unsolvable" else self.lower_bound(),
            message=message,
            diagnostics=self._warnings,
            stats=self.statistics(),
        )

    @contextmanager
    def _timed(self, phase: Phase) -> Iterator[None]:
        started = self._budget.elapsed()
        self._phase, self._phase_started = phase, started
        try:
            yield
        finally:
            self._seconds[phase] += self._budget.elapsed() - started
            self._phase_started = None
