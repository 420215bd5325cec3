"""Engines for unified-planning. `register` and the engines' names are public."""

import warnings
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from unified_planning.engines import (
    AnytimeGuarantee,
    Engine,
    FailedValidationReason,
    LogLevel,
    LogMessage,
    OptimalityGuarantee,
    PlanGenerationResult,
    ValidationResult,
    ValidationResultStatus,
)
from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.engines.mixins import (
    AnytimePlannerMixin,
    OneshotPlannerMixin,
    PlanValidatorMixin,
)
from unified_planning.environment import Environment, get_environment
from unified_planning.exceptions import UPUnsupportedProblemTypeError
from unified_planning.model import ProblemKind
from unified_planning.plans import ActionInstance, PlanKind, SequentialPlan, TimeTriggeredPlan

import planner
from planner.api import new_run
from planner.integrations.conversion import Conversion
from planner.model.definitions import Problem
from planner.model.source import Source
from planner.model.time import SEPARATION
from planner.run.budget import Budget
from planner.run.numbers import simplest
from planner.run.results import total_seconds
from planner.solving.run import Run
from planner.temporal.timing import Conventions
from planner.validation.checker import Checker

_FEATURES = """ACTION_BASED FLAT_TYPING HIERARCHICAL_TYPING
    NEGATIVE_CONDITIONS DISJUNCTIVE_CONDITIONS EQUALITIES EXISTENTIAL_CONDITIONS
    UNIVERSAL_CONDITIONS CONDITIONAL_EFFECTS FORALL_EFFECTS
    STATIC_FLUENTS_IN_BOOLEAN_ASSIGNMENTS FLUENTS_IN_BOOLEAN_ASSIGNMENTS
    PLAN_LENGTH ACTIONS_COST STATIC_FLUENTS_IN_ACTIONS_COST INT_NUMBERS_IN_ACTIONS_COST
    REAL_NUMBERS_IN_ACTIONS_COST UNDEFINED_INITIAL_NUMERIC
    SIMPLE_NUMERIC_PLANNING GENERAL_NUMERIC_PLANNING INT_FLUENTS REAL_FLUENTS BOUNDED_TYPES
    INCREASE_EFFECTS DECREASE_EFFECTS STATIC_FLUENTS_IN_NUMERIC_ASSIGNMENTS
    FLUENTS_IN_NUMERIC_ASSIGNMENTS FLUENTS_IN_ACTIONS_COST FINAL_VALUE
    TRAJECTORY_CONSTRAINTS STATE_INVARIANTS OVERSUBSCRIPTION INT_NUMBERS_IN_OVERSUBSCRIPTION
    REAL_NUMBERS_IN_OVERSUBSCRIPTION"""
_TIME_FEATURES = """CONTINUOUS_TIME TIMED_EFFECTS DURATION_INEQUALITIES SELF_OVERLAPPING MAKESPAN
    STATIC_FLUENTS_IN_DURATIONS FLUENTS_IN_DURATIONS INT_TYPE_DURATIONS REAL_TYPE_DURATIONS"""
_FAILURES = {
    "unsolvable": Status.UNSOLVABLE_PROVEN,
    "gave-up": Status.UNSOLVABLE_INCOMPLETELY,
    "interrupted": Status.UNSOLVABLE_INCOMPLETELY,
    "timeout": Status.TIMEOUT,
    "out-of-memory": Status.MEMOUT,
}


def register(environment: Environment | None = None) -> None:
    """Adds the engines `planner`, `planner-opt`, `planner-anytime` and `planner-validator`."""
    factory = get_environment(environment).factory
    for engine in (Oneshot, Optimal, Anytime, Validator):
        if engine.NAME not in factory.engines:
            factory.add_engine(engine.NAME, __name__, engine.__name__)


class _Engine(Engine):
    """What the engines share. `options` are those of `planner.solve`."""

    NAME = ""

    def __init__(self, **options: Any) -> None:
        Engine.__init__(self)
        self.optimality_metric_required = False
        self._options = options

    @property
    def name(self) -> str:
        return self.NAME

    @staticmethod
    def supported_kind() -> ProblemKind:
        return ProblemKind(_FEATURES.split() + _TIME_FEATURES.split(), version=2)

    @staticmethod
    def supports(problem_kind: ProblemKind) -> bool:
        return bool(problem_kind <= _Engine.supported_kind())

    def _results(
        self, problem: Any, timeout: float | None, ignored: dict[str, Any], stream: bool
    ) -> Iterator[PlanGenerationResult]:
        for name in [name for name, value in ignored.items() if value is not None]:
            warnings.warn(f"{self.name} ignores the argument `{name}`", stacklevel=2)
        options = dict(self._options)
        if timeout is not None:
            options["time_limit"] = max(timeout, 1e-9)
        conversion = Conversion(problem)

        def read(budget: Budget) -> tuple[Problem, tuple[()]]:
            return conversion.problem(budget), ()

        run = new_run({"anytime": True, **options} if stream else options)
        run.conventions = Conventions(
            Fraction(getattr(problem, "epsilon", None) or SEPARATION),
            printed=False,
            allows_self_overlap=getattr(problem, "self_overlapping", False),
            allows_double_effects=False,
        )
        try:
            for result in run.improving(read) if stream else [run.solve(read)]:
                yield self._translated(result, run, problem, conversion)
        except planner.InputError as error:
            log = [LogMessage(LogLevel.ERROR, error.diagnostics[0].message)]
            yield PlanGenerationResult(Status.UNSUPPORTED_PROBLEM, None, self.name, None, log)

    def _translated(
        self, result: planner.PlanResult, run: Run, problem: Any, conversion: Conversion
    ) -> PlanGenerationResult:
        stats = result.stats
        metrics = {
            "engine_internal_time": str(total_seconds(stats)),
            "expanded": str(stats.expanded),
        }
        log = [LogMessage(LogLevel.INFO, result.message)] if result.message else None
        if result.plan is None:
            return PlanGenerationResult(_FAILURES[result.status], None, self.name, metrics, log)
        metrics["cost"] = str(result.cost)
        actions = [
            ActionInstance(
                conversion.actions.named[name], [conversion.objects.named[o] for o in objects]
            )
            for name, *objects in (step[1:-1].split() for step in result.plan)
        ]
        is_optimal = result.optimal and bool(problem.quality_metrics)
        status = Status.SOLVED_OPTIMALLY if is_optimal else Status.SOLVED_SATISFICING
        plan = SequentialPlan(actions, problem.environment)
        if result.durations is not None and run.checked is not None:
            steps, durative = run.checked.plan.steps, run.checked.problem.domain.durative_actions
            timed = [
                (
                    Fraction(step.time or 0),
                    action,
                    Fraction(step.duration or 0) if step.action in durative else None,
                )
                for step, action in zip(steps, actions, strict=True)
            ]
            plan = TimeTriggeredPlan(timed, problem.environment)
        return PlanGenerationResult(status, plan, self.name, metrics, log)


class Oneshot(_Engine, OneshotPlannerMixin):
    NAME = "planner"

    @staticmethod
    def satisfies(optimality_guarantee: OptimalityGuarantee) -> bool:
        return bool(optimality_guarantee == OptimalityGuarantee.SATISFICING)

    def _solve_with_params(
        self, problem: Any, timeout: float | None = None, **others: Any
    ) -> PlanGenerationResult:
        return next(self._results(problem, timeout, others, stream=False))

    def _solve(
        self, problem: Any, heuristic: Any = None, timeout: Any = None, output_stream: Any = None
    ) -> PlanGenerationResult:
        others = {"heuristic": heuristic, "output_stream": output_stream}
        return self._solve_with_params(problem, timeout, **others)


class Optimal(Oneshot):
    NAME = "planner-opt"

    def __init__(self, **options: Any) -> None:
        super().__init__(**options | {"optimal": True})

    @staticmethod
    def supported_kind() -> ProblemKind:
        return ProblemKind(_FEATURES.split(), version=2)

    @staticmethod
    def supports(problem_kind: ProblemKind) -> bool:
        return bool(problem_kind <= Optimal.supported_kind())

    @staticmethod
    def satisfies(optimality_guarantee: OptimalityGuarantee) -> bool:
        return True


class Anytime(_Engine, AnytimePlannerMixin):
    NAME = "planner-anytime"

    @staticmethod
    def ensures(anytime_guarantee: AnytimeGuarantee) -> bool:
        return bool(anytime_guarantee == AnytimeGuarantee.INCREASING_QUALITY)

    def _get_solutions_with_params(
        self, problem: Any, timeout: float | None = None, **others: Any
    ) -> Iterator[PlanGenerationResult]:
        """Yields each better plan as an intermediate result, and last the outcome."""
        shown = None
        for result in self._results(problem, timeout, others, stream=True):
            if result.plan is not None and result.metrics["cost"] != shown:
                shown = result.metrics["cost"]
                yield PlanGenerationResult(Status.INTERMEDIATE, result.plan, self.name)
        yield result

    def _get_solutions(
        self, problem: Any, timeout: float | None = None, output_stream: Any = None
    ) -> Iterator[PlanGenerationResult]:
        return self._get_solutions_with_params(problem, timeout, output_stream=output_stream)


class Validator(_Engine, PlanValidatorMixin):
    NAME = "planner-validator"

    @staticmethod
    def supports_plan(plan_kind: PlanKind) -> bool:
        return bool(plan_kind in (PlanKind.SEQUENTIAL_PLAN, PlanKind.TIME_TRIGGERED_PLAN))

    def _validate(self, problem: Any, plan: Any) -> ValidationResult:
        conversion = Conversion(problem)
        try:
            checker = Checker(conversion.problem(Budget()), Fraction(0))
        except planner.InputError as error:
            raise UPUnsupportedProblemTypeError(error.diagnostics[0].message) from None
        if plan.kind == PlanKind.TIME_TRIGGERED_PLAN:
            timed = sorted(plan.timed_actions, key=lambda each: each[0])
            actions, steps = [action for _, action, _ in timed], conversion.timed_plan(timed)
        else:
            actions, text = plan.actions, "\n".join(map(conversion.step_text, plan.actions))
            steps = checker.read(Source("<plan>", text))
        examined = checker.examine(steps, Budget())
        verdict, exact = examined.result, examined.value
        log = [LogMessage(LogLevel.INFO, verdict.message)]
        if verdict.cost is not None:
            value = simplest(
                conversion.tabled_cost(actions) if checker.problem.minimises_cost else exact
            )
            values = dict.fromkeys(problem.quality_metrics, value) or None
            return ValidationResult(ValidationResultStatus.VALID, self.name, log, values)
        reason, action = FailedValidationReason.UNSATISFIED_GOALS, None
        if verdict.failed_step is not None:
            reason = FailedValidationReason.INAPPLICABLE_ACTION
            action = actions[verdict.failed_step - 1]
        return ValidationResult(
            ValidationResultStatus.INVALID, self.name, log, None, reason, action
        )
