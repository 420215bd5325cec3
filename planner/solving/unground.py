"""Runs the lifted search beside the grounder and the ground searches, once those take long."""

from collections.abc import Callable, Iterator

from planner.model.definitions import Problem
from planner.search.context import SearchContext
from planner.support.budget import LimitReached
from planner.support.memory import release_memory
from planner.support.meter import Meter

_MOST_TURNS = 12  # at once


class LiftedPlan(Exception):
    """The lifted search has found these `steps`, so the rest of the run has stopped."""

    def __init__(self, steps: list[str]) -> None:
        super().__init__(steps)
        self.steps = steps


def lifted_plan(problem: Problem, meter: Meter) -> list[str]:
    """Runs the lifted search alone. It may raise Unsolvable."""
    from planner.solvers.lifted.strategy import lifted_plans

    return next(plan for plan in lifted_plans(problem, meter) if plan is not None)


class Race:
    """Gives the lifted search turns from inside the run's meter, until `stop` is called.

    It joins in once the run has done `work_before_lifted`, and raises LiftedPlan if it wins. The
    longer the grounding, the greater its share. Once the task is ground, it gets no more than its
    first slice. Its work goes on a meter of its own, so the ground searches do just what they would
    without it.
    """

    def __init__(self, problem: Problem, meter: Meter) -> None:
        self._problem, self._meter = problem, meter
        self._own = Meter(meter.budget, None, meter.tuning)
        self._plans: Iterator[list[str] | None] | None = None
        self._is_grounding = True
        self._due = meter.work + meter.tuning.work_before_lifted
        meter.on_work = self._take_turn

    def stop(self) -> None:
        self._meter.on_work = self._plans = None

    def grounded(self, ground: Callable[[], SearchContext]) -> SearchContext:
        """Returns what the grounder does. If that runs out of memory, it goes on without it."""
        try:
            return ground()
        except (LimitReached, MemoryError) as stop:
            limit = LimitReached.of(stop)
            if limit.status != "out-of-memory":
                raise
            reason = str(limit)
        finally:
            self._is_grounding = False
            self._due += self._meter.tuning.more_before_lifted
            if self._plans is not None:
                self.stop()
        del limit  # its traceback holds all that was grounded
        self.stop()
        release_memory()
        try:
            raise LiftedPlan(lifted_plan(self._problem, self._meter))
        except LimitReached as later:
            if later.status != "out-of-memory":
                reason = f"{later} The search was lifted, since grounding had failed: {reason}"
            raise LimitReached(later.status, reason) from None

    def _take_turn(self) -> None:
        meter, own = self._meter, self._own
        if meter.work < self._due:
            return
        if self._plans is None:
            from planner.solvers.lifted.strategy import lifted_plans

            self._plans = lifted_plans(self._problem, own)
        tuning = meter.tuning
        turns = max(1, meter.work // tuning.grounding_per_lifted_turn)
        self._due = meter.work + tuning.ground_turn
        until = own.work + min(turns, _MOST_TURNS) * tuning.lifted_turn
        for plan in self._plans:
            if plan is not None:
                meter.expanded += own.expanded
                meter.evaluated += own.evaluated
                meter.generated += own.generated
                raise LiftedPlan(plan)
            if not self._is_grounding:
                self.stop()
            if own.work >= until or not self._is_grounding:
                return
