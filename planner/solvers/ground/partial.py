"""Partial grounding: it solves the task with few of its objects, and with more if that fails."""

from contextlib import closing, suppress

from planner.model.solutions import GaveUp
from planner.search.statistics import StatisticsCollector
from planner.solvers.ground.solver import ground_plans
from planner.solvers.job import Job, Plans, through
from planner.support.scheduler import for_work
from planner.transforms.fewer_objects import with_fewer_objects


def plans_with_fewer_objects(job: Job) -> Plans:
    """Yields at most one plan. Each attempt gets twice the work of the one before."""
    meter, work = job.meter, job.meter.tuning.partial_work
    request = job.request._replace(improves=False, anytime=False, jobs=1)
    for smaller in with_fewer_objects(job.problem, meter):
        attempt = job._replace(request=request, collector=StatisticsCollector(meter))
        with suppress(GaveUp), closing(through(smaller, ground_plans, attempt)) as plans:
            for found in for_work(plans, work, meter):
                yield found
                if found:
                    return
        work *= 2
