"""Solves a temporal task that is too large to ground, by lifted search on its compressed form."""

from contextlib import closing, suppress

from planner.model.solutions import NoPlan
from planner.model.subtypes import instances_of
from planner.search.statistics import StatisticsCollector
from planner.solvers.job import Job, Plans, through
from planner.solvers.lifted.solver import lifted_plans
from planner.solvers.time.solver import schedules
from planner.transforms.chosen_steps import with_only
from planner.transforms.time.sequential import SequentialProblem


def schedules_of_a_lifted_plan(job: Job) -> Plans:
    """Finds a sequence, and schedules only its steps. It ends once the whole task is ground.

    With several jobs it cannot see when that is, so it then takes only a task that may never be.
    """
    if job.request.jobs > 1 and instances_of(job.problem) < job.meter.tuning.most_instances:
        return
    if job.collector.has_task or (compressed := SequentialProblem(job.problem, "few")).split:
        return
    own = job._replace(collector=StatisticsCollector(job.meter))
    plans = lifted_plans(own._replace(problem=compressed.problem, uses={}))
    with suppress(NoPlan), closing(plans):
        while not (found := next(plans)):
            yield None
            if job.collector.has_task:
                return
        yield from through(with_only(job.problem, found.solution().steps), schedules, own)
