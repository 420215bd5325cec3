"""Defines the base class of the heuristics."""

from planner.grounding.task.task import State, Task
from planner.support.meter import Meter


class Heuristic:
    """Estimates the cost from a state to the goal, in the task's scaled costs.

    The estimate is at most MAX_ESTIMATE, or DEAD_END if the goal is provably out of reach. A
    subclass overrides `evaluate` and charges its work to the meter. It needs a `.pxd` file only to
    be compiled. The other two methods let a heuristic save work under A*.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self.task = task
        self.meter = meter

    def evaluate(self, state: State) -> int:
        raise NotImplementedError

    def revise(self, state: State, estimate: int) -> int:
        """Returns a new estimate just before expansion. If it is higher, A* requeues the state."""
        return estimate

    def evaluate_successor(self, state: State, action: int) -> int:
        """Returns an estimate for `state`, which `action` leads to from the state last revised."""
        return self.evaluate(state)
