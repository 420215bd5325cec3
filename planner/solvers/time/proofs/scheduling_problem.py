"""Tests whether a temporal problem is a scheduling problem, and says why if it is not."""

from functools import cached_property

from planner.grounding.expressions.forms import Linear, fluents_in
from planner.model.actions import HelperAction
from planner.model.definitions import Problem
from planner.model.source import Span
from planner.solvers.time.proofs.activities import Activities, Activity
from planner.solvers.time.proofs.capacities import capacities
from planner.solvers.time.proofs.repetition import Repetition, exclusive_groups
from planner.support.diagnostics import InputError
from planner.support.meter import Meter
from planner.transforms.time.durations import has_sampled_duration


def refusal(span: Span, what: str) -> InputError:
    message = (
        f"optimal planning with time cannot handle {what}; the default search can, and `anytime`"
        " improves its plan"
    )
    return InputError([span.error(message)], "unsupported")


class SchedulingProblem:
    """A temporal problem with an optimal plan in which no activity occurs twice.

    At most one activity of each of the `groups` occurs. The `partition` has each activity once, in
    a part of one group or on its own. The constructor raises InputError for any other problem.
    """

    def __init__(self, problem: Problem, meter: Meter) -> None:
        for axiom in problem.domain.axioms:
            raise refusal(axiom.span, f"derived predicates, such as `{axiom.predicate}`")
        for action in filter(has_sampled_duration, problem.domain.durative_actions.values()):
            raise refusal(action.span, f"the use of a free duration, as in `{action.name}`")
        self.activities = activities = Activities(problem, meter)
        if (costs := activities.costs()) is None:
            span = problem.metric.span if problem.metric else problem.span
            raise refusal(span, "a metric that is not a sum of the time and of fixed costs")
        self.costs, self.capacities = costs, capacities(activities)
        self.groups = sorted(exclusive_groups(activities, self.capacities), key=len, reverse=True)
        self._groups_of: dict[Activity | None, set[int]] = {each: set() for each in activities.all}
        self.partition: list[list[Activity]] = []
        for number, group in enumerate(self.groups):
            self.partition += filter(None, [[each for each in group if not self._groups_of[each]]])
            for each in group:
                self._groups_of[each].add(number)
        self.partition += [[each] for each in activities.all if not self._groups_of[each]]
        repetition = Repetition(activities, costs, self.capacities)
        for each in activities.all:
            is_once = self._groups_of[each] or each.time is not None or repetition.is_needless(each)
            if what := self._fault(each) if is_once else "an action that can occur more than once":
                is_helper = isinstance(each.origin, HelperAction)
                where = "a preference" if is_helper else f"`{each.name}`"
                raise refusal(each.origin.span, f"{what}, as in {where}")
        for literal in activities.goal or ():
            if what := self._fault_in_literal(literal):
                raise refusal(problem.goal.span, f"{what}, as in the goal")

    def are_exclusive(self, one: Activity, other: Activity | None) -> bool:
        return not self._groups_of[one].isdisjoint(self._groups_of.get(other, ()))

    def _fault(self, activity: Activity) -> str:
        """Names what the constraint model cannot state of an activity, if there is anything."""
        parts, rules = (activity.start, activity.invariant, activity.end), self.activities.rules
        if activity.varies:
            return "a duration that depends on the state"
        if any(each.sets != each.may_set for each in parts):
            return "conditional effects"
        held = activity.invariant.needs
        has_choice = any(n in rules and n >> 1 not in self.activities.inequality_of for n in held)
        if has_choice or len(activity.invariant.conditions) > 1:
            return "a disjunction in `over all`"
        literals = (n for part in parts for condition in part.conditions for n in condition)
        return next(filter(None, map(self._fault_in_literal, literals)), "")

    def _fault_in_literal(self, literal: int) -> str:
        activities = self.activities
        if literal >> 1 not in activities.inequality_of:
            inner = (each for body in activities.rules.get(literal, ()) for each in body)
            return next(filter(None, map(self._fault_in_literal, inner)), "")
        form = activities.inequality_of[literal >> 1].form
        for fluent in fluents_in(form):
            if fluent in self._uneven or activities.fluents.initial[fluent] is None:
                name = activities.fluents.names[fluent]
                return f"a condition on `{name}`, which does not just change by fixed amounts"
        return "" if isinstance(form, Linear) else "a condition that is not linear"

    @cached_property
    def _uneven(self) -> set[int]:
        """The fluents that some event changes by other than a fixed amount."""
        parts = (part for each in self.activities.all for part in (each.start, each.end))
        return {fluent for part in parts for fluent, step in part.steps.items() if step is None}
