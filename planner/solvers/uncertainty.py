"""The solver for tasks with uncertainty."""

import re
from collections.abc import Generator
from dataclasses import replace
from functools import partial

from planner.grounding.grounder import ground
from planner.grounding.propositional.task import PropositionalTask
from planner.model.features import Feature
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
        raise Unsolvable(_unmarked(str(proof)) + _what_is_assumed(job)) from None
    yield Found(partial(Policy, nodes), has_unit_costs=not job.problem.minimises_cost)


def _unmarked(message: str) -> str:
    return re.sub(rf"{MARK}\d+", "", message)


def _what_is_assumed(job: Job) -> str:
    if job.problem.is_partly_observed and Feature.OUTCOMES in job.uses:
        return "\nWith an unknown start or with sensing, the agent sees only what it senses."
    return ""


def _policy(job: Job) -> Generator[None, None, list[PolicyNode]]:
    """Grounds the determinisation, with one operator for each outcome even in a disjunction."""
    meter = Meter(job.meter.budget, None, job.meter.tuning.changed(most_operator_copies=1))
    with job.collector.timed("ground"):
        propositional = PropositionalTask(determinised(job.problem), meter)
        warnings = {_unmarked(each.message): each for each in propositional.undefined_costs()}
        job.collector.warn([replace(each, message=text) for text, each in warnings.items()])
        task = ground(propositional, keep_idle=True)
    job.collector.follow(SearchContext(task, job.meter))
    with job.collector.timed("search"):
        if job.problem.is_partly_observed:
            from planner.solvers.beliefs.search import BeliefSearch

            return (yield from BeliefSearch(job, propositional).policy())
        from planner.solvers.policies.search import PolicySearch

        return (yield from PolicySearch(task, job.meter).policy(job.request.strong))
