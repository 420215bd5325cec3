"""The FF heuristic (Hoffmann and Nebel 2001), with h_add's supporters (Keyder and Geffner 2008)."""

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import State, Task
from planner.heuristics.base import Heuristic
from planner.heuristics.relaxation.exploration import Exploration
from planner.heuristics.relaxation.relaxed_task import REAL_COSTS, Weights
from planner.support.containers.arrays import IntList, ints
from planner.support.meter import Meter


class HFF(Heuristic):
    """Returns the cost of a relaxed plan, with each action counted once.

    The plan has the best supporters of the goals, of their conditions, and so on. After a call,
    `wanted` has the facts that needed a supporter, and `steps` has one edge of the relaxed task for
    each action and axiom of the plan. `in_plan` flags the actions.
    """

    def __init__(self, task: Task, meter: Meter, weights: Weights = REAL_COSTS) -> None:
        Heuristic.__init__(self, task, meter)
        self.exploration = Exploration(task, meter, True, weights)
        self.wanted = IntList()
        self.steps = IntList()
        self.in_plan = ints(task.actions, 0)
        self.is_wanted = ints(task.facts, 0)

    def evaluate(self, state: State) -> int:
        return self.evaluate_for(state, self.task.goal, None)

    def evaluate_for(self, state: State, goals: IntList, choices: IntList | None) -> int:
        """Returns the estimate for `goals`, plus the nearest of the `choices` if there are any."""
        self._forget_plan()
        exploration = self.exploration
        if not exploration.run(state, goals, choices):
            return DEAD_END
        for k in range(goals.size):
            self._want(goals.items[k])
        if exploration.nearest >= 0:
            self._want(exploration.nearest)
        graph = exploration.graph
        total = supported = 0
        while supported < self.wanted.size:
            edge = exploration.supporter[self.wanted.items[supported]]
            supported += 1
            action, node = graph.edge_action.items[edge], graph.edge_node.items[edge]
            if action < 0:
                self.steps.push(edge)
            elif not self.in_plan[action]:
                self.in_plan[action] = 1
                self.steps.push(edge)
                total = min(total + graph.edge_cost.items[edge], MAX_ESTIMATE)
            for k in range(graph.conditions.start[node], graph.conditions.start[node + 1]):
                self._want(graph.conditions.items[k])
        self.meter.spend(15 * supported)
        return total

    def facts_used(self) -> list[int]:
        """Returns the facts that the last relaxed plan needs, including those that hold already."""
        graph = self.exploration.graph
        used = self.wanted.tolist()
        for k in range(self.wanted.size):
            edge = self.exploration.supporter[self.wanted.items[k]]
            used += graph.conditions.row(graph.edge_node.items[edge])
        return list(dict.fromkeys(used))

    def _want(self, fact: int) -> None:
        if not self.is_wanted[fact] and self.exploration.supporter[fact] >= 0:
            self.is_wanted[fact] = 1
            self.wanted.push(fact)

    def _forget_plan(self) -> None:
        for k in range(self.wanted.size):
            self.is_wanted[self.wanted.items[k]] = 0
        for k in range(self.steps.size):
            action = self.exploration.graph.edge_action.items[self.steps.items[k]]
            if action >= 0:
                self.in_plan[action] = 0
        self.wanted.size = self.steps.size = 0
