"""The subgoaling relaxation (Scala, Haslum and Thiébaux 2016): comparisons as atoms to achieve."""

from array import array

from planner.grounding.task.constants import ALWAYS, MAX_ESTIMATE, NEVER
from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import State, Task
from planner.heuristics.relaxation.relaxed_task import RelaxedTask, Weights
from planner.support.containers.arrays import IntList, Ints, Rows, grouped, ints
from planner.support.meter import Meter

_MOST_REPEATS = 1_000_000
_ROUNDING = 1e-9


class NumericRelaxedTask(RelaxedTask):
    """The relaxed task, with an edge to each comparison from each action that can bring it closer.

    In each state, such an edge costs as many `repeats` of its action as would close the gap. An
    update by a varying amount needs that amount to have the right sign, which is a further
    condition of its edge. So a comparison that no edge reaches can never hold.

    If it must be `admissible`, every edge of a comparison gets the cost of the cheapest way to
    close the gap, in fractions of an action. Several actions could share that work.
    """

    def __init__(self, task: Task, meter: Meter, weights: Weights, admissible: bool) -> None:
        self.numbers: Numbers = task.numbers
        self._admissible = admissible
        self._update_of = IntList([-1])  # for each label; -1 if the edge's action is steady
        RelaxedTask.__init__(self, task, meter, weights)
        self._repeats_if_useless = meter.tuning.repeats_if_useless
        edges = self.edge_fact.size
        self.repeats = ints(edges, 1)
        self.gain = array("d", bytes(8 * edges))  # of one application, in the last state
        self.largest_gain = array("d", bytes(8 * self.numbers.fact_of.size))
        self._index_edges()

    def add_operator(self, preconditions: Rows, row: int, action: int) -> None:
        """Leaves out the axioms that stand for comparisons."""
        effects = self.new_effects
        if effects.size != 1 or self.numbers.comparison_of[effects.items[0]] < 0:
            RelaxedTask.add_operator(self, preconditions, row, action)

    def add_operators(self) -> None:
        numbers = self.numbers
        for comparison in range(numbers.fact_of.size):
            self.is_needed[numbers.fact_of.items[comparison]] = 1
        for k in range(numbers.condition.size):
            self.is_needed[numbers.condition.items[k]] = 1
        RelaxedTask.add_operators(self)
        self._find_readers()
        self._last_achiever = ints(numbers.fact_of.size, -1)
        self._merged = Rows()
        for action in range(self.task.actions):
            begin, end = numbers.first_update.items[action], numbers.first_update.items[action + 1]
            for update in range(begin, end):
                if numbers.target.items[update] >= 0:
                    self._add_achiever(action, update, 1, numbers.raises_if.items[update])
                    self._add_achiever(action, update, 0, numbers.lowers_if.items[update])

    def _futile_facts(self) -> Ints:
        return ints(self.task.facts, 0)

    def _find_readers(self) -> None:
        """Lists the comparisons that can gain as slot s falls (row 2s) and rises (2s + 1)."""
        numbers, ways = self.numbers, Rows()
        for comparison in range(numbers.fact_of.size):
            for k in range(numbers.slots.start[comparison], numbers.slots.start[comparison + 1]):
                slot, weight = numbers.slots.items[k], numbers.weight.items[k]
                if weight <= 0:
                    ways.push(2 * slot)
                if weight >= 0:
                    ways.push(2 * slot + 1)
            ways.end_row()
        self._readers = ways.transposed(2 * self.task.fluents)

    def _add_achiever(self, action: int, update: int, rises: int, rate: int) -> None:
        """Adds the edges for an update that moves its fluent in one direction."""
        numbers, slot = self.numbers, self.numbers.target.items[update]
        if rate == NEVER:
            return
        self._merged.clear()
        self._merged.push_row(self.task.precondition, action)
        self._merged.push_row(numbers.condition, update)
        if rate != ALWAYS:
            self._merged.push(rate)
        self._merged.end_set()
        row = 2 * slot + rises
        for k in range(self._readers.start[row], self._readers.start[row + 1]):
            comparison = self._readers.items[k]
            if numbers.is_additive.items[update]:
                self._add_gain(action, update, comparison)
            elif rises or numbers.weight_of(comparison, slot):  # one edge for both directions
                self._add_labelled(action, update, comparison)

    def _add_gain(self, action: int, update: int, comparison: int) -> None:
        numbers = self.numbers
        self.meter.spend(10)
        if not numbers.is_linear.items[comparison]:
            self._add_labelled(action, update, comparison)
        elif not numbers.is_steady.items[action]:
            if numbers.weight_of(comparison, numbers.target.items[update]):
                self._add_labelled(action, update, comparison)
        elif self._last_achiever[comparison] != action:
            self._last_achiever[comparison] = action
            if numbers.steady_gain(action, comparison) > 0:
                self._add_labelled(action, -1, comparison)

    def _add_labelled(self, action: int, update: int, comparison: int) -> None:
        node = self._node(self._merged, 0)
        self._edges.key[2] = self._update_of.size
        self._update_of.push(update)
        self._add_edge(node, self.numbers.fact_of.items[comparison], action)
        self._edges.key[2] = 0

    def _index_edges(self) -> None:
        numbers, comparisons = self.numbers, IntList()
        for edge in range(self.edge_fact.size):
            comparison = numbers.comparison_of[self.edge_fact.items[edge]]
            comparisons.push(comparison)
            if comparison >= 0 and self.is_steady(edge):
                self.gain[edge] = numbers.steady_gain(self.edge_action.items[edge], comparison)
                self.largest_gain[comparison] = max(self.largest_gain[comparison], self.gain[edge])
        self.achievers = grouped(comparisons, numbers.fact_of.size)

    def is_steady(self, edge: int) -> bool:
        return self._update_of.items[self.edge_label.items[edge]] < 0

    def update_costs(self, state: State) -> None:
        numbers, work = self.numbers, self.numbers.fact_of.size
        for comparison in range(numbers.fact_of.size):
            if self.task.holds(state, numbers.fact_of.items[comparison]):
                continue
            gap = -numbers.slack(state, comparison)
            begin, end = self.achievers.start[comparison], self.achievers.start[comparison + 1]
            work += 5 + 3 * (end - begin)
            if self._admissible:
                self._share_least_cost(begin, end, gap)
                continue
            for k in range(begin, end):
                edge = self.achievers.items[k]
                repeats = self.repeats_to_close(state, edge, gap)
                self.repeats[edge] = repeats
                cost = repeats * self.weight(self.edge_action.items[edge])
                self.edge_cost.items[edge] = min(cost, MAX_ESTIMATE)
        self.meter.spend(work)

    def repeats_to_close(self, state: State, edge: int, gap: float) -> int:
        """Estimates how often the action of an edge must be applied to gain this much."""
        if not self.is_steady(edge):
            self.gain[edge] = self._measured_gain(state, edge)
        if self.gain[edge] > 0:
            return _ceiling(gap / self.gain[edge])
        numbers, update = self.numbers, self._update_of.items[self.edge_label.items[edge]]
        comparison = numbers.comparison_of[self.edge_fact.items[edge]]
        weight = numbers.weight_of(comparison, numbers.target.items[update])
        rate = numbers.raises_if.items[update] if weight > 0 else numbers.lowers_if.items[update]
        form = numbers.amount.items[update]
        if weight and rate >= 0 and not self.task.holds(state, rate):
            # Once the amount has the right sign, it will be about one step of its first fluent.
            step = numbers.weight.items[numbers.slots.start[form]]
            return _ceiling(gap / max(1.0, abs(1.0 * weight * step)))
        return self._repeats_if_useless + _ceiling(gap)

    def _measured_gain(self, state: State, edge: int) -> float:
        numbers, update = self.numbers, self._update_of.items[self.edge_label.items[edge]]
        comparison = numbers.comparison_of[self.edge_fact.items[edge]]
        self.meter.spend(30)
        if not numbers.prepare(state, self.edge_action.items[edge], update):
            return 0.0
        before = numbers.slack(state, comparison)
        numbers.exchange(state)
        after = numbers.slack(state, comparison)
        numbers.exchange(state)
        return after - before

    def _share_least_cost(self, begin: int, end: int, gap: float) -> None:
        """Gives these edges a lower bound on what it costs to close the gap."""
        least = 1.0 * MAX_ESTIMATE
        for k in range(begin, end):
            edge = self.achievers.items[k]
            repeats = max(1.0, gap / self.gain[edge]) if self.is_steady(edge) else 1.0
            least = min(least, repeats * self.weight(self.edge_action.items[edge]))
        cost = int(least * (1 - _ROUNDING))
        cost += 1 if least > 0 else 0
        for k in range(begin, end):
            self.edge_cost.items[self.achievers.items[k]] = min(cost, MAX_ESTIMATE)


def _ceiling(repeats: float) -> int:
    whole = int(min(repeats, _MOST_REPEATS))
    return whole + 1 if whole < repeats or whole == 0 else whole
