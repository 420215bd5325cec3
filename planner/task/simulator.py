"""Applying actions to an unpacked state, in place."""

from planner.containers.arrays import IntList, ints
from planner.run.meter import Meter
from planner.task.axioms import AxiomEvaluator
from planner.task.task import State, Task


class Simulator:
    """Applies actions.

    Afterwards, each fact in `gained` has replaced the one beside it in `lost`.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self.gained = IntList()
        self.lost = IntList()
        self._task = task
        self._meter = meter
        self._axioms = AxiomEvaluator(task, meter)
        self._effects = IntList()
        self._before = ints(task.variables, 0)

    def start(self, state: State) -> None:
        """Makes `state` the initial state."""
        for variable in range(self._task.basic_variables):
            state.facts[variable] = self._task.initial.items[variable]
        self._axioms.derive(state)

    def apply(self, state: State, action: int) -> None:
        task = self._task
        self.gained.size = self.lost.size = self._effects.size = 0
        begin, end = task.first_conditional.items[action], task.first_conditional.items[action + 1]
        for effect in range(begin, end):
            if task.satisfies(state, task.conditional_condition, effect):
                self._effects.push(effect)
        for k in range(task.effect.start[action], task.effect.start[action + 1]):
            self._set(state, task.effect.items[k])
        facts = task.conditional_effect
        for i in range(self._effects.size):
            effect = self._effects.items[i]
            for k in range(facts.start[effect], facts.start[effect + 1]):
                self._set(state, facts.items[k])
        if task.variables > task.basic_variables:
            self._derive(state)
        self._meter.spend(10 + 3 * (end - begin + self.gained.size))

    def undo(self, state: State) -> None:
        """Takes back the last `apply`."""
        for k in range(self.lost.size - 1, -1, -1):
            state.facts[self._task.variable_of.items[self.lost.items[k]]] = self.lost.items[k]

    def _set(self, state: State, fact: int) -> None:
        variable = self._task.variable_of.items[fact]
        if state.facts[variable] != fact:
            self.lost.push(state.facts[variable])
            self.gained.push(fact)
            state.facts[variable] = fact

    def _derive(self, state: State) -> None:
        for variable in range(self._task.basic_variables, self._task.variables):
            self._before[variable] = state.facts[variable]
        self._axioms.derive(state)
        for variable in range(self._task.basic_variables, self._task.variables):
            if state.facts[variable] != self._before[variable]:
                self.lost.push(self._before[variable])
                self.gained.push(state.facts[variable])
