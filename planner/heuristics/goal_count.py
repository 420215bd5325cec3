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
        self.meter.spend(self.task.goal.size)
        return self.task.unmet_goals(state) * self._per_goal
