"""The goal-count heuristic."""

from planner.heuristics.base import Heuristic
from planner.run.meter import Meter
from planner.task.constants import MAX_ESTIMATE
from planner.task.task import State, Task


class GoalCount(Heuristic):
    """The number of goals that do not hold, each taken to cost 1."""

    def __init__(self, task: Task, meter: Meter) -> None:
        Heuristic.__init__(self, task, meter)
        self._per_goal = min(task.cost_scale, MAX_ESTIMATE // max(task.goal.size, 1))

    def evaluate(self, state: State) -> int:
        goal = self.task.goal
        unmet = 0
        for k in range(goal.size):
            if state.facts[self.task.variable_of.items[goal.items[k]]] != goal.items[k]:
                unmet += 1
        self.meter.spend(goal.size)
        return unmet * self._per_goal
