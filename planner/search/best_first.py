"""Eager best-first search: greedy search and A*."""

from planner.heuristics.base import Heuristic
from planner.search.base import Search
from planner.search.open_list import OpenList
from planner.search.toolkit import Toolkit
from planner.task.arrays import IntList, LongList
from planner.task.constants import DEAD_END, MAX_COST


class BestFirst(Search):
    """Evaluates each state when it is first generated, and tests for the goal on expansion.

    Greedy search orders nodes by h, and expands each once. A* orders them by g + h and then by h,
    and reopens a node whenever it finds a cheaper path to it. The older entry stays in the open
    list, and is known by its out-of-date key.
    """

    def __init__(self, tools: Toolkit, heuristic: Heuristic, greedy: bool) -> None:
        Search.__init__(self, tools)
        self._heuristic = heuristic
        self._greedy = greedy
        self._open = OpenList(tools.meter)
        self._g = LongList()
        self._h = IntList()
        self._add_node(0, 0)
        if tools.initial_h is None:
            tools.initial_h = self._h.items[0]

    def step(self) -> None:
        if not self._open.size:
            self.finished = True
            return
        node = self._open.pop()
        g = self._g.items[node]
        if not self._greedy and g + self._h.items[node] != self._open.major:
            return
        self.states.load(node, self.state)
        if self.task.is_goal(self.state):
            self.succeed(node)
            return
        if g > MAX_COST:
            raise OverflowError("the cost of a path has passed 2^60")
        self.meter.expanded += 1
        self.successors.collect(self.state, self.applicable)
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
                if not self._greedy:
                    self._enqueue(child)

    def _add_node(self, node: int, g: int) -> None:
        self.states.load(node, self.child)
        self._g.push(g)
        self._h.push(self._heuristic.evaluate(self.child))
        self.meter.evaluated += 1
        self._enqueue(node)

    def _enqueue(self, node: int) -> None:
        h = self._h.items[node]
        if h != DEAD_END:
            self._open.push(h if self._greedy else self._g.items[node] + h, h, node)
