"""The solver for tasks with uncertainty."""

import re
from collections.abc import Generator
from functools import partial

from planner.grounding.grounder import ground
from planner.grounding.propositional.task import PropositionalTask
from planner.model.plan import PolicyNode
from planner.model.solutions import Policy, Unsolvable
from planner.search.context import SearchContext
from planner.solvers.job import Found, Job, Plans
from planner.support.meter import Meter
from planner.transforms.determinisation import MARK, determinised


def policies(job: Job) -> Plans:
    """Yields one policy."""
    try:
        nodes = yield from _policy(job)
    except Unsolvable as proof:
        raise Unsolvable(re.sub(rf"{MARK}\d+", "", str(proof))) from None
    yield Found(partial(Policy, nodes), has_unit_costs=not job.problem.minimises_cost)


def _policy(job: Job) -> Generator[None, None, list[PolicyNode]]:
    """Grounds the determinisation, with one operator for each outcome even in a disjunction."""
    meter = Meter(job.meter.budget, None, job.meter.tuning.changed(most_operator_copies=1))
    with job.collector.timed("ground"):
        propositional = PropositionalTask(determinised(job.problem), meter)
        job.collector.warn(propositional.undefined_costs())
        task = ground(propositional, keep_idle=True)
    job.collector.follow(SearchContext(task, job.meter))
    with job.collector.timed("search"):
        if job.problem.is_partly_observed:
            from planner.solvers.beliefs.search import BeliefSearch

            return (yield from BeliefSearch(job, propositional).policy())
        from planner.solvers.policies.search import PolicySearch

        return (yield from PolicySearch(task, job.meter).policy(job.request.strong))
