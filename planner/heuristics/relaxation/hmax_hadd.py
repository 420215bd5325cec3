"""The max heuristic and the additive heuristic (Bonet and Geffner 2001)."""

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import State, Task
from planner.heuristics.base import Heuristic
from planner.heuristics.relaxation.exploration import Exploration
from planner.heuristics.relaxation.relaxed_task import REAL_COSTS
from planner.support.containers.arrays import IntList
from planner.support.meter import Meter


class HMax(Heuristic):
    """The relaxed cost of the goal, where a set of facts costs as much as its costliest member."""

    def __init__(self, task: Task, meter: Meter, additive: bool = False) -> None:
        Heuristic.__init__(self, task, meter)
        self._exploration = Exploration(task, meter, additive, REAL_COSTS)
        self._additive = additive

    def evaluate(self, state: State) -> int:
        return self.evaluate_for(state, self.task.goal)

    def evaluate_for(self, state: State, goals: IntList) -> int:
        if not self._exploration.run(state, goals, None):
            return DEAD_END
        total = 0
        for k in range(goals.size):
            cost = self._exploration.cost[goals.items[k]]
            total = min(total + cost, MAX_ESTIMATE) if self._additive else max(total, cost)
        return total


class HAdd(HMax):
    """The relaxed cost of the goal, where a set of facts costs the sum of its members."""

    def __init__(self, task: Task, meter: Meter) -> None:
        HMax.__init__(self, task, meter, additive=True)
