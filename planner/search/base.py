"""What the forward searches share."""

from planner.run.meter import Meter
from planner.task.arrays import IntList
from planner.task.registry import StateRegistry
from planner.task.successors import SuccessorGenerator
from planner.task.task import State, Task


class Search:
    """A search that can be run a slice at a time. A *node* is the number of a registered state.

    A subclass overrides `step`. When `finished`, `plan` is a list of actions, or None if the search
    has proved that there is none.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self.task = task
        self.meter = meter
        self.finished = False
        self.plan: list[int] | None = None
        self.initial_h = -1
        self.states = StateRegistry(task, meter)
        self.successors = SuccessorGenerator(task, meter)
        self.parent = IntList([-1])
        self.action = IntList([-1])  # the one that leads from the parent
        self.state = State(task)
        self.child = State(task)
        self.applicable = IntList()
        self.states.load(0, self.state)

    def advance(self, work: int) -> bool:
        """Search for about this much work. True once finished."""
        until = self.meter.work + work
        while not self.finished and self.meter.work < until:
            self.step()
        return self.finished

    def step(self) -> None:
        raise NotImplementedError

    def why_no_plan(self) -> str:
        states = f"{self.states.count():,} state{'s' if self.states.count() > 1 else ''}"
        return f"The search space is exhausted: none of its {states} leads to the goal."

    def succeed(self, node: int) -> None:
        """Finish with the path to a goal node."""
        self.plan = []
        while self.parent.items[node] >= 0:
            self.plan.append(self.action.items[node])
            node = self.parent.items[node]
        self.plan.reverse()
        self.finished = True
