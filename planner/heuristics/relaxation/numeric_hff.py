"""Computes numeric h_FF with repetition counts (Scala et al. 2020), and with consumption."""

from array import array

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import State, Task
from planner.heuristics.relaxation.hff import HFF
from planner.heuristics.relaxation.relaxed_task import REAL_COSTS, Weights
from planner.heuristics.relaxation.subgoaling import NumericRelaxedTask
from planner.support.containers.arrays import IntList, ints
from planner.support.meter import Meter

_MOST_REPEATS = 1_000_000


class NumericHFF(HFF):
    """The cost of a relaxed plan in which each action has a `count`.

    An action is repeated as often as the furthest comparison that it supports needs. Deletes are
    ignored, but consumption is not: if the plan as a whole would use up more than a precondition or
    a goal allows, the cheapest producer joins it as a *supply*. That may need supplies of its own,
    so this goes on for up to `rounds` rounds.
    """

    def __init__(
        self, task: Task, meter: Meter, weights: Weights = REAL_COSTS, rounds: int = 0
    ) -> None:
        HFF.__init__(self, task, meter, weights)
        self.graph: NumericRelaxedTask = self.exploration.graph  # type: ignore[assignment]
        self.count = ints(task.actions, 0)
        self.is_supply = ints(task.actions, 0)
        self._numbers = self.graph.numbers
        self._rounds = rounds
        self._supported = 0  # so many of the wanted facts have had their supporter added
        self._net = array("d", bytes(8 * task.fluents))  # what the plan adds to each slot
        self._is_unsteady = ints(task.fluents, 0)  # whether the plan raises it in some other way

    def evaluate_for(self, state: State, goals: IntList, choices: IntList | None) -> int:
        self._forget_counts()
        self._forget_plan()
        exploration = self.exploration
        if not exploration.run(state, goals, choices):
            return DEAD_END
        for k in range(goals.size):
            self._want(goals.items[k])
        if exploration.nearest >= 0:
            self._want(exploration.nearest)
        self._support_wanted()
        for _ in range(self._rounds):
            if not self._add_supplies(state, goals):
                break
        total = 0
        for k in range(self.steps.size):
            action = self.graph.edge_action.items[self.steps.items[k]]
            if action >= 0:
                count = self.count[action]
                total = min(total + count * self.graph.weight(action), MAX_ESTIMATE)
        self.meter.spend(25 * self._supported + 2 * self.task.fluents)
        return total

    def _forget_counts(self) -> None:
        for k in range(self.steps.size):
            action = self.graph.edge_action.items[self.steps.items[k]]
            if action >= 0:
                self.count[action] = self.is_supply[action] = 0
        for slot in range(self.task.fluents):
            self._net[slot] = 0
            self._is_unsteady[slot] = 0
        self._supported = 0

    def _support_wanted(self) -> None:
        while self._supported < self.wanted.size:
            edge = self.exploration.supporter[self.wanted.items[self._supported]]
            self._supported += 1
            self._use(edge, self.graph.repeats[edge])

    def _use(self, edge: int, count: int) -> None:
        """Puts the action of an edge into the plan, at least so many times."""
        graph, numbers = self.graph, self._numbers
        action, node = graph.edge_action.items[edge], graph.edge_node.items[edge]
        for k in range(graph.conditions.start[node], graph.conditions.start[node + 1]):
            self._want(graph.conditions.items[k])
        if action < 0 or not self.in_plan[action]:
            self.steps.push(edge)
        if action < 0 or count <= self.count[action]:
            return
        more = count - self.count[action]
        self.in_plan[action], self.count[action] = 1, count
        begin, end = numbers.first_update.items[action], numbers.first_update.items[action + 1]
        for update in range(begin, end):
            slot = numbers.target.items[update]
            if slot >= 0 and numbers.is_steady.items[action]:
                self._net[slot] += 1.0 * more * numbers.constant.items[numbers.amount.items[update]]
            elif slot >= 0:
                self._is_unsteady[slot] = 1

    def _add_supplies(self, state: State, goals: IntList) -> bool:
        """Makes up for each shortfall of the plan as it stands. Returns whether there was any."""
        graph, numbers, is_short = self.graph, self._numbers, False
        for k in range(goals.size):
            is_short |= self._supply(state, goals.items[k], 0)
        step = 0
        while step < self.steps.size:
            action = graph.edge_action.items[self.steps.items[step]]
            step += 1
            if action < 0 or not numbers.is_steady.items[action]:
                continue
            preconditions = self.task.precondition
            for k in range(preconditions.start[action], preconditions.start[action + 1]):
                comparison = numbers.comparison_of[preconditions.items[k]]
                if comparison >= 0 and (gain := numbers.steady_gain(action, comparison)) < 0:
                    is_short |= self._supply(state, preconditions.items[k], -gain)
        self.meter.spend(30 * self.steps.size + 5 * goals.size)
        return is_short

    def _supply(self, state: State, fact: int, allowance: float) -> bool:
        """Adds a producer if the plan would leave a comparison more than `allowance` short.

        The allowance is what the last consumer takes, after its precondition has been tested.
        """
        numbers = self._numbers
        comparison = numbers.comparison_of[fact]
        if comparison < 0 or not numbers.is_linear.items[comparison]:
            return False
        gap = -numbers.slack(state, comparison) - allowance
        for k in range(numbers.slots.start[comparison], numbers.slots.start[comparison + 1]):
            if self._is_unsteady[numbers.slots.items[k]]:
                return False
            gap -= numbers.weight.items[k] * self._net[numbers.slots.items[k]]
        if gap <= 0:
            return False
        edge = self._cheapest_producer(state, comparison, gap)
        if edge < 0:
            return False
        action = self.graph.edge_action.items[edge]
        self.is_supply[action] = 1
        more = self.graph.repeats_to_close(state, edge, gap) if self.graph.is_steady(edge) else 1
        self._use(edge, min(self.count[action] + more, _MOST_REPEATS))
        self._support_wanted()
        return True

    def _cheapest_producer(self, state: State, comparison: int, gap: float) -> int:
        """Returns the cheapest edge that closes the gap, or -1. Facts in the plan cost 0."""
        graph, best, least = self.graph, -1, 0
        self.exploration.complete()
        for k in range(graph.achievers.start[comparison], graph.achievers.start[comparison + 1]):
            edge = graph.achievers.items[k]
            repeats = graph.repeats_to_close(state, edge, gap) if graph.is_steady(edge) else 1
            cost, node = (
                repeats * graph.weight(graph.edge_action.items[edge]),
                graph.edge_node.items[edge],
            )
            for i in range(graph.conditions.start[node], graph.conditions.start[node + 1]):
                fact = graph.conditions.items[i]
                if self.exploration.cost[fact] == DEAD_END:
                    break
                cost += 0 if self.is_wanted[fact] else self.exploration.cost[fact]
            else:
                if best < 0 or cost < least:
                    best, least = edge, cost
        self.meter.spend(15 * graph.achievers.length(comparison))
        return best
