"""Solves a temporal problem, on one core or on several."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING

from planner.model.features import Feature
from planner.model.solutions import GaveUp, Unsolvable
from planner.model.subtypes import instances_of
from planner.search.grounded import retrying_exactly
from planner.search.portfolio.satisficing import TECHNIQUES, split
from planner.solvers.job import Found, Job, Plans
from planner.solvers.time.explanation import missed_deadline
from planner.solvers.time.first_plan import StagedSearch
from planner.solvers.time.formulation import Formulation
from planner.solvers.time.strategy import TemporalPlanner
from planner.solvers.time.timetable import Timetable
from planner.support.budget import LimitReached
from planner.support.diagnostics import InputError
from planner.support.posix import IS_POSIX
from planner.support.scheduler import in_slices

if TYPE_CHECKING:
    from planner.solvers.time.proofs.certificate import Certificate

_USES_TOLERANCE = (
    "No such plan with exact durations was found. In this one, some are off by up to 0.001, which"
    " `validate` allows."
)
_NEEDS_EXTRA = "optimal planning with time needs OR-Tools, the extra `cp`: pip install ortools"


def schedules(job: Job) -> Plans:
    """Yields ever better schedules. It ends with one that reaches the lower bound, as optimal."""
    if job.request.optimal:
        yield from _optimal_schedules(job)
        return
    certificate: Certificate | None = None
    with closing(_ever_better(job)) as tables:
        for table in tables:
            yield table and _found(table)
            if table and job.request.improves and not (certificate or job.request.mending):
                from planner.solvers.time.proofs import certificate as proofs

                certificate = proofs.Certificate(job)
                certificate.start_if_cheap()
            if table and certificate and certificate.is_reached_by(table):
                yield _found(table, optimal=True)
                return


def _optimal_schedules(job: Job) -> Plans:
    """Runs the default search, for a while if it finds no plan, and then CP-SAT."""
    from importlib.util import find_spec

    from planner.solvers.time.proofs.certificate import Certificate
    from planner.solvers.time.proofs.scheduling_problem import SchedulingProblem, refusal

    if not job.keeps_proofs:
        use = job.uses.get(Feature.CONSTRAINTS) or job.uses[Feature.PREFERENCES]
        raise refusal(use.span, "constraints, or preferences about the whole course of a plan")
    with job.collector.timed("ground"):
        problem, certificate = SchedulingProblem(job.problem, job.meter), Certificate(job)
    if find_spec("ortools") is None:
        raise InputError([job.uses[Feature.TIME].span.error(_NEEDS_EXTRA)], "unsupported")
    certificate.start_from(problem.activities)
    usual = job.request._replace(optimal=False, improves=True, techniques=TECHNIQUES, jobs=1)
    best, until = None, job.meter.work + job.meter.tuning.work_before_cp_sat
    with closing(_ever_better(job._replace(request=usual))) as tables, suppress(GaveUp):
        for table in tables:
            best = table or best
            yield table and _found(table)
            if (table and certificate.is_reached_by(table)) or (
                not best and job.meter.work > until
            ):
                break
    if best is None or not certificate.is_reached_by(best):
        from planner.solvers.time.proofs.optimal import OptimalSearch

        search = OptimalSearch(problem, job, certificate, best)
        with closing(search.timetables()) as tables:
            yield from (table and _found(table) for table in tables)
        best = search.best
    assert best is not None
    yield _found(best, optimal=True)


def _found(table: Timetable, optimal: bool = False) -> Found:
    return Found(table.schedule, optimal=optimal, remark=_USES_TOLERANCE * table.uses_tolerance)


def _ever_better(job: Job) -> Generator[Timetable | None, None, None]:
    best = None
    for table in _timetables(job) if job.request.jobs == 1 or not IS_POSIX else _in_processes(job):
        is_better = table is not None and (best is None or table.rank < best.rank)
        best = table if is_better else best
        yield table if is_better else None


def _timetables(job: Job) -> Iterator[Timetable | None]:
    return retrying_exactly(partial(_attempt, job))


def _attempt(job: Job, boxed: bool) -> Iterator[Timetable | None]:
    """Runs the temporal planner. At a limit, it says by how much a deadline is still missed."""
    stages, has_plan = StagedSearch(job, boxed), False
    try:
        if instances_of(job.problem) >= job.meter.tuning.instances_for_slices:
            with suppress(Unsolvable):  # the stages say why
                yield from in_slices(partial(stages.stage, Formulation("few")), job.meter)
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
        for each in found:
            if isinstance(each, str):
                return
            yield each
