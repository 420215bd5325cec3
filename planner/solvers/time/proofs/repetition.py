"""Proves that an activity need not occur twice, which makes a task a scheduling problem."""

from collections import deque

from planner.grounding.expressions.forms import Linear, fluents_in
from planner.solvers.time.proofs.activities import Activities, Activity, Costs
from planner.solvers.time.proofs.capacities import Capacity


def exclusive_groups(activities: Activities, capacities: list[Capacity]) -> list[list[Activity]]:
    """Returns groups of activities. In any plan, those of one group occur once at most, in all.

    A group is the activities that use up a literal which becomes true at most once. That is so if
    it holds only at the start, or if it is set only by one timed effect or within one group.
    """
    consumers = _consumers(activities, capacities)
    unset = [each for each in consumers if not activities.setters[each]]
    groups = [consumers.pop(literal) for literal in unset]
    waiting = deque([*groups, *([each] for each in activities.all if each.time is not None)])
    while waiting:
        members = set(group := waiting.popleft())
        for each in group:
            for literal in sorted((each.start.may_set ^ each.end.may_set) - activities.initial):
                setters = activities.setters[literal]
                if literal in consumers and all(
                    other in members and literal not in other.start.may_set & other.end.may_set
                    for other in setters
                ):
                    groups.append(consumers.pop(literal))
                    waiting.append(groups[-1])
    return groups


def _consumers(activities: Activities, capacities: list[Capacity]) -> dict[int, list[Activity]]:
    """Returns for each literal the activities that need it, and make it false before another can.

    They do that in one event, or else at their ends while all of them hold the same lock.
    """
    at_once, in_all = dict[int, list[Activity]](), dict[int, list[Activity]]()
    for each in activities.all:
        start, end = each.start, each.end
        own = {n for part in (start, end) for n in part.needs if n ^ 1 in part.sets}
        for literal in sorted(own):
            at_once.setdefault(literal, []).append(each)
        for literal in sorted(own.union(n for n in start.needs if n ^ 1 in end.sets)):
            in_all.setdefault(literal, []).append(each)
    locks = [each.amounts.keys() for each in capacities if each.literal is not None]
    return at_once | {
        literal: group
        for literal, group in in_all.items()
        if group != at_once.get(literal) and any(holders >= set(group) for holders in locks)
    }


class Repetition:
    """Tells whether a second occurrence of an activity can be dropped from any plan at no loss."""

    def __init__(self, activities: Activities, costs: Costs, capacities: list[Capacity]) -> None:
        self._activities, self._costs = activities, costs
        self._locks = {each.literal for each in capacities}
        parts = [p for each in activities.all for p in (each.start, each.invariant, each.end)]
        conditions = [condition for part in parts for condition in part.conditions]
        bodies = [body for own in activities.rules.values() for body in own]
        self._wanted = set(activities.goal or ()).union(*conditions, *bodies)
        self._helps: set[tuple[int, bool]] = set()  # a fluent, and whether a rise can help
        for atom, (form, _) in activities.inequality_of.items():
            if 2 * atom not in self._wanted:
                continue
            if isinstance(form, Linear):
                self._helps.update((fluent, weight > 0) for fluent, weight in form.terms)
            else:
                self._helps.update((f, rises) for f in fluents_in(form) for rises in (False, True))

    def is_needless(self, activity: Activity) -> bool:
        """Returns True if each of its effects lasts for good, helps nothing, or frees a lock."""
        start, end, setters = activity.start, activity.end, self._activities.setters
        for literal in start.may_set | end.may_set:
            is_freed = literal in self._locks and literal ^ 1 not in self._wanted
            if literal in self._wanted and setters[literal ^ 1] and not is_freed:
                return False
        for fluent in start.steps | end.steps:
            first, last = start.steps.get(fluent, 0), end.steps.get(fluent, 0)
            changes = [-1, 1] if first is None or last is None else [first, first + last]
            if any(change and (fluent, change > 0) in self._helps for change in changes):
                return False
        is_alike = activity.least == activity.most or not start.may_set & self._wanted
        return is_alike and self._costs.of[activity] >= 0
