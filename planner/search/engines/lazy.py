"""Defines the base class of the lazy searches, which use deferred evaluation."""

from planner.heuristics.relaxation.hff import HFF
from planner.search.base import Search
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList


class LazySearch(Search):
    """A search that queues edges, and builds a state only when an edge is popped.

    The edges of the node expanded last are those from `first_edge` on. The preferred ones, whose
    actions are in the relaxed plan, end at `preferred_end`. A seed other than 0 shuffles them.
    """

    def __init__(self, context: SearchContext, hff: HFF, seed: int) -> None:
        Search.__init__(self, context)
        self.hff = hff
        self.boost = context.meter.tuning.preferred_boost
        self.edge_parent = IntList()
        self.edge_action = IntList()
        self.first_edge = 0
        self.preferred_end = 0
        self._random = seed % 0x7FFFFFFF

    def add_edges(self, node: int) -> None:
        """Expands the node in `state`, on which h_FF has just been called."""
        self.begin_expansion(node)
        self.narrow_actions()
        if self._random:
            self._shuffle(self.applicable)
        if self.edge_action.size + self.applicable.size > 0x7FFFFFFF:
            raise MemoryError("more edges than 31-bit numbers can name")
        self.first_edge = self.edge_action.size
        self._add_edges_flagged(node, 1)
        self.preferred_end = self.edge_action.size
        self._add_edges_flagged(node, 0)
        self.meter.spend(100 + 8 * self.applicable.size)

    def narrow_actions(self) -> None:
        """An incomplete search may take some actions out of `applicable`."""

    def _add_edges_flagged(self, node: int, preferred: int) -> None:
        for k in range(self.applicable.size):
            if self.hff.in_plan[self.applicable.items[k]] == preferred:
                self.edge_parent.push(node)
                self.edge_action.push(self.applicable.items[k])

    def _shuffle(self, actions: IntList) -> None:
        """Shuffles by the method of Fisher and Yates, with the generator of Park and Miller."""
        for last in range(1, actions.size):
            self._random = self._random * 48271 % 0x7FFFFFFF
            other = self._random % (last + 1)
            actions.items[last], actions.items[other] = actions.items[other], actions.items[last]

    def follow(self, edge: int) -> int:
        """Returns the node that an edge leads to, or -1 if another queue has already had this edge.

        Afterwards `state` holds the edge's parent.
        """
        parent = self.edge_parent.items[edge]
        self.meter.spend(20)
        if parent < 0:
            return -1
        self.edge_parent.items[edge] = -1
        self.states.load(parent, self.state)
        self.meter.spend(len(self.state.facts))
        return self.states.successor(parent, self.state, self.edge_action.items[edge])
