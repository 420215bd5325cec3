"""Breadth-first search."""

from planner.search.base import Search
from planner.search.toolkit import Toolkit


class BreadthFirst(Search):
    """Finds a plan with the fewest steps. Nodes are numbered in the order in which they are found,
    so the queue is just the next number. The goal is tested as soon as a node is generated."""

    def __init__(self, tools: Toolkit) -> None:
        Search.__init__(self, tools)
        self._next = 0
        if tools.task.is_goal(self.state):
            self.succeed(0)

    def step(self) -> None:
        node = self._next
        if node == self.parent.size:
            self.finished = True
            return
        self._next += 1
        self.meter.expanded += 1
        self.states.load(node, self.state)
        self.successors.collect(self.state, self.applicable)
        for k in range(self.applicable.size):
            action = self.applicable.items[k]
            child = self.states.successor(node, self.state, action)
            if child == self.parent.size:
                self.parent.push(node)
                self.action.push(action)
                self.states.load(child, self.child)
                if self.task.is_goal(self.child):
                    self.succeed(child)
                    return
