"""Lazy greedy search with preferred actions, as in LAMA, and optionally with lookahead."""

from planner.grounding.task.constants import DEAD_END
from planner.grounding.task.registry import StateRegistry
from planner.heuristics.landmarks.count import LandmarkCount
from planner.heuristics.novelty import Novelty
from planner.search.base import Pruning
from planner.search.context import SearchContext
from planner.search.engines.lazy import LazySearch
from planner.search.engines.lookahead import Lookahead
from planner.support.containers.arrays import IntList, Rows
from planner.support.containers.open_list import Alternation

_FF, _FF_PREFERRED, _LANDMARKS, _LANDMARKS_PREFERRED = 0, 1, 2, 3


class LazyGreedy(LazySearch):
    """Expands states greedily, and queues each edge under the estimates of its parent.

    Each heuristic has one queue of all edges and one of the preferred edges. A new best estimate
    gives the preferred queues extra turns. A state in which only one action applies is passed
    through with no estimate, so a move that a domain spells out in many steps counts as one.

    With `landmarks`, their queue of all edges is ordered by novelty first, as in NOLAN (Corrêa and
    Seipp 2025). With `lookahead`, the state that the relaxed plan leads to is expanded at once, and
    the node's action is the complement of a row of `_lookahead_paths`.
    """

    def __init__(self, context: SearchContext, seed: int, landmarks: bool, lookahead: bool) -> None:
        LazySearch.__init__(self, context, context.hff, seed)
        task, meter = context.task, context.meter
        self.goals = task.goal
        self.choices = IntList()
        self._simulator = context.simulator
        self._lookahead = _lookahead_for(context) if lookahead else None
        self._landmarks = None
        if landmarks:
            self._landmarks = LandmarkCount(task, context.landmarks, context.goal_order, meter)
            self._novelty = Novelty(task, meter)
        self._passed = IntList()  # the facts gained on the way to the next node
        self._forced_left = self._most_forced = (
            meter.tuning.forced_moves if task.numbers is None else 0
        )
        self._round = 0
        self._orbits: Pruning | None = None
        self._reached_in = IntList([0])  # for each node, the last round that reached it
        self.restart(0)

    def restart(self, node: int) -> None:
        """Forgets the search so far, and begins a new round from `node`, which is in `state`."""
        self._round += 1
        self._reached_in.items[node] = self._round
        self.parent.items[node] = -1
        self.edge_parent.size = self.edge_action.size = 0
        self._queues = Alternation(2 if self._landmarks is None else 4, self.meter)
        self._lookahead_paths = Rows()
        self._best_h = self._best_count = self._h_before_lookahead = DEAD_END
        self._next = node
        self.meter.spend(5000)

    def merge_by(self, orbits: Pruning) -> None:
        """From now on, it expands no state that is symmetric to one that it has expanded."""
        self._orbits, self._canonical = orbits, StateRegistry(self.task, self.meter)

    def _is_symmetric_to_another(self) -> bool:
        if self._orbits is None:
            return False
        self.child.copy_from(self.state)
        self._orbits.canonicalise(self.child)
        known = self._canonical.count()
        return 0 < self._canonical.insert(self.child) < known  # 0 is there from the start

    def step(self) -> None:
        node = self._next
        self._next = -1
        if node < 0:
            node = self._pop()
            self._h_before_lookahead = DEAD_END
        if node >= 0:
            self.visit(node)

    def exhausted(self) -> None:
        self.finished = True

    def _pop(self) -> int:
        edge = self._queues.pop()
        if edge < 0:
            self.exhausted()
            return -1
        parent, action = self.edge_parent.items[edge], self.edge_action.items[edge]
        node = self.follow(edge)
        if node < 0 or not self._record_path(node, parent, action):
            return -1
        self._simulator.apply(self.state, action)
        self._passed = self._simulator.gained
        return node

    def _record_path(self, node: int, parent: int, action: int) -> bool:
        """Records the way to a node. Returns False if this round has been there already."""
        if node == self.parent.size:
            self.parent.push(-1)
            self.action.push(-1)
            self._reached_in.push(0)
        if self._reached_in.items[node] == self._round:
            return False
        self._reached_in.items[node] = self._round
        self.parent.items[node] = parent
        self.action.items[node] = action
        return True

    def visit(self, node: int) -> None:
        if self.task.is_goal(self.state):
            self.succeed(node)
            return
        count = 0
        if self._landmarks is not None:
            count = self._landmarks.evaluate(self.parent.items[node], self.state, self._passed)
        if self._is_symmetric_to_another() or (self._forced_left and self._has_no_choice(node)):
            return
        self._forced_left = self._most_forced
        h = self.hff.evaluate_for(self.state, self.goals, self.choices)
        self.meter.evaluated += 1
        if h == DEAD_END:
            return
        self.add_edges(node)
        self._enqueue(h, count)
        if self._lookahead is not None and h < self._h_before_lookahead:
            self._h_before_lookahead = h
            self._look_ahead(node)

    def _has_no_choice(self, node: int) -> bool:
        """Returns whether just one action applies, and if so makes its result the next node."""
        self.successors.collect(self.state, self.applicable)
        if self.applicable.size != 1:
            return False
        self.begin_expansion(node)
        self._forced_left -= 1
        action = self.applicable.items[0]
        child = self.states.successor(node, self.state, action)
        if self._record_path(child, node, action):
            self._simulator.apply(self.state, action)
            self._passed, self._next = self._simulator.gained, child
        return True

    def _enqueue(self, h: int, count: int) -> None:
        queues = self._queues
        begin, middle, end = self.first_edge, self.preferred_end, self.edge_action.size
        is_record = h < self._best_h or count < self._best_count
        self._best_h, self._best_count = min(self._best_h, h), min(self._best_count, count)
        queues.queue(_FF).push_range(h, 0, begin, end)
        queues.queue(_FF_PREFERRED).push_range(h, 0, begin, middle)
        queues.boost(_FF_PREFERRED, self.boost if is_record else 0)
        if self._landmarks is not None:
            self._novelty.load(self.state)
            novelty = self._novelty.measure(count, 0, self._passed)
            queues.queue(_LANDMARKS).push_range(novelty, count, begin, end)
            queues.queue(_LANDMARKS_PREFERRED).push_range(count, 0, begin, middle)
            queues.boost(_LANDMARKS_PREFERRED, self.boost if is_record else 0)

    def _look_ahead(self, node: int) -> None:
        lookahead = self._lookahead
        assert lookahead is not None
        lookahead.run(self.state, self.goals, self.choices)
        if not lookahead.path.size:
            return
        end = self.states.insert(self.state)
        self.meter.generated += 1
        if self._record_path(end, node, ~self._lookahead_paths.count):
            for k in range(lookahead.path.size):
                self._lookahead_paths.push(lookahead.path.items[k])
            self._lookahead_paths.end_row()
            self._passed = lookahead.passed
            self._next = end
            is_long = lookahead.path.size > self.meter.tuning.long_lookahead
            if is_long and self.task.is_goal(self.state):
                self.succeed(end)

    def path_to(self, node: int) -> list[int]:
        path = []
        for action in LazySearch.path_to(self, node):
            path += [action] if action >= 0 else self._lookahead_paths.row(~action)
        return path


def _lookahead_for(context: SearchContext) -> Lookahead:
    if context.task.numbers is None:
        return Lookahead(context)
    from planner.search.engines.numeric_lookahead import NumericLookahead

    return NumericLookahead(context)
