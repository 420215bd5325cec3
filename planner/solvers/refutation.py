"""Proves that a numeric task has no plan, by projections, where a search might never end."""

from itertools import islice

from planner.model.solutions import Unsolvable
from planner.solvers.job import Job, Plans
from planner.solvers.probe import Probe
from planner.transforms.fluent_projection import projections


def refutations(job: Job) -> Plans:
    """Searches one projection in each slice. One that has no plan gives the proof."""
    probe = Probe(job.meter, *job.meter.tuning.projection_work)
    for projection in islice(projections(job.problem), job.meter.tuning.most_projections):
        before = probe.left
        if probe.solve(projection).is_unsolvable:
            raise Unsolvable("There is no plan, even if some numbers are ignored.")
        job.meter.spend(before - probe.left)
        yield None
