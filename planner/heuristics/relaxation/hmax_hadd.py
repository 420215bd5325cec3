"""The max heuristic and the additive heuristic (Bonet and Geffner 2001)."""

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import State, Task
from planner.heuristics.base import Heuristic
from planner.heuristics.relaxation.exploration import Exploration
from planner.heuristics.relaxation.relaxed_task import REAL_COSTS
from planner.support.containers.arrays import IntList
from planner.support.meter import Meter


class HMax(Heuristic):
    """The relaxed cost of the costliest goal.

    A set of facts costs as much as its costliest member.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        Heuristic.__init__(self, task, meter)
        self._exploration = Exploration(task, meter, additive=False, weights=REAL_COSTS)

    def evaluate(self, state: State) -> int:
        return self.evaluate_for(state, self.task.goal)

    def evaluate_for(self, state: State, goals: IntList) -> int:
        if not self._exploration.run(state, goals, None):
            return DEAD_END
        costliest = 0
        for k in range(goals.size):
            costliest = max(costliest, self._exploration.cost[goals.items[k]])
        return costliest


class HAdd(Heuristic):
    """The sum of the goals' relaxed costs, where a set of facts costs the sum of its members."""

    def __init__(self, task: Task, meter: Meter) -> None:
        Heuristic.__init__(self, task, meter)
        self._exploration = Exploration(task, meter, additive=True, weights=REAL_COSTS)

    def evaluate(self, state: State) -> int:
        return self.evaluate_for(state, self.task.goal)

    def evaluate_for(self, state: State, goals: IntList) -> int:
        if not self._exploration.run(state, goals, None):
            return DEAD_END
        total = 0
        for k in range(goals.size):
            total = min(total + self._exploration.cost[goals.items[k]], MAX_ESTIMATE)
        return total
