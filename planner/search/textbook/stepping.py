"""States as values, for the searches that are written as in a textbook and not for speed."""

from collections.abc import Iterator
from fractions import Fraction

from planner.grounding.task.task import State
from planner.heuristics.base import Heuristic
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList
from planner.support.numbers import exact_cost
from planner.support.trace import listed

Values = tuple[tuple[int, ...], tuple[int, ...]]  # the facts, and the numbers


class Stepper:
    def __init__(self, context: SearchContext, heuristic: Heuristic) -> None:
        self._context, self._heuristic = context, heuristic
        self._state: State = context.initial_state()
        self.start = self._saved()

    def _saved(self) -> Values:
        return tuple(self._state.facts), tuple(self._state.values)

    def _loaded(self, values: Values) -> State:
        for variable, fact in enumerate(values[0]):
            self._state.facts[variable] = fact
        for slot, value in enumerate(values[1]):
            self._state.values[slot] = value
        self._context.meter.spend(300 + 30 * len(values[0]))
        return self._state

    def is_goal(self, values: Values) -> bool:
        return self._context.task.is_goal(self._loaded(values))

    def estimate(self, values: Values) -> int:
        self._context.meter.evaluated += 1
        return self._heuristic.evaluate(self._loaded(values))

    def successors(self, values: Values) -> Iterator[tuple[int, int, Values]]:
        """Yields each action that applies, with its cost and the state after it."""
        context, actions = self._context, IntList()
        context.meter.expanded += 1
        context.successors.collect(self._loaded(values), actions)
        for action in actions.tolist():
            cost = context.simulator.cost_in(self._loaded(values), action)
            context.simulator.apply(self._state, action)
            context.meter.generated += 1
            yield action, cost, self._saved()

    def shown(self, values: Values) -> str:
        return listed(self._context.task.atoms_in(self._loaded(values)))

    def cost_text(self, cost: int) -> str:
        return str(exact_cost(Fraction(cost, self._context.task.cost_scale)))
