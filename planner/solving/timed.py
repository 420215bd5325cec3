"""The search of a run for a temporal problem, on one core or on several."""

import re
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, closing
from functools import partial
from itertools import compress

from planner.grounding.grounder import Unsolvable
from planner.model.definitions import Problem
from planner.search.context import SearchContext
from planner.search.portfolio.satisficing import split
from planner.search.statistics import StatisticsCollector
from planner.search.streams import GaveUp
from planner.solvers.request import SearchOptions
from planner.solvers.time.explanation import missed_deadline
from planner.solvers.time.first_plan import StagedSearch
from planner.solvers.time.strategy import TemporalPlanner
from planner.solvers.time.timetable import Timetable
from planner.solvers.time.timing import Conventions
from planner.solving.confirmation import as_plan
from planner.support.budget import LimitReached
from planner.support.meter import Meter
from planner.support.numbers import approximate
from planner.support.posix import IS_POSIX
from planner.transforms.constraints import HELPER
from planner.validation.checker import Checker

# A reason that speaks of what compiling the constraints has added means nothing to the user.
_INTERNAL = re.compile(rf"[(` ]{HELPER}\w|\w{HELPER}\d|\(or\)")

USES_TOLERANCE = (
    "No plan with exact durations was found. In this one, some are off by up to 0.001, which"
    " `validate` allows."
)


def _real(table: Timetable) -> Timetable:
    """Returns a plan without the helper steps of constraints."""
    real = [not action.startswith(f"({HELPER}") for action in table.actions]
    return table._replace(
        actions=list(compress(table.actions, real)),
        times=list(compress(table.times, real)),
        durations=list(compress(table.durations, real)),
    )


class TimedRun:
    """Runs the temporal planner, and is its link to the checker and the statistics."""

    def __init__(
        self,
        checker: Checker,
        meter: Meter,
        collector: StatisticsCollector,
        conventions: Conventions | None,
    ) -> None:
        self._checker, self._meter, self._collector = checker, meter, collector
        self._conventions = conventions or Conventions()

    def grounding(self) -> AbstractContextManager[None]:
        return self._collector.timed("ground")

    def follow(self, context: SearchContext) -> None:
        self._collector.follow(context)

    def value_of(self, plan: Timetable) -> float | None:
        problem = self._checker.problem
        with self._collector.checking():
            verdict = self._checker.examine(as_plan(_real(plan), problem), self._meter.budget)
        sign = -1 if problem.metric and problem.metric.maximises else 1
        return None if verdict.fault else sign * approximate(verdict.value)

    def timetables(self, options: SearchOptions) -> Generator[Timetable, None, None]:
        """Yields ever better plans."""
        problem = self._checker.problem
        if not problem.is_constrained:
            yield from self._timetables(problem, options)
            return
        from planner.solving.constrained import listed
        from planner.transforms.constraints.timed import compiled_with_time

        with self.grounding():
            gap, poll = self._conventions.gap, self._meter.budget.poll
            compiled = compiled_with_time(problem, gap, poll)
        try:
            yield from map(_real, self._timetables(compiled, options))
        except (Unsolvable, GaveUp) as reason:
            constraints = listed([(each, {}) for each in problem.all_constraints])
            cause = "" if _INTERNAL.search(str(reason)) else f"\n{reason}"
            raise GaveUp(f"No plan was found that keeps:{constraints}{cause}") from None

    def _timetables(
        self, problem: Problem, options: SearchOptions
    ) -> Generator[Timetable, None, None]:
        with self._collector.timed("search"):
            if options.jobs == 1 or not IS_POSIX:
                yield from filter(None, self._job(problem, options))
            else:
                yield from self._in_processes(problem, options)

    def _job(self, problem: Problem, options: SearchOptions) -> Iterator[Timetable | None]:
        has_plan = False
        stages = StagedSearch(problem, options, self._meter, self._conventions, self)
        try:
            for found in TemporalPlanner(stages, options, self._meter, self).timetables():
                has_plan |= found is not None
                yield found
        except LimitReached as limit:
            if has_plan or stages.miss is None:
                raise
            if _INTERNAL.search(miss := missed_deadline(stages.miss)):
                miss = "The best schedule found is too late for a constraint."
            raise LimitReached(limit.status, f"{limit} {miss}") from None

    def _in_processes(self, problem: Problem, options: SearchOptions) -> Iterator[Timetable]:
        """Gives each job its own seed and searches. The first to finish ends them all."""
        from planner.support.posix.forks import in_processes

        def job(number: int, techniques: list[str]) -> Iterator[Timetable | str | None]:
            yield from self._job(
                problem, options._replace(seed=options.seed + number, techniques=tuple(techniques))
            )
            yield "finished"

        shares = split(options.techniques, options.seed, options.jobs)
        jobs = [partial(job, number, techniques) for number, (_, techniques) in enumerate(shares)]
        best = None
        with closing(in_processes(jobs, self._meter)) as found:
            for each in found:
                if isinstance(each, str):
                    return
                if best is None or each.rank < best:
                    best = each.rank
                    yield each
