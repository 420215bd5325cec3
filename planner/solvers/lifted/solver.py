"""Solves a task without grounding: one goal at a time, in turns with a complete width search."""

from collections.abc import Iterator
from functools import partial

from planner.model.solutions import GaveUp, Sequential, Unsolvable
from planner.solvers.job import Found, Job, Plans
from planner.solvers.lifted.agenda import LiftedAgenda
from planner.solvers.lifted.conditions import FALSE
from planner.solvers.lifted.schemas import LiftedProblem
from planner.solvers.lifted.task import LiftedTask
from planner.solvers.lifted.width import LiftedWidth
from planner.support.memory import resident_bytes
from planner.support.meter import Meter
from planner.support.scheduler import Participant, for_work, in_slices, in_turns

_Steps = Iterator[list[str] | None]


def lifted_plans(job: Job) -> Plans:
    """Yields one plan. Its first slice is the agenda's head start, which grows with the goals."""
    job.request.require(job.uses, job.uses.keys())
    for steps in _steps(LiftedProblem(job.problem, job.meter), job.meter):
        if steps is not None:
            is_length = not (job.problem.minimises_cost or job.problem.metric)
            yield Found(partial(Sequential, steps), has_unit_costs=is_length)
            return
        yield None


def lifted_plans_beside_grounding(job: Job) -> Plans:
    """Runs the lifted search. If the task is ground by its first turn, it first waits a while.

    Once the task is ground, this ends if memory runs short, and so leaves that to the others.
    """
    if job.collector.has_task:
        job.meter.work += job.meter.tuning.lifted_wait
        yield None
    most = job.meter.budget.memory_limit() * job.meter.tuning.lifted_dropped_at
    plans = lifted_plans(job)
    while not (job.collector.has_task and resident_bytes() > most):
        if job.problem.domain.axioms:  # deriving the atoms of one state may take long
            found = yield from in_slices(partial(next, plans), job.meter)
        else:
            found = next(plans)
        yield found
        if found is not None:
            return


def _steps(lifted: LiftedProblem, meter: Meter) -> _Steps:
    _require_achievers(task := LiftedTask(lifted, meter))
    agenda, tuning = _by_agenda(task), meter.tuning
    head_start = tuning.lifted_head_start + tuning.lifted_work_per_goal * len(lifted.goal)
    yield next((plan for plan in for_work(agenda, head_start, meter) if plan is not None), None)
    width = _by_width(lifted, meter)
    yield from in_turns([Participant(agenda), Participant(width, tuning.lifted_width_share)], meter)


def _by_agenda(task: LiftedTask) -> _Steps:
    for plan in LiftedAgenda(task).plans():
        yield None if plan is None else task.names(plan)


def _by_width(lifted: LiftedProblem, meter: Meter) -> _Steps:
    """Only a search that has skipped no object proves that there is no plan."""
    meter.trace.line("Width search joins in. Its steps are not shown.")
    for skips_twins in (True, False):
        search = LiftedWidth(task := LiftedTask(lifted, meter), skips_twins)
        while not search.advance(meter.tuning.slice_work):
            yield None
        if search.plan is not None:
            yield task.names(search.plan)
            return
        if not task.matcher.has_skipped:
            break
    if task.effects.has_overflowed:
        raise GaveUp("No plan was found in which each value has at most 3,000 digits.")
    states = search.differences.count
    counted = f"{states:,} state{'' if states == 1 else 's'}"
    raise Unsolvable(f"The search exhausted the state space, after {counted}.")


def _require_achievers(task: LiftedTask) -> None:
    """Raises Unsolvable if a goal is false, and no action that could ever apply achieves it."""
    for position, goal in enumerate(task.lifted.goal):
        has_achiever = (goal.predicate, goal.positive) in task.lifted.writers
        if not (has_achiever or goal == FALSE or task.state.holds(task.goal[position])):
            text = task.goal_text(position)
            raise Unsolvable(f"The goal needs {text}, which no action can achieve.")
