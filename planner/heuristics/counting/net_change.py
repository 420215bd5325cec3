"""The net change of facts and fluents over a plan, in terms of how often each action occurs.

That of facts is the state equation (Bonet 2013). That of numbers is from Piacentini et al. (2018).
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from planner.grounding.task.task import Task
from planner.support.records import NamedTuple

LARGEST = 2**30  # of the numbers that it takes in, so that no product of two overflows

Weights = dict[int, int]


class Constraint(NamedTuple):
    """Holds for each plan from each state: the weighted count of `actions` is at least `least`.

    That is one less if the state has any of the `facts`, and less by its weighted `slots`.
    """

    actions: Weights
    least: int
    facts: Sequence[int]
    slots: Weights


def _are_small(*numbers: int) -> bool:
    return max(map(abs, numbers)) <= LARGEST


class NetChange:
    """Knows the facts, and the *counters*: the fluents that move only by fixed steps.

    `forms` has the weights and the constant of each comparison over counters, by its fact.
    """

    def __init__(self, task: Task) -> None:
        self._task = task
        self._steps: dict[int, Weights] = {}
        self.forms: dict[int, tuple[Weights, int]] = {}
        self._first: list[int] = [] if task.numbers is None else task.numbers.initial_values()
        for slot, steps in task.numbers.counters().items() if self._first else ():
            if _are_small(self._first[slot], *steps.values()):
                self._steps[slot] = steps
        for fact, form in task.numbers.linear_comparisons().items() if self._first else ():
            terms, constant = form
            size = sum(map(abs, terms.values()))
            if terms.keys() <= self._steps.keys() and _are_small(constant, size):
                self.forms[fact] = form

    def at_the_start(self, constraint: Constraint) -> int:
        """Returns the least count that a constraint on counters asks of a whole plan."""
        return constraint.least - sum(w * self._first[slot] for slot, w in constraint.slots.items())

    def of_facts(self) -> list[Weights]:
        """For each basic fact: 1 for each action that may make it, and -1 for each that ends it."""
        task, variable_of = self._task, self._task.variable_of.tolist()
        first = task.first_conditional.tolist()
        changes: list[Weights] = [{} for _ in range(task.first_fact.items[task.basic_variables])]
        for action in range(task.actions):
            needed = {*task.precondition.row(action)}
            needed.update(task.implied.row(action) if task.implied.count else ())
            effects = range(first[action], first[action + 1])
            made = set(task.effect.row(action))
            changed = {variable_of[fact] for fact in made}
            made.update(fact for each in effects for fact in task.conditional_effect.row(each))
            for fact in made - needed:
                changes[fact][action] = 1
            for fact in needed - made:
                if variable_of[fact] in changed:
                    changes[fact][action] = -1
        return changes

    def reaching(self, fact: int) -> Constraint:
        """Says that a comparison holds in the end."""
        (terms, constant), gains = self.forms[fact], defaultdict[int, int](int)
        for slot, weight in terms.items():
            for action, step in self._steps[slot].items():
                gains[action] += weight * step
        return Constraint(gains, -constant, (), terms)

    def ranges(self) -> Iterator[Constraint]:
        """Keeps each counter within what the preconditions of its updates allow."""
        for slot, steps in self._steps.items():
            for sign in (1, -1):
                gains = {action: sign * step for action, step in steps.items()}
                floors = [self._floor(a, slot, sign) for a, gain in gains.items() if gain < 0]
                if floors and None not in floors:
                    least = min(sign * self._first[slot], *(f for f in floors if f is not None))
                    yield Constraint(gains, least, (), {slot: sign})

    def _floor(self, action: int, slot: int, sign: int) -> int | None:
        """Returns the least that `sign` times a counter can be after an action, if known."""
        forms = (self.forms.get(fact, ({}, 0)) for fact in self._task.precondition.row(action))
        limits = [
            -(constant // abs(terms[slot]))
            for terms, constant in forms
            if terms.keys() == {slot} and sign * terms[slot] > 0
        ]
        return max(limits) + sign * self._steps[slot][action] if limits else None

    def constraints(self) -> list[Constraint]:
        goal = set(self._task.goal.tolist())
        return [
            *(
                Constraint(changes, int(fact in goal), [fact], {})
                for fact, changes in enumerate(self.of_facts())
                if fact in goal or -1 in changes.values()
            ),
            *map(self.reaching, sorted(goal & self.forms.keys())),
            *self.ranges(),
        ]
