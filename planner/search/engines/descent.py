"""Satisfies a set of numeric comparisons, by steepest descent on their total violation."""

from array import array

from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import State
from planner.heuristics.relaxation.subgoaling import NumericRelaxedTask
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList, longs

_LEAST_PROGRESS = 1e-9


class Descent:
    """Applies the action that lowers the weighted sum of the gaps most, again and again.

    The *gap* of a comparison is how far it is from holding. A relaxed plan treats each comparison
    alone, so it may raise a fluent for one and lower it for the next. This looks at all together.
    At a local minimum, those that fail get more weight, as in the breakout method (Morris 1993).
    It uses no action that undoes one of the facts to `keep`.

    Fill `targets` with comparisons, and `keep`. After a run, `path` has the actions.
    """

    def __init__(self, context: SearchContext, graph: NumericRelaxedTask) -> None:
        self.targets = IntList()
        self.keep = IntList()
        self.path = IntList()
        self._task = context.task
        self._meter = context.meter
        self._graph = graph
        self._numbers: Numbers = context.task.numbers
        self._simulator = context.simulator
        self._breakouts = context.meter.tuning.descent_breakouts
        self._few_targets = context.meter.tuning.few_descent_targets
        comparisons = self._numbers.fact_of.size
        self._weight = array("d", bytes(8 * comparisons))  # 0 unless it is a target
        self._gap = array("d", bytes(8 * comparisons))
        self._comparison_seen = longs(comparisons, 0)
        self._action_seen = longs(context.task.actions, 0)
        self._clock = 0
        self._best_progress = 0.0
        self._readers = self._numbers.slots.transposed(context.task.fluents)

    def run(self, state: State, most_steps: int, must_finish: bool) -> bool:
        """Advances the state, and returns whether all the targets hold.

        If it `must_finish`, it gives up as soon as some target has no achiever that applies.
        """
        self.path.size = 0
        for k in range(self.targets.size):
            self._weight[self.targets.items[k]] = self._unit(self.targets.items[k])
        breakouts, is_done = self._breakouts * self.targets.size, False
        while self.path.size < most_steps:
            is_done = not self._measure_gaps(state)
            action = -1 if is_done else self._best_action(state, must_finish)
            if action < 0:
                break
            if self._best_progress > _LEAST_PROGRESS and self.targets.size > self._few_targets:
                self._sweep(state, action, most_steps)
            elif self._best_progress > _LEAST_PROGRESS:
                self._repeat(state, action, most_steps)
            elif breakouts:
                breakouts -= 1
                self._break_out()
            else:
                break
        for k in range(self.targets.size):
            self._weight[self.targets.items[k]] = 0
        return is_done

    def _unit(self, comparison: int) -> float:
        """Returns the weight that makes a gap a number of actions."""
        largest = self._graph.largest_gain[comparison]
        return 1 / largest if largest > 0 else 1.0

    def _break_out(self) -> None:
        for k in range(self.targets.size):
            comparison = self.targets.items[k]
            if self._gap[comparison] > 0:
                self._weight[comparison] += self._unit(comparison)

    def _measure_gaps(self, state: State) -> bool:
        """Returns whether any target fails."""
        fails = False
        for k in range(self.targets.size):
            comparison = self.targets.items[k]
            self._gap[comparison] = max(0.0, -self._numbers.slack(state, comparison))
            fails |= self._gap[comparison] > 0
        self._meter.spend(6 * self.targets.size)
        return fails

    def _best_action(self, state: State, must_finish: bool) -> int:
        """Returns the best achiever of a failing target that applies, or -1."""
        graph, best = self._graph, -1
        self._clock += 1
        round_started = self._clock
        for i in range(self.targets.size):
            comparison, has_achiever = self.targets.items[i], False
            if self._gap[comparison] == 0:
                continue
            self._meter.spend(6 * graph.achievers.length(comparison))
            for k in range(
                graph.achievers.start[comparison], graph.achievers.start[comparison + 1]
            ):
                edge = graph.achievers.items[k]
                action = graph.edge_action.items[edge]
                if self._action_seen[action] == round_started:
                    has_achiever = True
                elif self._can_use(state, edge):
                    self._action_seen[action], has_achiever = round_started, True
                    progress = self._progress(state, action)
                    if best < 0 or progress > self._best_progress + _LEAST_PROGRESS:
                        best, self._best_progress = action, progress
            if must_finish and not has_achiever:
                return -1
        return best

    def _can_use(self, state: State, edge: int) -> bool:
        task, graph = self._task, self._graph
        if not task.satisfies(state, graph.conditions, graph.edge_node.items[edge]):
            return False
        action = graph.edge_action.items[edge]
        for k in range(task.effect.start[action], task.effect.start[action + 1]):
            old = state.facts[task.variable_of.items[task.effect.items[k]]]
            for i in range(self.keep.size if old != task.effect.items[k] else 0):
                if self.keep.items[i] == old:
                    return False
        return self._numbers.allows(state, action)

    def _progress(self, state: State, action: int) -> float:
        """Returns how much the action would lower the weighted sum of the gaps."""
        numbers, progress = self._numbers, 0.0
        numbers.prepare(state, action, -1)
        numbers.exchange(state)
        self._clock += 1
        for i in range(numbers.changed.size):
            slot = numbers.changed.items[i]
            self._meter.spend(20 + 2 * self._readers.length(slot))
            for k in range(self._readers.start[slot], self._readers.start[slot + 1]):
                comparison = self._readers.items[k]
                if comparison >= len(self._weight):
                    break
                if self._weight[comparison] and self._comparison_seen[comparison] != self._clock:
                    self._comparison_seen[comparison] = self._clock
                    gap = max(0.0, -numbers.slack(state, comparison))
                    progress += self._weight[comparison] * (self._gap[comparison] - gap)
        numbers.exchange(state)
        return progress

    def _repeat(self, state: State, action: int, most_steps: int) -> None:
        """Applies the action, and again for as long as it gains as much as it did at first."""
        while True:
            self._simulator.apply(state, action)
            self.path.push(action)
            if self.path.size >= most_steps or not self._simulator.applies(state, action):
                return
            self._measure_gaps(state)
            if not self._gains_most(state, action):
                return

    def _sweep(self, state: State, best: int, most_steps: int) -> None:
        """Applies the best action, and in one pass over the targets, each that gains as much.

        With many targets, it would cost too much to compare all achievers again after each step.
        """
        graph, achievers = self._graph, self._graph.achievers
        self._step(state, best)
        for i in range(self.targets.size):
            comparison = self.targets.items[i]
            self._meter.spend(6 * achievers.length(comparison))
            for k in range(achievers.start[comparison], achievers.start[comparison + 1]):
                action = graph.edge_action.items[achievers.items[k]]
                while (
                    self._gap[comparison] > 0
                    and self.path.size < most_steps
                    and self._can_use(state, achievers.items[k])
                    and self._simulator.applies(state, action)
                    and self._gains_most(state, action)
                ):
                    self._step(state, action)

    def _gains_most(self, state: State, action: int) -> bool:
        return self._progress(state, action) >= self._best_progress * (1 - _LEAST_PROGRESS)

    def _step(self, state: State, action: int) -> None:
        """Applies the action, and measures again the gaps that it may have changed."""
        numbers, readers = self._numbers, self._readers
        self._simulator.apply(state, action)
        self.path.push(action)
        for i in range(numbers.changed.size):
            slot = numbers.changed.items[i]
            self._meter.spend(6 * readers.length(slot))
            for k in range(readers.start[slot], readers.start[slot + 1]):
                comparison = readers.items[k]
                if comparison < len(self._weight) and self._weight[comparison]:
                    self._gap[comparison] = max(0.0, -numbers.slack(state, comparison))
