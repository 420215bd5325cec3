"""Constraints in a run: it checks the start, compiles them away, and finds those to blame."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from planner.model.constraints import Constraint
from planner.model.definitions import Problem
from planner.model.solutions import Unsolvable
from planner.solvers.job import Job
from planner.solvers.probe import Outcome, Probe
from planner.support.budget import Budget, LimitReached
from planner.support.meter import Meter
from planner.transforms.constraints.formulas import Binding, Instances
from planner.transforms.constraints.sequential import (
    compiled,
    ground_constraints,
    weighed_preferences,
)
from planner.transforms.transformed import Transformed
from planner.validation.checker import Checker
from planner.validation.constraints.faults import instance_text, place_of
from planner.validation.constraints.watch import breach_at_start

_MOST_NAMED = 10

Instance = tuple[Constraint, Binding]


class BrokenAtStart(Unsolvable):
    """The initial state breaks a constraint."""


def require_sound_start(checker: Checker, budget: Budget) -> None:
    if breach := breach_at_start(checker.prepared, budget.poll):
        raise BrokenAtStart(breach)


def without_constraints(job: Job) -> Iterator[Transformed]:
    """Compiles a sequential problem.

    With preferences, the default first plans for no more of them than the optional goals, which is
    far easier.
    """
    is_first_plain = job.request.improves and job.request.many is None
    for weighs in (False, True) if is_first_plain and weighed_preferences(job.problem) else (True,):
        with job.collector.timed("ground"):
            easier = compiled(job.problem, job.meter.budget.poll, weighs, has_optional_goals=True)
        yield easier


def without_timed_constraints(job: Job) -> Iterator[Transformed]:
    from planner.model.time import Conventions
    from planner.transforms.constraints.timed import compiled_with_time

    def reason(cause: str) -> str:
        if not job.problem.all_constraints:
            return cause or "No plan reaches the goal, whatever the preferences."
        constraints = _listed([(each, {}) for each in job.problem.all_constraints])
        return f"No plan was found that keeps:{constraints}\n{cause}".rstrip()

    with job.collector.timed("ground"):
        gap = (job.request.conventions or Conventions()).gap
        easier = compiled_with_time(job.problem, gap, job.meter.budget.poll)
    yield easier._replace(reason=reason)


def _listed(instances: Sequence[Instance]) -> str:
    lines = [
        f"\n  {instance_text(c, dict(b))}, on {place_of(c)}" for c, b in instances[:_MOST_NAMED]
    ]
    more = len(instances) - _MOST_NAMED
    return "".join(lines) + f"\n  and {more:,} more" * (more > 0)


def constraints_to_blame(problem: Problem, meter: Meter) -> str | None:
    """Names constraints that together leave no plan. Returns None if there is none without any."""
    probe, poll = Probe(meter, *meter.tuning.diagnosis_work), meter.budget.poll
    blamed: list[Instance] = [(each, {}) for each in problem.all_constraints]
    free, is_least = Outcome(), False

    def outcome(instances: list[Instance]) -> Outcome:
        probe.left -= len(instances) * meter.tuning.probe_work_per_action // 2  # for compiling
        if probe.left <= 0:
            return Outcome()
        return probe.solve(compiled(problem, poll, False, instances).problem)

    with suppress(LimitReached, MemoryError):
        if (free := outcome([])).is_unsolvable:
            return None
        instances = list(ground_constraints(problem, Instances(problem, poll)))
        blamed = probe.reduced(instances, lambda rest: outcome(rest).is_unsolvable)
        fewer = (blamed[:index] + blamed[index + 1 :] for index in range(len(blamed)))
        is_least = all(outcome(rest).plan is not None for rest in fewer)
    one, which = len(blamed) == 1, "this constraint" if len(blamed) == 1 else "these constraints"
    ending = "\nWithout constraints there is a plan." * (free.plan is not None)
    ending += " No one of these can be left out of the list." * (is_least and not one)
    ending += "\nThis takes step k to be at time k." * any(each.times for each, _ in blamed)
    return f"No plan reaches the goal and keeps {which}:{_listed(blamed)}{ending}"
