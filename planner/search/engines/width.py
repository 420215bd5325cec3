"""Best-first width search (Lipovetzky and Geffner 2017)."""

from planner.grounding.task.constants import DEAD_END
from planner.heuristics.novelty import Novelty
from planner.search.base import Search
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList, LongList, Rows, ints
from planner.support.containers.bitsets import bit_count
from planner.support.containers.open_list import OpenList

_MOST_RELEVANT_FACTS = 62


class BestFirstWidth(Search):
    """Orders nodes by novelty, then by the goals that they miss, then by depth.

    Novelty is measured among the nodes that miss as many goals, and have passed as many *relevant
    facts*: the first facts of a relaxed plan. That plan is made anew only when a goal is gained, so
    a node costs far less than a call of h_FF. A node's `_passed` has a bit for each relevant fact
    in its row of `_relevant`.

    A `narrow` search has no relevant facts, and counts only the pairs that some action needs. So it
    wins where relaxed plans mislead. It soon runs out of novel nodes. Then it forgets what it has
    seen, and goes on from a deep node that misses few goals, though not always the fewest.
    """

    def __init__(self, context: SearchContext, narrow: bool = False) -> None:
        Search.__init__(self, context)
        task = context.task
        self._hff = context.hff
        self._simulator = context.simulator
        self._novelty = Novelty(task, context.meter, narrow)
        self._narrow = narrow
        self._narrow_noise = context.meter.tuning.narrow_noise
        self._open = OpenList(context.meter)
        self._relevant = Rows()
        self._row = IntList([-1])  # for each node; -1 if it needs a relaxed plan of its own
        self._passed = LongList()
        self._depth = IntList([0])
        self._bit_of = ints(task.facts, -1)
        self._is_goal = context.goal_flags
        self._passed.push(0)
        self._open.push(0, 0, 0)
        if task.is_goal(self.state):
            self.succeed(0)

    def step(self) -> None:
        if not self._open.size:
            self.finished = True
            return
        node = self._open.pop()
        if self._narrow and self._open.major >= 3 * (self.task.goal.size + 1):
            self._novelty.forget()
        self.states.load(node, self.state)
        if self._row.items[node] < 0 and not self._choose_relevant_facts(node):
            return
        self.meter.spend(200 + 3 * len(self.state.facts))
        missing = self.task.unmet_goals(self.state)
        self._novelty.load(self.state)
        self.begin_expansion(node)
        self._number_relevant_facts(self._row.items[node], True)
        for k in range(self.applicable.size):
            child = self.states.successor(node, self.state, self.applicable.items[k])
            if child == self.parent.size and not self.finished:
                self._add_child(node, self.applicable.items[k], missing)
        self._number_relevant_facts(self._row.items[node], False)

    def _choose_relevant_facts(self, node: int) -> bool:
        """Takes the node's relevant facts from a new relaxed plan. Returns False at a dead end."""
        self.meter.evaluated += 1
        if self._hff.evaluate(self.state) == DEAD_END:
            return False
        by_cost = []
        for k in range(0 if self._narrow else self._hff.wanted.size):
            fact = self._hff.wanted.items[k]
            by_cost.append((self._hff.exploration.cost[fact], fact))
        by_cost.sort()
        for _, fact in by_cost[:_MOST_RELEVANT_FACTS]:
            self._relevant.push(fact)
        self._row.items[node] = self._relevant.count
        self._relevant.end_row()
        self.meter.spend(100 * len(by_cost))
        return True

    def _number_relevant_facts(self, row: int, in_use: bool) -> None:
        first = self._relevant.start[row]
        for k in range(first, self._relevant.start[row + 1]):
            self._bit_of[self._relevant.items[k]] = k - first if in_use else -1

    def _add_child(self, node: int, action: int, missing_before: int) -> None:
        self._simulator.apply(self.state, action)
        gained, lost = self._simulator.gained, self._simulator.lost
        self._simulator.undo(self.state)
        missing, passed, one = missing_before, self._passed.items[node], 1
        for k in range(gained.size):
            missing += self._is_goal[lost.items[k]] - self._is_goal[gained.items[k]]
            if self._bit_of[gained.items[k]] >= 0:
                passed |= one << self._bit_of[gained.items[k]]
        child, has_gained_goal = self.parent.size, missing < missing_before
        passed = 0 if has_gained_goal else passed
        self.parent.push(node)
        self.action.push(action)
        self._row.push(-1 if has_gained_goal else self._row.items[node])
        self._passed.push(passed)
        self._depth.push(self._depth.items[node] + 1)
        if missing == 0:
            self.succeed(child)
            return
        self._novelty.toggle(gained, lost)
        novelty = self._novelty.measure(missing, bit_count(passed), gained)
        self._novelty.toggle(gained, lost)
        rank, depth = novelty * (self.task.goal.size + 1) + missing, self._depth.items[child]
        if self._narrow and novelty == 3:
            rank, depth = rank + child * 48271 % 1009 % self._narrow_noise, 0x7FFFFFFF - depth
        self._open.push(rank, depth, child)
        self.meter.spend(60)
