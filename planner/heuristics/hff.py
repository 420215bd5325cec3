"""The FF heuristic (Hoffmann and Nebel 2001), with h_add's supporters (Keyder and Geffner 2008)."""

from planner.heuristics.base import Heuristic
from planner.heuristics.exploration import Exploration
from planner.run.meter import Meter
from planner.task.arrays import IntList, ints
from planner.task.constants import DEAD_END, MAX_ESTIMATE
from planner.task.task import State, Task


class HFF(Heuristic):
    """The cost of a relaxed plan: the supporters of the goals, of their preconditions and so on,
    with each action counted once. After a call, `relaxed_plan` holds its actions."""

    def __init__(self, task: Task, meter: Meter) -> None:
        Heuristic.__init__(self, task, meter)
        self.relaxed_plan = IntList()
        self._exploration = Exploration(task, meter, additive=True)
        self._in_plan = ints(task.actions, 0)
        self._wanted = ints(task.facts, 0)  # the facts that need a supporter, in order of discovery
        self._wanted_count = 0
        self._is_wanted = ints(task.facts, 0)

    def evaluate(self, state: State) -> int:
        self._forget_plan()
        if not self._exploration.run(state):
            return DEAD_END
        graph = self._exploration.graph
        for k in range(self.task.goal.size):
            self._want(self.task.goal.items[k])
        total = supported = 0
        while supported < self._wanted_count:
            edge = self._exploration.supporter[self._wanted[supported]]
            supported += 1
            action, node = graph.edge_action.items[edge], graph.edge_node.items[edge]
            if action >= 0 and not self._in_plan[action]:
                self._in_plan[action] = 1
                self.relaxed_plan.push(action)
                total = min(total + graph.edge_cost.items[edge], MAX_ESTIMATE)
            if node < graph.root:
                self._want(node)
            elif node > graph.root:
                row = node - graph.root - 1
                for k in range(graph.conjunctions.start[row], graph.conjunctions.start[row + 1]):
                    self._want(graph.conjunctions.items[k])
        return total

    def _want(self, fact: int) -> None:
        if not self._is_wanted[fact] and self._exploration.supporter[fact] >= 0:
            self._is_wanted[fact] = 1
            self._wanted[self._wanted_count] = fact
            self._wanted_count += 1

    def _forget_plan(self) -> None:
        for k in range(self._wanted_count):
            self._is_wanted[self._wanted[k]] = 0
        for k in range(self.relaxed_plan.size):
            self._in_plan[self.relaxed_plan.items[k]] = 0
        self._wanted_count = self.relaxed_plan.size = 0
