"""Computes a temporal h_FF: a relaxed plan that reaches the goals early, after a partial plan."""

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import State
from planner.heuristics.relaxation.hff import HFF
from planner.solvers.time.footprints import TO_DELETE, TO_HOLD
from planner.solvers.time.network import TemporalNetwork
from planner.solvers.time.step_table import StepTable
from planner.support.containers.arrays import IntList

_MOST_RETRIES = 20
_TOO_LATE = 2**29


class Arrivals:
    """Runs h_FF with durations as costs. One unit of cost is `grain` ticks.

    A true fact costs the time at which it became true, so the relaxed plan prefers idle agents.
    With `waits_for_readers`, it costs the earliest time at which it may be deleted.

    With `adds_up`, the costs of preconditions are summed. Otherwise an action begins when its last
    precondition is reached, as in the temporal relaxed planning graph. Then `makespan` is a lower
    bound, and an action that would miss its deadline is left out.
    """

    def __init__(
        self, hff: HFF, table: StepTable, grain: int, adds_up: bool, waits_for_readers: bool
    ) -> None:
        self.hff = hff
        self.makespan = 0
        self._table = table
        self._grain = grain
        self._first_slot = TO_DELETE - TO_HOLD if waits_for_readers else 0
        self._delays = IntList([0] * hff.task.facts)
        self._left_out = IntList()  # pairs of an edge and its cost
        hff.exploration.additive = adds_up
        hff.exploration.delays = self._delays

    def delay_facts(self, grains: dict[int, int]) -> None:
        """Sets the cost of every edge that leads to one of these facts."""
        graph = self.hff.exploration.graph
        for edge in range(graph.edge_fact.size):
            if graph.edge_fact.items[edge] in grains:
                graph.edge_cost.items[edge] = grains[graph.edge_fact.items[edge]]

    def evaluate(self, state: State, network: TemporalNetwork, goals: IntList, banned: int) -> int:
        """Returns the length of a relaxed plan without the step that is `banned`, if one is."""
        hff, graph = self.hff, self.hff.exploration.graph
        for edge in range(graph.edge_action.size if banned >= 0 else 0):
            if graph.edge_action.items[edge] == banned:
                self._leave_out(edge)
        for variable in range(len(state.facts)):
            slot = self._table.slot_of[state.facts[variable]]
            time = network.time_of(slot)
            for other in range(slot + self._first_slot, slot):
                time = max(time, network.time_of(other))
            self._delays.items[state.facts[variable]] = min(time // self._grain, _TOO_LATE - 1)
        hff.meter.spend(3 * len(state.facts))
        h = hff.evaluate_for(state, goals, None)
        if network.minds_deadlines and not hff.exploration.additive:
            for _ in range(_MOST_RETRIES):
                if h == DEAD_END or not self._leave_out_late_steps():
                    break
                h = hff.evaluate_for(state, goals, None)
        latest = 0
        for k in range(goals.size):
            latest = max(latest, hff.exploration.cost[goals.items[k]])
        self.makespan = min(latest, _TOO_LATE) * self._grain
        is_dead = h == DEAD_END or (latest == MAX_ESTIMATE and self._left_out.size > 0)
        while self._left_out.size:
            cost = self._left_out.pop()
            graph.edge_cost.items[self._left_out.pop()] = cost
        return DEAD_END if is_dead else h

    def _leave_out_late_steps(self) -> bool:
        """Disables the edges of the relaxed plan that begin too late. Returns whether any did."""
        hff, graph, before = self.hff, self.hff.exploration.graph, self._left_out.size
        for k in range(hff.wanted.size):
            edge = hff.exploration.supporter[hff.wanted.items[k]]
            step, node = graph.edge_action.items[edge], graph.edge_node.items[edge]
            if step < 0 or graph.edge_cost.items[edge] == MAX_ESTIMATE:
                continue
            begins = 0
            for i in range(graph.conditions.start[node], graph.conditions.start[node + 1]):
                begins = max(begins, hff.exploration.cost[graph.conditions.items[i]])
            if min(begins, _TOO_LATE) * self._grain > self._table.latest_start[step]:
                self._leave_out(edge)
        return self._left_out.size > before

    def _leave_out(self, edge: int) -> None:
        graph = self.hff.exploration.graph
        self._left_out.push(edge)
        self._left_out.push(graph.edge_cost.items[edge])
        graph.edge_cost.items[edge] = MAX_ESTIMATE
