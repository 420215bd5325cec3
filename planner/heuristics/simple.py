"""The heuristics that look only at the goal: blind, and goal count."""

from planner.grounding.task.constants import MAX_ESTIMATE
from planner.grounding.task.task import State, Task
from planner.heuristics.base import Heuristic
from planner.support.meter import Meter


class Blind(Heuristic):
    """Estimates 0 in a goal state, and the cost of the cheapest action in any other."""

    def __init__(self, task: Task, meter: Meter) -> None:
        Heuristic.__init__(self, task, meter)
        self._cheapest = min(min(task.cost.tolist(), default=0), MAX_ESTIMATE)

    def evaluate(self, state: State) -> int:
        return 0 if self.task.is_goal(state) else self._cheapest


class GoalCount(Heuristic):
    """The number of goals that do not hold, each taken to cost 1."""

    def __init__(self, task: Task, meter: Meter) -> None:
        Heuristic.__init__(self, task, meter)
        self._per_goal = min(task.cost_scale, MAX_ESTIMATE // max(task.goal.size, 1))

    def evaluate(self, state: State) -> int:
        self.meter.spend(self.task.goal.size)
        return self.task.unmet_goals(state) * self._per_goal
