"""An integer program over how often each action occurs (Pommerening et al. 2014).

Each plan gives a solution with its cost, unless it takes some action over `MOST_REPEATS` times.
"""

from collections import defaultdict
from typing import Any

from ortools.sat.python import cp_model

from planner.grounding.task.task import Task
from planner.heuristics.counting.net_change import Constraint, NetChange

MOST_REPEATS = 100_000


class CountingProgram:
    """Has the net change of each fact and each counter.

    The final state has a variable for each fact that the goal may depend on. An action that occurs
    needs a supplier for each precondition.
    """

    def __init__(self, task: Task) -> None:
        self.model, self._task = cp_model.CpModel(), task
        self.counts = [self.model.new_int_var(0, MOST_REPEATS, "") for _ in range(task.actions)]
        self.model.minimize(self._sum(dict(enumerate(task.cost.tolist()))))
        self._start = set(task.initial.tolist())
        self._net = NetChange(task)
        self._is_comparison = set(task.numbers.fact_of.tolist())
        self._at_the_end: dict[int, Any] = {}
        self._require_goal()
        self._require_balances()
        for constraint in self._net.ranges():
            self.model.add(self._meets(constraint))

    def _sum(self, weights: dict[int, int]) -> Any:
        counts = [self.counts[action] for action in weights]
        return cp_model.LinearExpr.weighted_sum(counts, list(weights.values()))

    def _meets(self, constraint: Constraint) -> Any:
        return self._sum(constraint.actions) >= self._net.at_the_start(constraint)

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
            if fact in self._net.forms:
                model.add(self._meets(self._net.reaching(fact))).only_enforce_if(holds(fact))
            elif fact in bodies and fact not in self._is_comparison:
                ways = [model.new_bool_var("") for _ in bodies[fact]]
                model.add_bool_or(ways).only_enforce_if(holds(fact))
                for way, body in zip(ways, bodies[fact], strict=True):
                    model.add_bool_and(list(map(holds, body))).only_enforce_if(way)

    def _require_balances(self) -> None:
        """No fact is used up more often than it is made, and each precondition is supplied."""
        users = self._task.precondition.transposed(self._task.facts)
        for fact, changes in enumerate(self._net.of_facts()):
            final = self._at_the_end.get(fact, 0)
            self.model.add(self._sum(changes) + int(fact in self._start) >= final)
            self._require_supply(users.row(fact), int(fact in self._start) - 1, changes)
        for fact in self._net.forms:
            reaching = self._net.reaching(fact)
            first = -self._net.at_the_start(reaching)
            self._require_supply(users.row(fact), first, reaching.actions)

    def _require_supply(self, users: list[int], first: int, gains: dict[int, int]) -> None:
        """If one of the users occurs, the gains alone must bring `first` up to 0."""
        if users and first < 0:
            is_used = self.model.new_bool_var("")
            self.model.add(self._sum(dict.fromkeys(users, 1)) == 0).only_enforce_if(~is_used)
            helpful = {action: gain for action, gain in gains.items() if gain > 0}
            self.model.add(self._sum(helpful) + first >= 0).only_enforce_if(is_used)

    def exclude(self, counts: list[int]) -> None:
        """Requires that some action occurs more often than this."""
        more = [self.model.new_bool_var("") for _ in counts]
        for flag, variable, count in zip(more, self.counts, counts, strict=True):
            self.model.add(variable > count).only_enforce_if(flag)
        self.model.add_bool_or(more)
