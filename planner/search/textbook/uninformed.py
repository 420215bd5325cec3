"""Breadth-first and depth-first search."""

from planner.search.base import Search
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList


class BreadthFirst(Search):
    """Finds a plan with the fewest steps.

    Nodes are numbered in the order in which they are found, so the queue is just the next number.
    The goal is tested as soon as a node is generated. If `seeks_goal` is false, it visits every
    reachable state.
    """

    def __init__(self, context: SearchContext, seeks_goal: bool = True) -> None:
        Search.__init__(self, context)
        self._next = 0
        self.seeks_goal = seeks_goal
        if seeks_goal and context.task.is_goal(self.state):
            self.succeed(0)

    def step(self) -> None:
        if self._next == self.parent.size:
            self.finished = True
            return
        self._next += 1
        self.expand_blindly(self._next - 1)

    def frontier(self) -> list[int]:
        return list(range(self._next, self.parent.size))


class DepthFirst(Search):
    """Expands the newest node first, and no state twice. The goal is tested on generation."""

    def __init__(self, context: SearchContext) -> None:
        Search.__init__(self, context)
        self._stack = IntList([0])
        if context.task.is_goal(self.state):
            self.succeed(0)

    def step(self) -> None:
        if not self._stack.size:
            self.finished = True
            return
        node = self._stack.pop()
        first_child = self.parent.size
        self.expand_blindly(node)
        for child in range(self.parent.size - 1, first_child - 1, -1):
            self._stack.push(child)

    def frontier(self) -> list[int]:
        return list(reversed(self._stack.tolist()))
