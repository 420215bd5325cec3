"""What a run does about constraints: it checks the start, and says which leave no plan."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from planner.grounding.grounder import Unsolvable
from planner.model.constraints import Constraint
from planner.model.definitions import Problem
from planner.portfolio.probe import Outcome, Probe
from planner.run.budget import Budget, LimitReached
from planner.run.meter import Meter
from planner.transforms.constraints.formulas import Binding, Instances
from planner.transforms.constraints.sequential import compiled, ground_constraints
from planner.validation.checker import Checker
from planner.validation.constraints.faults import Moment, instance_text, place_of
from planner.validation.constraints.watch import Watch

_MOST_NAMED = 10

Instance = tuple[Constraint, Binding]


class BrokenAtStart(Unsolvable):
    """The initial state breaks a constraint."""


def require_sound_start(checker: Checker, budget: Budget) -> None:
    prepared, moment = checker.prepared, Moment(Fraction(0), 0, (), lambda _: (0, ""))
    if fault := Watch(prepared, budget.poll).observe(prepared.start(budget.poll), moment):
        raise BrokenAtStart(fault.message.replace("The plan breaks", "Every plan breaks", 1))


def listed(instances: Sequence[Instance]) -> str:
    lines = [
        f"\n  {instance_text(c, dict(b))}, on {place_of(c)}" for c, b in instances[:_MOST_NAMED]
    ]
    more = len(instances) - _MOST_NAMED
    return "".join(lines) + f"\n  and {more:,} more" * (more > 0)


def constraints_to_blame(problem: Problem, meter: Meter) -> str | None:
    """Names constraints that together leave no plan. Returns None if there is none without any.

    It drops constraints, in ever smaller runs, for as long as the rest have no plan.
    """
    probe, poll = Probe(meter, *meter.tuning.diagnosis_work), meter.budget.poll
    blamed: list[Instance] = [(each, {}) for each in problem.all_constraints]
    free, is_least = Outcome(), False

    def outcome(instances: list[Instance]) -> Outcome:
        if probe.left <= 0:
            return Outcome()
        return probe.solve(compiled(problem, poll, False, instances))

    with suppress(LimitReached, MemoryError):
        if (free := outcome([])).is_unsolvable:
            return None
        blamed = list(ground_constraints(problem, Instances(problem, poll)))
        size, is_sure = len(blamed), free.plan is not None
        while size > 1 and len(blamed) > 1:
            size, start = (size + 1) // 2, 0
            while start < len(blamed):
                rest = blamed[:start] + blamed[start + size :]
                if (found := outcome(rest) if rest else free).is_unsolvable:
                    blamed = rest
                else:
                    start += size
                    is_sure &= size > 1 or found.plan is not None
        is_least = is_sure
    one, which = len(blamed) == 1, "this constraint" if len(blamed) == 1 else "these constraints"
    ending = "\nWithout constraints there is a plan." * (free.plan is not None)
    ending += " No one of these can be left out of the list." * (is_least and not one)
    return f"No plan reaches the goal and keeps {which}:{listed(blamed)}{ending}"
