"""Lazy weighted A* under a cost bound, for improving on a plan."""

from planner.grounding.task.constants import DEAD_END
from planner.search.context import SearchContext
from planner.search.engines.lazy import LazySearch
from planner.support.containers.arrays import LongList
from planner.support.containers.open_list import Alternation

_ALL, _PREFERRED = 0, 1


class LazyWeighted(LazySearch):
    """Looks for a plan that costs less than `bound`, which may be lowered as it goes. The key of an
    edge is g after it, plus the parent's h_FF times `percent` / 100.

    It prunes on g alone and reopens nodes, so if it finds nothing there is no such plan.
    """

    def __init__(self, context: SearchContext, seed: int, percent: int, bound: int) -> None:
        LazySearch.__init__(self, context, context.costed_hff, seed)
        self.bound = bound
        self._percent = percent
        self._queues = Alternation(2, context.meter)
        self._g = LongList()
        self._best_h = DEAD_END
        self._g.push(0)
        if bound > 0:
            self._visit(0)

    def step(self) -> None:
        edge = self._queues.pop()
        if edge < 0:
            self.finished = True
            return
        parent, action = self.edge_parent.items[edge], self.edge_action.items[edge]
        self.meter.spend(20)
        if parent < 0:
            return
        g = self._g.items[parent] + self.task.cost.items[action]
        if g >= self.bound:
            return
        node = self.follow(edge)
        if node == self.parent.size:
            self.parent.push(parent)
            self.action.push(action)
            self._g.push(g)
        elif g < self._g.items[node]:
            self.parent.items[node] = parent
            self.action.items[node] = action
            self._g.items[node] = g
        else:
            return
        self.states.load(node, self.state)
        self._visit(node)

    def _visit(self, node: int) -> None:
        if self.task.is_goal(self.state):
            self.succeed(node)
            return
        h = self.hff.evaluate(self.state)
        self.meter.evaluated += 1
        if h == DEAD_END:
            return
        if h < self._best_h:
            self._best_h = h
            self._queues.boost(_PREFERRED, self.boost)
        self.add_edges(node)
        for edge in range(self.first_edge, self.edge_action.size):
            g = self._g.items[node] + self.task.cost.items[self.edge_action.items[edge]]
            if g < self.bound:
                key = g + h * self._percent // 100
                self._queues.queue(_ALL).push(key, h, edge)
                if edge < self.preferred_end:
                    self._queues.queue(_PREFERRED).push(key, h, edge)
        self.meter.spend(20 * self.applicable.size)
