"""The successor generator: which actions apply in a state."""

from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import State, Task
from planner.support.containers.arrays import IntList, Rows, grouped, ints
from planner.support.containers.tables import PrefixTree
from planner.support.meter import Meter


class SuccessorGenerator:
    """A trie of the actions' preconditions, walked only along the facts that hold.

    The edges out of a node are sorted by fact, so those of one variable lie together. They form a
    *switch*, of which a state follows at most one edge.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._meter = meter
        self._numbers: Numbers | None = task.numbers
        self._build(task)

    def _build(self, task: Task) -> None:
        tree = PrefixTree(self._meter)
        node_of = IntList()
        for action in range(task.actions):
            node_of.push(tree.insert(task.precondition, action))
        nodes = tree.count + 1
        self._actions_at = grouped(node_of, nodes)
        self._switch_variable = Rows()  # for each node
        self._edge_fact = Rows()  # for each switch
        self._edge_target = IntList()
        self._make_switches(task, tree)
        self._stack = ints(nodes, 0)

    def _make_switches(self, task: Task, tree: PrefixTree) -> None:
        facts, parents = IntList(), IntList()
        for edge in range(tree.count):
            facts.push(tree.items[2 * edge + 1])
        by_fact = grouped(facts, task.facts)
        for k in range(by_fact.size):
            parents.push(tree.items[2 * by_fact.items[k]])
        by_parent = grouped(parents, tree.count + 1)
        for node in range(by_parent.count):
            variable = -1
            for k in range(by_parent.start[node], by_parent.start[node + 1]):
                edge = by_fact.items[by_parent.items[k]]
                if task.variable_of.items[facts.items[edge]] != variable:
                    if variable >= 0:
                        self._edge_fact.end_row()
                    variable = task.variable_of.items[facts.items[edge]]
                    self._switch_variable.push(variable)
                self._edge_fact.push(facts.items[edge])
                self._edge_target.push(edge + 1)
            if variable >= 0:
                self._edge_fact.end_row()
            self._switch_variable.end_row()
            self._meter.spend(10)

    def collect(self, state: State, applicable: IntList) -> None:
        """Replaces the contents of `applicable` with the actions that apply in `state`."""
        actions, switches = self._actions_at, self._switch_variable
        applicable.size = 0
        self._stack[0] = 0
        depth, work = 1, 0
        while depth:
            depth -= 1
            node = self._stack[depth]
            for k in range(actions.start[node], actions.start[node + 1]):
                applicable.push(actions.items[k])
            for switch in range(switches.start[node + 1] - 1, switches.start[node] - 1, -1):
                edge = self._edge_with(switch, state.facts[switches.items[switch]])
                work += 3
                if edge >= 0:
                    self._stack[depth] = self._edge_target.items[edge]
                    depth += 1
        self._meter.spend(work + len(state.facts))
        if self._numbers is not None:
            self._drop_undefined(self._numbers, state, applicable)

    def _drop_undefined(self, numbers: Numbers, state: State, applicable: IntList) -> None:
        kept = 0
        for k in range(applicable.size):
            if numbers.allows(state, applicable.items[k]):
                applicable.items[kept] = applicable.items[k]
                kept += 1
        applicable.size = kept

    def _edge_with(self, switch: int, fact: int) -> int:
        """Returns the edge that is labelled `fact`, or -1, by binary search."""
        low = self._edge_fact.start[switch]
        span = self._edge_fact.start[switch + 1] - low
        while span > 1:
            half = span >> 1
            low += half if self._edge_fact.items[low + half] <= fact else 0
            span -= half
        return low if self._edge_fact.items[low] == fact else -1
