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
from unified_planning.exceptions import UPException, UPUnsupportedProblemTypeError
from unified_planning.io import PDDLWriter
from unified_planning.model import ProblemKind
from unified_planning.plans import ActionInstance, PlanKind, SequentialPlan

import planner

_FEATURES = """ACTION_BASED FLAT_TYPING HIERARCHICAL_TYPING
    NEGATIVE_CONDITIONS DISJUNCTIVE_CONDITIONS EQUALITIES EXISTENTIAL_CONDITIONS
    UNIVERSAL_CONDITIONS CONDITIONAL_EFFECTS FORALL_EFFECTS
    STATIC_FLUENTS_IN_BOOLEAN_ASSIGNMENTS FLUENTS_IN_BOOLEAN_ASSIGNMENTS
    PLAN_LENGTH ACTIONS_COST STATIC_FLUENTS_IN_ACTIONS_COST INT_NUMBERS_IN_ACTIONS_COST
    UNDEFINED_INITIAL_NUMERIC"""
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


def _loaded(problem: Any) -> tuple[planner.LoadedTask, PDDLWriter]:
    writer = PDDLWriter(problem, rewrite_bool_assignments=True)
    try:
        return planner.load(writer.get_domain(), writer.get_problem()), writer
    except (UPException, planner.InputError) as error:
        message = f"the problem does not come through as classical PDDL: {error!s}"
        raise UPUnsupportedProblemTypeError(message) from error


class _Engine(Engine):
    """Problems pass through PDDL text. `options` are those of `planner.solve`."""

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
        return ProblemKind(_FEATURES.split(), version=2)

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
        try:
            task, writer = _loaded(problem)
            for result in task.plans(**options) if stream else [task.solve(**options)]:
                yield self._translated(result, problem, writer)
        except (UPUnsupportedProblemTypeError, planner.InputError) as error:
            log = [LogMessage(LogLevel.ERROR, str(error))]
            yield PlanGenerationResult(Status.UNSUPPORTED_PROBLEM, None, self.name, None, log)

    def _translated(
        self, result: planner.PlanResult, problem: Any, writer: PDDLWriter
    ) -> PlanGenerationResult:
        stats = result.stats
        seconds = stats.parse_seconds + stats.ground_seconds + stats.search_seconds
        metrics = {"engine_internal_time": str(seconds), "expanded": str(stats.expanded)}
        log = [LogMessage(LogLevel.INFO, result.message)] if result.message else None
        if result.plan is None:
            return PlanGenerationResult(_FAILURES[result.status], None, self.name, metrics, log)
        metrics["cost"] = str(result.cost)
        steps = [list(map(writer.get_item_named, step[1:-1].split())) for step in result.plan]
        actions = [ActionInstance(action, objects) for action, *objects in steps]
        is_optimal = result.optimal and bool(problem.quality_metrics)
        status = Status.SOLVED_OPTIMALLY if is_optimal else Status.SOLVED_SATISFICING
        plan = SequentialPlan(actions, problem.environment)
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
        return bool(plan_kind == PlanKind.SEQUENTIAL_PLAN)

    def _validate(self, problem: Any, plan: Any) -> ValidationResult:
        task, writer = _loaded(problem)
        verdict = task.validate(writer.get_plan(plan))
        log = [LogMessage(LogLevel.INFO, verdict.message)]
        if verdict.cost is not None:
            value = verdict.cost if isinstance(verdict.cost, int) else Fraction(verdict.cost)
            values = dict.fromkeys(problem.quality_metrics, value) or None
            return ValidationResult(ValidationResultStatus.VALID, self.name, log, values)
        reason, action = FailedValidationReason.UNSATISFIED_GOALS, None
        if verdict.failed_step is not None:
            reason = FailedValidationReason.INAPPLICABLE_ACTION
            action = plan.actions[verdict.failed_step - 1]
        return ValidationResult(
            ValidationResultStatus.INVALID, self.name, log, None, reason, action
        )
