"""The delete relaxation of a task, laid out for fast exploration."""

from planner.grounding.task.constants import MAX_ESTIMATE
from planner.grounding.task.task import State, Task
from planner.heuristics.relaxation.operators import DeleteRelaxation
from planner.support.containers.arrays import IntList, Ints, Rows, grouped, ints
from planner.support.containers.tables import PrefixTree, TupleTable
from planner.support.meter import Meter

# An action's weight is its cost times the first number, plus the second.
Weights = tuple[int, int]
REAL_COSTS, UNIT_COSTS, COSTS_PLUS_ONE = (1, 0), (0, 1), (1, 1)


class RelaxedTask(DeleteRelaxation):
    """The delete relaxation as an AND/OR graph.

    Each distinct precondition is one *node*. It has an *edge* to each effect of the operators with
    that precondition.

    A precondition of one fact is the node with that fact's number. The empty one is the node
    `root`, and the larger ones follow. Of parallel edges only the cheapest stays, and there is none
    to a fact that nothing needs, or that is futile to reach. That a derived variable is false
    comes for free.
    """

    def __init__(self, task: Task, meter: Meter, weights: Weights) -> None:
        DeleteRelaxation.__init__(self, task, meter)
        self._factor, self._offset = weights
        self.root = task.facts
        self.conditions = Rows()  # for each node
        self.edge_fact = Rows()  # for each node
        self.edge_cost = IntList()
        self.edge_action = IntList()  # -1 for an axiom
        self.edge_node = IntList()
        self.edge_label = IntList()  # tells apart the parallel edges of a numeric task
        self._tree = PrefixTree(meter)
        self._node_at = IntList()  # for each node of the tree
        self._edges = TupleTable(2 if task.numbers is None else 3, meter)
        self._costs = IntList()
        self._actions = IntList()
        self._build()

    def update_costs(self, state: State) -> None:
        """Sets the costs of the edges that depend on the state. Only a numeric task has any."""

    def _build(self) -> None:
        for fact in range(self.task.facts):
            self.conditions.push(fact)
            self.conditions.end_row()
        self.conditions.end_row()
        self.add_operators()
        self._sort_edges(self._futile_facts())

    def add_operator(self, preconditions: Rows, row: int, action: int) -> None:
        if self.new_effects.size:
            node = self._node(preconditions, row)
            for k in range(self.new_effects.size):
                self._add_edge(node, self.new_effects.items[k], action)

    def _node(self, conditions: Rows, row: int) -> int:
        if conditions.length(row) < 2:
            return conditions.items[conditions.start[row]] if conditions.length(row) else self.root
        leaf = self._tree.insert(conditions, row)
        while self._node_at.size <= leaf:
            self._node_at.push(-1)
        if self._node_at.items[leaf] < 0:
            self._node_at.items[leaf] = self.conditions.count
            self.conditions.copy_row(conditions, row)
        return self._node_at.items[leaf]

    def weight(self, action: int) -> int:
        return min(self.task.cost.items[action] * self._factor + self._offset, MAX_ESTIMATE)

    def _add_edge(self, node: int, fact: int, action: int) -> None:
        self.meter.spend(30)
        if not self.is_needed[fact]:
            return
        cost = self.weight(action) if action >= 0 else 0
        self._edges.key[0] = node
        self._edges.key[1] = fact
        edge = self._edges.intern()
        if edge == self._costs.size:
            self._costs.push(cost)
            self._actions.push(action)
        elif cost < self._costs.items[edge]:
            self._costs.items[edge] = cost
            self._actions.items[edge] = action

    def _futile_facts(self) -> Ints:
        """Flags the facts that there is no use in reaching.

        Such a fact is achieved by only one node, and leads to nothing but the preconditions of that
        node. This happens when an action and its inverse are the fact's only users.
        """
        edges, width = self._edges, self._edges.width
        achiever = ints(self.task.facts, -1)  # -2 if there are several
        for edge in range(edges.count):
            fact = edges.items[width * edge + 1]
            achiever[fact] = edges.items[width * edge] if achiever[fact] == -1 else -2
        futile = ints(self.task.facts, 0)
        for fact in range(len(futile)):
            futile[fact] = achiever[fact] >= 0
        for k in range(self.task.goal.size):
            futile[self.task.goal.items[k]] = 0
        for edge in range(edges.count):
            self.meter.spend(10)
            node, target = edges.items[width * edge], edges.items[width * edge + 1]
            for k in range(self.conditions.start[node], self.conditions.start[node + 1]):
                fact = self.conditions.items[k]
                if futile[fact] and not self.conditions.contains(achiever[fact], target):
                    futile[fact] = 0
        return futile

    def _sort_edges(self, futile: Ints) -> None:
        nodes, width = IntList(), self._edges.width
        for edge in range(self._edges.count):
            nodes.push(
                -1
                if futile[self._edges.items[width * edge + 1]]
                else self._edges.items[width * edge]
            )
        by_node = grouped(nodes, self.conditions.count)
        for node in range(by_node.count):
            self.meter.spend(10)
            for k in range(by_node.start[node], by_node.start[node + 1]):
                edge = by_node.items[k]
                self.edge_fact.push(self._edges.items[width * edge + 1])
                self.edge_cost.push(self._costs.items[edge])
                self.edge_action.push(self._actions.items[edge])
                self.edge_node.push(node)
                if width == 3:
                    self.edge_label.push(self._edges.items[width * edge + 2])
            self.edge_fact.end_row()
