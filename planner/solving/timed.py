"""The search of a run for a temporal problem, on one core or on several."""

import re
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, closing
from functools import partial
from itertools import compress

from planner.grounding.grounder import Unsolvable
from planner.portfolio.options import SearchOptions
from planner.portfolio.satisficing import split
from planner.posix import IS_POSIX
from planner.run.budget import LimitReached
from planner.run.meter import Meter
from planner.search.context import SearchContext
from planner.search.streams import GaveUp
from planner.solving.confirmation import as_plan
from planner.solving.statistics import StatisticsCollector
from planner.temporal.explanation import missed_deadline
from planner.temporal.first_plan import StagedSearch
from planner.temporal.strategy import TemporalPlanner
from planner.temporal.timetable import Timetable
from planner.temporal.timing import Conventions
from planner.transforms.constraints import HELPER
from planner.validation.checker import Checker

# A reason that speaks of what compiling the constraints has added means nothing to the user.
_INTERNAL = re.compile(rf"[(` ]{HELPER}\w|\w{HELPER}\d|\(or\)")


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

    def is_valid(self, plan: Timetable) -> bool:
        with self._collector.checking():
            steps = as_plan(plan, self._checker.problem)
            return self._checker.examine(steps, self._meter.budget).fault is None

    def timetables(self, options: SearchOptions) -> Generator[Timetable, None, None]:
        """Yields ever better plans."""
        problem = self._checker.problem
        if not problem.is_constrained:
            yield from self._timetables(options)
            return
        from planner.solving.constrained import listed
        from planner.transforms.constraints.timed import compiled_with_time

        with self.grounding():
            gap, poll = self._conventions.gap, self._meter.budget.poll
            self._checker = Checker(compiled_with_time(problem, gap, poll))
        try:
            for table in self._timetables(options):
                real = [not action.startswith(f"({HELPER}") for action in table.actions]
                yield table._replace(
                    actions=list(compress(table.actions, real)),
                    times=list(compress(table.times, real)),
                    durations=list(compress(table.durations, real)),
                )
        except (Unsolvable, GaveUp) as reason:
            constraints = listed([(each, {}) for each in problem.all_constraints])
            cause = "" if _INTERNAL.search(str(reason)) else f"\n{reason}"
            raise GaveUp(f"No plan was found that keeps:{constraints}{cause}") from None

    def _timetables(self, options: SearchOptions) -> Generator[Timetable, None, None]:
        with self._collector.timed("search"):
            if options.jobs == 1 or not IS_POSIX:
                yield from filter(None, self._job(options))
            else:
                yield from self._in_processes(options)

    def _job(self, options: SearchOptions) -> Iterator[Timetable | None]:
        problem, has_plan = self._checker.problem, False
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

    def _in_processes(self, options: SearchOptions) -> Iterator[Timetable]:
        """Gives each job its own seed and searches. The first to finish ends them all."""
        from planner.posix.forks import in_processes

        def job(number: int, techniques: list[str]) -> Iterator[Timetable | str | None]:
            yield from self._job(
                options._replace(seed=options.seed + number, techniques=tuple(techniques))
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
