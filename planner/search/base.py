"""What the forward searches share."""

from planner.search.toolkit import Toolkit
from planner.task.arrays import IntList
from planner.task.registry import StateRegistry
from planner.task.task import State


class Search:
    """A search that can be run a slice at a time. A *node* is the number of a registered state.

    A subclass overrides `step`. When `finished`, `plan` is a list of actions, or None if the search
    has proved that there is none.
    """

    def __init__(self, tools: Toolkit) -> None:
        self.task = task = tools.task
        self.meter = meter = tools.meter
        self.finished = False
        self.plan: list[int] | None = None
        self.states = StateRegistry(task, meter)
        self.successors = tools.successors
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

    def succeed(self, node: int) -> None:
        """Finish with the path to a goal node."""
        self.plan = self.path_to(node)
        self.finished = True

    def path_to(self, node: int) -> list[int]:
        path = []
        while self.parent.items[node] >= 0:
            path.append(self.action.items[node])
            node = self.parent.items[node]
        path.reverse()
        return path
