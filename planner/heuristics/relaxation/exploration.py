"""Generalised Dijkstra over the relaxed task: the engine of h_max, h_add and h_FF."""

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import State, Task
from planner.heuristics.relaxation.relaxed_task import RelaxedTask, Weights
from planner.support.containers.arrays import IntList, Rows, ints, longs
from planner.support.meter import Meter

_GOAL, _CHOICE = 1, 2


class MonotoneQueue:
    """A priority queue for keys that never fall below the last one popped, which is `key`.

    Small keys go into buckets, each a linked stack, and the others into a binary heap. It holds
    `capacity` pushes between two calls of `clear`.

    It is in this module so that the C compiler can inline it into `Exploration`.
    """

    def __init__(self, buckets: int, capacity: int) -> None:
        self.key = 0
        self._top = ints(buckets, -1)
        self._highest = 0
        self._item = ints(capacity, 0)
        self._below = ints(capacity, 0)
        self._entries = 0
        self._heap = longs(capacity + 1, 0)  # key << 32 | item, with the root at 1
        self._heap_size = 0

    def clear(self) -> None:
        for key in range(self.key, self._highest + 1):
            self._top[key] = -1
        self.key = self._highest = self._entries = self._heap_size = 0

    def push(self, key: int, item: int) -> None:
        if key >= len(self._top):
            self._push_heap(key << 32 | item)
            return
        self._item[self._entries] = item
        self._below[self._entries] = self._top[key]
        self._top[key] = self._entries
        self._entries += 1
        self._highest = max(self._highest, key)

    def pop(self) -> int:
        """Removes and returns an item with the least key, or -1."""
        while self.key <= self._highest:
            entry = self._top[self.key]
            if entry >= 0:
                self._top[self.key] = self._below[entry]
                return self._item[entry]
            self.key += 1
        return self._pop_heap() if self._heap_size else -1

    def _push_heap(self, entry: int) -> None:
        self._heap_size += 1
        hole = self._heap_size
        while hole > 1 and self._heap[hole >> 1] > entry:
            self._heap[hole] = self._heap[hole >> 1]
            hole >>= 1
        self._heap[hole] = entry

    def _pop_heap(self) -> int:
        least, last = self._heap[1], self._heap[self._heap_size]
        self._heap_size -= 1
        hole = 1
        while 2 * hole <= self._heap_size:
            child = 2 * hole
            child += self._heap[child + 1] < self._heap[child]
            if last <= self._heap[child]:
                break
            self._heap[hole] = self._heap[child]
            hole = child
        self._heap[hole] = last
        self.key = least >> 32
        return least & 0x7FFFFFFF


class Exploration:
    """Computes `cost[fact]`, and the edge that is its `supporter`, until all goals have theirs.

    Facts are settled in order of cost. A conjunction fires when its last fact settles, at the sum
    of their costs if `additive` and otherwise at their maximum, which is the last one's. Its
    *counter* has that sum in its high bits and the number of unsettled facts in its low bits, so
    one addition updates both.

    The facts of the state cost 0, or their entry in `delays` if that is set.
    """

    def __init__(self, task: Task, meter: Meter, additive: bool, weights: Weights) -> None:
        if task.numbers is None:
            self.graph = RelaxedTask(task, meter, weights)
        else:
            from planner.heuristics.relaxation.subgoaling import NumericRelaxedTask

            self.graph = NumericRelaxedTask(task, meter, weights, not additive)
        self.cost = ints(task.facts, DEAD_END)
        self.supporter = ints(task.facts, -1)
        self.nearest = -1
        self.delays: IntList | None = None
        self.additive = additive
        self._meter = meter
        self._role = ints(task.facts, 0)
        self._queue = MonotoneQueue(
            4 * task.facts + 256, self.graph.edge_fact.size + task.variables
        )
        self._prepare()

    def _prepare(self) -> None:
        """Numbers the conjunctions, and lists in `watchers` those that contain each fact.

        Conjunction i is node `root + 1 + i`.
        """
        graph = self.graph
        conjunctions = Rows()
        for node in range(graph.root + 1, graph.conditions.count):
            conjunctions.copy_row(graph.conditions, node)
        self.watchers = conjunctions.transposed(len(self.cost))
        self._counter = longs(conjunctions.count, 0)
        self._initial_counter = longs(conjunctions.count, 0)
        self._ready = ints(conjunctions.count + 1, 0)
        longest = 0
        for conjunction in range(conjunctions.count):
            self._initial_counter[conjunction] = conjunctions.length(conjunction)
            longest = max(longest, self._initial_counter[conjunction])
        self._count_bits = 1
        while longest >> self._count_bits:
            self._count_bits += 1
        self._ceiling = MAX_ESTIMATE >> max(0, 2 * self._count_bits - 32)  # no tally overflows

    def run(self, state: State, goals: IntList, choices: IntList | None) -> bool:
        """Explores until all `goals` are settled, and one of the `choices` if there are any.

        That choice becomes `nearest`. It returns False if they cannot all be reached.
        """
        self.graph.update_costs(state)
        self._start(state)
        self._assign(goals, _GOAL)
        self._assign(choices, _CHOICE)
        unsettled = self._settle(goals.size + (1 if choices is not None and choices.size else 0))
        self._assign(goals, 0)
        self._assign(choices, 0)
        if self.delays is not None:
            for variable in range(len(state.facts)):
                self.supporter[state.facts[variable]] = -1
        return unsettled == 0

    def complete(self) -> None:
        """Goes on with the last run, until all that can be reached is settled."""
        self._settle(1)

    def _assign(self, facts: IntList | None, role: int) -> None:
        if facts is not None:
            for k in range(facts.size):
                self._role[facts.items[k]] = role

    def _settle(self, unsettled_goals: int) -> int:
        queue, watchers = self._queue, self.watchers
        count_mask = (1 << self._count_bits) - 1
        work = len(self._counter) // 4 + len(self.cost)
        while unsettled_goals:
            fact = queue.pop()
            if fact < 0:
                break
            cost = queue.key
            if cost > self.cost[fact]:
                continue
            if self._role[fact] == _GOAL:
                unsettled_goals -= 1
            elif self._role[fact] == _CHOICE and self.nearest < 0:
                self.nearest = fact
                unsettled_goals -= 1
            self._fire(fact, cost)
            change = (cost << self._count_bits) - 1 if self.additive else -1
            ready = 0
            begin, end = watchers.start[fact], watchers.start[fact + 1]
            for k in range(begin, end):
                conjunction = watchers.items[k]
                counter = self._counter[conjunction] + change
                self._counter[conjunction] = counter
                # Written always and kept only if complete: a branch here would be unpredictable.
                self._ready[ready] = conjunction
                ready += counter & count_mask == 0
            for k in range(ready):
                conjunction = self._ready[k]
                total = self._counter[conjunction] >> self._count_bits if self.additive else cost
                self._fire(self.graph.root + 1 + conjunction, total)
            work += 10 + end - begin + 4 * ready
        self._meter.spend(work)
        return unsettled_goals

    def _start(self, state: State) -> None:
        self.nearest = -1
        self._queue.clear()
        self._counter[:] = self._initial_counter
        for fact in range(len(self.cost)):
            self.cost[fact] = DEAD_END
        for variable in range(len(state.facts)):
            fact = state.facts[variable]
            cost = 0 if self.delays is None else self.delays.items[fact]
            self.cost[fact] = cost
            self.supporter[fact] = -1
            if self.graph.is_needed[fact]:
                self._queue.push(cost, fact)
        self._fire(self.graph.root, 0)

    def _fire(self, node: int, node_cost: int) -> None:
        for edge in range(self.graph.edge_fact.start[node], self.graph.edge_fact.start[node + 1]):
            fact = self.graph.edge_fact.items[edge]
            cost = min(node_cost + self.graph.edge_cost.items[edge], self._ceiling)
            if cost < self.cost[fact]:
                self.cost[fact] = cost
                self.supporter[fact] = edge
                self._queue.push(cost, fact)
