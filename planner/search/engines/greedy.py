"""Eager greedy best-first search."""

from planner.grounding.task.constants import DEAD_END, MAX_COST, CostOverflow
from planner.heuristics.base import Heuristic
from planner.heuristics.function import FunctionHeuristic
from planner.search.base import Search
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList, LongList
from planner.support.containers.open_list import OpenList


class Greedy(Search):
    """Evaluates each state when it is first generated, and expands the one with the least h, once.
    A cheaper path to a known state replaces the old one."""

    def __init__(self, context: SearchContext, heuristic: Heuristic) -> None:
        Search.__init__(self, context)
        self._heuristic = heuristic
        self._function = heuristic if isinstance(heuristic, FunctionHeuristic) else None
        self._open = OpenList(context.meter)
        self._g = LongList()
        self._h = IntList()
        context.initial_h = self._add_node(0, 0)

    def step(self) -> None:
        if not self._open.size:
            self.finished = True
            return
        node = self._open.pop()
        self.states.load(node, self.state)
        if self.task.is_goal(self.state):
            self.succeed(node)
            return
        g = self._g.items[node]
        if g > MAX_COST:
            raise CostOverflow("the cost of a path has passed 2^60")
        if self._function is not None:
            self._function.revise(self.state, 0)
        self.begin_expansion(node)
        for k in range(self.applicable.size):
            action = self.applicable.items[k]
            child = self.states.successor(node, self.state, action)
            child_g = g + self.task.cost.items[action]
            if child == self.parent.size:
                self.parent.push(node)
                self.action.push(action)
                self._add_node(child, child_g)
            elif child_g < self._g.items[child]:
                self.parent.items[child] = node
                self.action.items[child] = action
                self._g.items[child] = child_g

    def _add_node(self, node: int, g: int) -> int:
        """Evaluates and queues a node, and returns its h."""
        self.states.load(node, self.child)
        self._g.push(g)
        h = self._heuristic.evaluate(self.child)
        self._h.push(h)
        self.meter.evaluated += 1
        self.meter.dead_ends += h == DEAD_END
        if h != DEAD_END:
            if self._function is None:
                self._open.push(h, 0, node)
            else:
                self._open.push(self._function.major_key(node, 0), 0, node)
        return h

    def frontier(self) -> list[int]:
        return [node for _, node in self._open.entries()]

    def values(self, node: int) -> dict[str, int]:
        return {"g": self._g.items[node], "h": self._h.items[node]}
