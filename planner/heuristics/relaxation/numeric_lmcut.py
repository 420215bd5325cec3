"""The landmark-cut heuristic for numeric tasks (Kuroiwa et al. 2022)."""

from array import array

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import State
from planner.heuristics.relaxation.justification import JustificationGraph
from planner.heuristics.relaxation.lmcut import LandmarkCut
from planner.heuristics.relaxation.relaxed_task import REAL_COSTS
from planner.heuristics.relaxation.subgoaling import NumericRelaxedTask
from planner.support.containers.arrays import IntList, Rows

_FINEST_SCALE = 4096
_ROUNDING = 1e-9


class NumericGraph(JustificationGraph):
    """Has an operator for each edge to a comparison in the subgoaling relaxation.

    Its action must be taken `repeats` times to close the gap alone. Costs are multiplied by
    `scale`, so that they can be shared in fine parts.
    """

    def _build(self) -> None:
        task, relaxed = self.task, NumericRelaxedTask(self.task, self.meter, REAL_COSTS, True)
        self._relaxed, self._edge = relaxed, IntList()
        self.is_needed[:] = relaxed.is_needed
        JustificationGraph._build(self)
        self.scale = max(1, _FINEST_SCALE // max(1, max(task.cost.tolist(), default=1)))
        for action in range(task.actions):
            self.full_cost[action] *= self.scale
        self._first_repeated = self.action.size
        for k in range(relaxed.achievers.size):
            edge = relaxed.achievers.items[k]
            self.new_effects = IntList([relaxed.edge_fact.items[edge]])
            row, action = relaxed.edge_node.items[edge], relaxed.edge_action.items[edge]
            self.add_operator(relaxed.conditions, row, action)
            if self._first_repeated + self._edge.size < self.action.size:
                self._edge.push(edge)
        self.repeats = array("d", [1.0]) * self.action.size

    def add_operator(self, preconditions: Rows, row: int, action: int) -> None:
        """Leaves out the axioms that stand for comparisons."""
        effects, numbers = self.new_effects, self._relaxed.numbers
        is_axiom = action < 0 and effects.size == 1 and effects.items[0] != self.goal
        if not is_axiom or numbers.comparison_of[effects.items[0]] < 0:
            JustificationGraph.add_operator(self, preconditions, row, action)

    def measure(self, state: State) -> None:
        """Sets the `repeats` for a state. The edges of one comparison are neighbours."""
        relaxed, last, gap = self._relaxed, -1, 0.0
        for k in range(self._edge.size):
            edge = self._edge.items[k]
            if relaxed.is_steady(edge):
                if relaxed.edge_fact.items[edge] != last:
                    last = relaxed.edge_fact.items[edge]
                    gap = -relaxed.numbers.slack(state, relaxed.numbers.comparison_of[last])
                repeats = gap / relaxed.gain[edge] * (1 - _ROUNDING)
                self.repeats[self._first_repeated + k] = max(1.0, repeats)
        self.meter.spend(4 * self._edge.size)


class NumericLandmarkCut(LandmarkCut):
    """LM-cut in which an action may be needed many times.

    A cut costs the least of its operators' costs, each times its `repeats`. Each action gives up
    that amount over its own repeats. Those depend on the state, so nothing is inherited.
    """

    def _new_graph(self) -> JustificationGraph:
        self._numeric = NumericGraph(self.task, self.meter)
        self._fewest_repeats = array("d", bytes(8 * self.task.actions))
        return self._numeric

    def evaluate(self, state: State) -> int:
        graph, total = self._numeric, 0
        graph.cost[:] = graph.full_cost
        graph.measure(state)
        graph.explore(state)
        if graph.h_max[graph.goal] == DEAD_END:
            return DEAD_END
        while graph.h_max[graph.goal]:
            self._mark_goal_zone()
            cheapest = self._weigh_cut()
            for k in range(self._cut.size):
                action = self._cut.items[k]
                share = int(cheapest / self._fewest_repeats[action]) + 1
                graph.cost[action] -= min(share, cheapest, graph.cost[action])
            graph.discount(self._cut, 0)
            total += cheapest
        return min((total + graph.scale - 1) // graph.scale, MAX_ESTIMATE)

    def _weigh_cut(self) -> int:
        """Fills `_cut` and `_fewest_repeats`, and returns the cost of its cheapest operator."""
        graph, cheapest = self._numeric, MAX_ESTIMATE
        self._cut.size = 0
        for k in range(self._entering.size):
            operator = self._entering.items[k]
            action, repeats = graph.action.items[operator], graph.repeats[operator]
            if not self._starts_in_zone(operator):
                if self._in_cut[action] != self._round:
                    self._in_cut[action], self._fewest_repeats[action] = self._round, repeats
                    self._cut.push(action)
                self._fewest_repeats[action] = min(self._fewest_repeats[action], repeats)
                cheapest = min(cheapest, graph.cost_of(operator))
        return cheapest

    def revise(self, state: State, estimate: int) -> int:
        return estimate

    def evaluate_successor(self, state: State, action: int) -> int:
        return self.evaluate(state)
