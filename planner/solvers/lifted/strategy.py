"""The search `lifted`: one goal at a time, and beside that a complete search."""

from collections.abc import Iterator

from planner.grounding.grounder import Unsolvable
from planner.model.definitions import Problem
from planner.solvers.lifted.agenda import LiftedAgenda
from planner.solvers.lifted.schemas import LiftedProblem
from planner.solvers.lifted.task import LiftedTask
from planner.solvers.lifted.width import LiftedWidth
from planner.support.meter import Meter
from planner.support.scheduler import Participant, for_work, in_turns

LiftedPlans = Iterator[list[str] | None]


def lifted_plans(problem: Problem, meter: Meter) -> LiftedPlans:
    """Yields None between slices of work and then a plan, or raises Unsolvable.

    The first slice is the agenda's head start, which grows with the number of goals.
    """
    lifted, tuning = LiftedProblem(problem, meter), meter.tuning
    agenda = _by_agenda(LiftedTask(lifted, meter))
    head_start = tuning.lifted_head_start + tuning.lifted_work_per_goal * len(lifted.goal)
    yield next(filter(_is_plan, for_work(agenda, head_start, meter)), None)
    width = _by_width(lifted, meter)
    yield from in_turns([Participant(agenda), Participant(width, tuning.lifted_width_share)], meter)


def _is_plan(found: list[str] | None) -> bool:
    return found is not None


def _by_agenda(task: LiftedTask) -> LiftedPlans:
    for plan in LiftedAgenda(task).plans():
        yield None if plan is None else task.names(plan)


def _by_width(lifted: LiftedProblem, meter: Meter) -> LiftedPlans:
    meter.trace.line("Width search joins in. Its steps are not shown.")
    task = LiftedTask(lifted, meter)
    search = LiftedWidth(task.matcher, task.goal, meter)
    while not search.advance(meter.tuning.slice_work):
        yield None
    if search.plan is None:
        states = search.differences.count
        counted = f"{states:,} state{'' if states == 1 else 's'}"
        raise Unsolvable(f"The search exhausted the state space, after {counted}.")
    yield task.names(search.plan)
