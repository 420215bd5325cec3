"""Solves a temporal problem, on one core or on several."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from planner.search.grounded import retrying_exactly
from planner.search.portfolio.satisficing import split
from planner.solvers.job import Found, Job, Plans
from planner.solvers.time.explanation import missed_deadline
from planner.solvers.time.first_plan import StagedSearch
from planner.solvers.time.strategy import TemporalPlanner
from planner.solvers.time.timetable import Timetable
from planner.support.budget import LimitReached
from planner.support.posix import IS_POSIX

_USES_TOLERANCE = (
    "No plan with exact durations was found. In this one, some are off by up to 0.001, which"
    " `validate` allows."
)


def schedules(job: Job) -> Plans:
    """Yields ever better schedules."""
    best = None
    for table in _timetables(job) if job.request.jobs == 1 or not IS_POSIX else _in_processes(job):
        if table is None or (best is not None and table.rank >= best):
            yield None
        else:
            best = table.rank
            yield Found(table.schedule, remark=_USES_TOLERANCE * table.uses_tolerance)


def _timetables(job: Job) -> Iterator[Timetable | None]:
    return retrying_exactly(partial(_attempt, job))


def _attempt(job: Job, boxed: bool) -> Iterator[Timetable | None]:
    """Runs the temporal planner. At a limit, it says by how much a deadline is still missed."""
    stages, has_plan = StagedSearch(job, boxed), False
    try:
        for found in TemporalPlanner(stages, job).timetables():
            has_plan |= found is not None
            yield found
    except LimitReached as limit:
        if has_plan or stages.miss is None:
            raise
        miss, general = missed_deadline(stages.miss), "The best schedule found is too late"
        reason = f"{general} for a constraint." if miss.names & job.helpers else miss
        raise LimitReached(limit.status, f"{limit} {reason}") from None


def _in_processes(job: Job) -> Iterator[Timetable | None]:
    """Gives each process its own seed and searches. The first to finish ends them all."""
    from planner.support.posix.forks import in_processes

    def part(number: int, techniques: list[str]) -> Iterator[Timetable | str | None]:
        own = request._replace(seed=request.seed + number, techniques=tuple(techniques))
        yield from _timetables(job._replace(request=own))
        yield "finished"

    request = job.request
    shares = split(request.techniques, request.seed, request.jobs)
    parts = [partial(part, number, techniques) for number, (_, techniques) in enumerate(shares)]
    with closing(in_processes(parts, job.meter)) as found:
        for each in filter(None, found):
            if isinstance(each, str):
                return
            yield each
