"""An integer program over how often each action occurs (Pommerening et al. 2014).

Each plan gives a solution with its cost, unless it takes some action over `MOST_REPEATS` times.
"""

from collections import defaultdict
from typing import Any

from ortools.sat.python import cp_model

from planner.grounding.task.task import Task

MOST_REPEATS = 100_000
LARGEST = 2**30  # of the numbers that it takes in, so that no product of two overflows


def _are_small(*numbers: int) -> bool:
    return max(map(abs, numbers)) <= LARGEST


class CountingProgram:
    """Has the net change of each fact and of each *counter*: a fluent that moves by fixed steps.

    The final state has a variable for each fact that the goal may depend on. An action that occurs
    needs a supplier for each precondition. The net change of numbers is from Piacentini et al.
    (2018).
    """

    def __init__(self, task: Task) -> None:
        self.model, self._task = cp_model.CpModel(), task
        self.counts = [self.model.new_int_var(0, MOST_REPEATS, "") for _ in range(task.actions)]
        self.model.minimize(self._sum(dict(enumerate(task.cost.tolist()))))
        self._start = set(task.initial.tolist())
        self._first: list[int] = task.numbers.initial_values()
        self._steps: dict[int, dict[int, int]] = {
            slot: steps
            for slot, steps in task.numbers.counters().items()
            if _are_small(self._first[slot], *steps.values())
        }
        self._forms: dict[int, tuple[dict[int, int], int]] = {
            fact: (terms, constant)
            for fact, (terms, constant) in task.numbers.linear_comparisons().items()
            if terms.keys() <= self._steps.keys()
            and _are_small(constant, sum(map(abs, terms.values())))
        }
        self._is_comparison = set(task.numbers.fact_of.tolist())
        self._at_the_end: dict[int, Any] = {}
        self._require_goal()
        self._require_balances()
        self._require_ranges()

    def _sum(self, weights: dict[int, int]) -> Any:
        counts = [self.counts[action] for action in weights]
        return cp_model.LinearExpr.weighted_sum(counts, list(weights.values()))

    def _gains(self, fact: int) -> tuple[int, dict[int, int]]:
        """Returns the first value of a comparison's form, and what each action adds to it."""
        (terms, first), gains = self._forms[fact], defaultdict[int, int](int)
        for slot, weight in terms.items():
            first += weight * self._first[slot]
            for action, step in self._steps[slot].items():
                gains[action] += weight * step
        return first, gains

    def _require_goal(self) -> None:
        task, model, bodies = self._task, self.model, defaultdict[int, list[list[int]]](list)
        for axiom, head in enumerate(task.axiom_head.tolist()):
            bodies[head].append(task.axiom_body.row(axiom))
        waiting: list[int] = []

        def holds(fact: int) -> Any:
            if fact not in self._at_the_end:
                self._at_the_end[fact] = model.new_bool_var("")
                waiting.append(fact)
            return self._at_the_end[fact]

        model.add_bool_and(list(map(holds, task.goal.tolist())))
        for fact in waiting:
            if fact in self._forms:
                first, gains = self._gains(fact)
                model.add(self._sum(gains) + first >= 0).only_enforce_if(holds(fact))
            elif fact in bodies and fact not in self._is_comparison:
                ways = [model.new_bool_var("") for _ in bodies[fact]]
                model.add_bool_or(ways).only_enforce_if(holds(fact))
                for way, body in zip(ways, bodies[fact], strict=True):
                    model.add_bool_and(list(map(holds, body))).only_enforce_if(way)

    def _require_balances(self) -> None:
        """No fact is used up more often than it is made, and each precondition is supplied."""
        task, variable_of = self._task, self._task.variable_of.tolist()
        first = task.first_conditional.tolist()
        changes, users = defaultdict[int, dict[int, int]](dict), defaultdict[int, list[int]](list)
        for action in range(task.actions):
            needed = task.precondition.row(action)
            effects = range(first[action], first[action + 1])
            maybe = {fact for each in effects for fact in task.conditional_effect.row(each)}
            made = set(task.effect.row(action))
            changed = {variable_of[fact] for fact in made}
            for fact in (made | maybe).difference(needed):
                changes[fact][action] = 1
            for fact in needed:
                users[fact].append(action)
                if variable_of[fact] in changed and fact not in made and fact not in maybe:
                    changes[fact][action] = -1
        for fact in range(task.first_fact.items[task.basic_variables]):
            final = self._at_the_end.get(fact, 0)
            self.model.add(self._sum(changes[fact]) + int(fact in self._start) >= final)
            self._require_supply(users[fact], int(fact in self._start) - 1, changes[fact])
        for fact in self._forms:
            self._require_supply(users[fact], *self._gains(fact))

    def _require_supply(self, users: list[int], first: int, gains: dict[int, int]) -> None:
        """If one of the users occurs, the gains alone must bring `first` up to 0."""
        if users and first < 0:
            is_used = self.model.new_bool_var("")
            self.model.add(self._sum(dict.fromkeys(users, 1)) == 0).only_enforce_if(~is_used)
            helpful = {action: gain for action, gain in gains.items() if gain > 0}
            self.model.add(self._sum(helpful) + first >= 0).only_enforce_if(is_used)

    def _require_ranges(self) -> None:
        """Keeps each counter within what the preconditions of its updates allow."""
        for slot, steps in self._steps.items():
            for sign in (1, -1):
                floors = [
                    self._floor(a, slot, sign) for a, step in steps.items() if sign * step < 0
                ]
                if floors and None not in floors:
                    least = min(sign * self._first[slot], *(f for f in floors if f is not None))
                    self.model.add(sign * (self._sum(steps) + self._first[slot]) >= least)

    def _floor(self, action: int, slot: int, sign: int) -> int | None:
        """Returns the least that `sign` times a counter can be after an action, if known."""
        forms = (self._forms.get(fact, ({}, 0)) for fact in self._task.precondition.row(action))
        limits = [
            -(constant // abs(terms[slot]))
            for terms, constant in forms
            if terms.keys() == {slot} and sign * terms[slot] > 0
        ]
        return max(limits) + sign * self._steps[slot][action] if limits else None

    def exclude(self, counts: list[int]) -> None:
        """Requires that some action occurs more often than this."""
        more = [self.model.new_bool_var("") for _ in counts]
        for flag, variable, count in zip(more, self.counts, counts, strict=True):
            self.model.add(variable > count).only_enforce_if(flag)
        self.model.add_bool_or(more)
