"""Fact landmarks by label propagation (Zhu and Givan 2003)."""

from planner.grounding.task.task import State
from planner.heuristics.relaxation.hff import HFF
from planner.support.containers.arrays import IntList, Rows, ints
from planner.support.containers.bitsets import BitSets
from planner.support.meter import Meter

_UNREACHED, _CHANGED, _SETTLED = 0, 1, 2


class Landmarks:
    """Finds `facts` that are true at some point of every plan, and orders between them.

    Row i of `needed_by` has the landmarks that can first be reached only from a state in which
    `facts[i]` holds. These are the greedy-necessary orders.

    The label of a fact is the set of facts that every relaxed plan for it uses. Only those that
    one relaxed plan for the goal uses can be landmarks, so labels are bit sets over just these.
    """

    def __init__(self, hff: HFF, initial: State, meter: Meter) -> None:
        self._task = hff.task
        self._graph = hff.exploration.graph
        self._watchers = hff.exploration.watchers
        self._meter = meter
        hff.evaluate(initial)
        bits = meter.tuning.landmark_label_bits
        bits = min(bits, meter.budget.memory or bits)  # so they take an eighth of a limit at most
        most = max(64, bits // max(1, hff.task.facts))
        self._candidates = IntList(hff.facts_used()[:most])
        self._bit_of = ints(hff.task.facts, -1)
        meter.budget.reserve(hff.task.facts * self._candidates.size // 8)
        self._labels = BitSets(hff.task.facts, self._candidates.size)
        self._label = BitSets(1, self._candidates.size)  # that of the node that is firing
        self._state = ints(hff.task.facts, _UNREACHED)
        self._propagate(initial)
        self._collect()

    def _propagate(self, initial: State) -> None:
        graph, watchers = self._graph, self._watchers
        for bit in range(self._candidates.size):
            self._bit_of[self._candidates.items[bit]] = bit
        unreached = ints(graph.conditions.count - graph.root - 1, 0)
        for conjunction in range(len(unreached)):
            unreached[conjunction] = graph.conditions.length(graph.root + 1 + conjunction)
        was_popped = ints(len(self._state), 0)
        due_in_round = ints(len(unreached), 0)
        self._changed = IntList()
        for variable in range(len(initial.facts)):
            self._offer(initial.facts[variable])
        self._fire(graph.root)
        rounds = 0
        while self._changed.size:
            rounds += 1
            facts, due = self._changed, IntList()
            self._changed = IntList()
            for i in range(facts.size):
                fact = facts.items[i]
                self._state[fact] = _SETTLED
                self._fire(fact)
                self._meter.spend(watchers.length(fact))
                for k in range(watchers.start[fact], watchers.start[fact + 1]):
                    conjunction = watchers.items[k]
                    unreached[conjunction] -= 1 - was_popped[fact]
                    if not unreached[conjunction] and due_in_round[conjunction] != rounds:
                        due_in_round[conjunction] = rounds
                        due.push(conjunction)
                was_popped[fact] = 1
            for i in range(due.size):
                self._fire(graph.root + 1 + due.items[i])

    def _fire(self, node: int) -> None:
        graph = self._graph
        self._label.clear(0)
        for k in range(graph.conditions.start[node], graph.conditions.start[node + 1]):
            self._label.unite(0, self._labels, graph.conditions.items[k])
        for edge in range(graph.edge_fact.start[node], graph.edge_fact.start[node + 1]):
            self._offer(graph.edge_fact.items[edge])
        size = graph.conditions.length(node) + graph.edge_fact.length(node)
        self._meter.spend(size * (4 + (self._label.words + 1) // 2))

    def _offer(self, fact: int) -> None:
        """Intersects the fact's label with that of the firing node.

        A fact stays in its own label.
        """
        labels, bit = self._labels, self._bit_of[fact]
        is_new = self._state[fact] == _UNREACHED
        if is_new:
            labels.fill(fact)
        if bit >= 0:
            labels.discard(fact, bit)
        has_shrunk = not labels.is_subset(fact, self._label, 0)
        if has_shrunk:
            labels.intersect(fact, self._label, 0)
        if bit >= 0:
            labels.add(fact, bit)
        if (is_new or has_shrunk) and self._state[fact] != _CHANGED:
            self._state[fact] = _CHANGED
            self._changed.push(fact)

    def _is_in_label(self, landmark: int, fact: int) -> bool:
        return self._bit_of[landmark] >= 0 and self._labels.has(fact, self._bit_of[landmark])

    def _collect(self) -> None:
        goal = self._task.goal
        self._label.clear(0)
        for k in range(goal.size):
            self._label.unite(0, self._labels, goal.items[k])
        found = set(goal.tolist())
        for bit in range(self._candidates.size):
            if self._label.has(0, bit):
                found.add(self._candidates.items[bit])
        self.facts = IntList(sorted(found))
        number = {fact: position for position, fact in enumerate(sorted(found))}
        achievers = self._graph.edge_fact.transposed(self._task.facts)
        preconditions = []
        for fact in number:
            preconditions.append([number[f] for f in self._shared(achievers, fact) if f in number])
        self.needed_by = Rows(preconditions).transposed(len(number))

    def _shared(self, achievers: Rows, landmark: int) -> list[int]:
        """Returns the preconditions that all possible first achievers of the landmark share."""
        conditions = self._graph.conditions
        common: list[int] | None = None
        for k in range(achievers.start[landmark], achievers.start[landmark + 1]):
            node = achievers.items[k]
            self._meter.spend(20)
            if self._can_come_first(node, landmark):
                if common is None:
                    common = conditions.row(node)
                common = [fact for fact in common if conditions.contains(node, fact)]
                if not common:
                    break
        return common or []

    def _can_come_first(self, node: int, landmark: int) -> bool:
        conditions = self._graph.conditions
        for k in range(conditions.start[node], conditions.start[node + 1]):
            fact = conditions.items[k]
            if self._state[fact] == _UNREACHED or self._is_in_label(landmark, fact):
                return False
        return True
