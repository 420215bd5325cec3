"""What a run does about constraints: it checks the start, and says which leave no plan."""

from collections.abc import Sequence
from contextlib import suppress

from planner.grounding.grounder import Unsolvable
from planner.model.constraints import Constraint
from planner.model.definitions import Problem
from planner.solvers.probe import Outcome, Probe
from planner.support.budget import Budget, LimitReached
from planner.support.meter import Meter
from planner.transforms.constraints.formulas import Binding, Instances
from planner.transforms.constraints.sequential import compiled, ground_constraints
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


def listed(instances: Sequence[Instance]) -> str:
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
        return probe.solve(compiled(problem, poll, False, instances))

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
    return f"No plan reaches the goal and keeps {which}:{listed(blamed)}{ending}"
