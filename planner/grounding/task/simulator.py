"""Applies actions to an unpacked state, in place."""

from planner.grounding.task.axioms import AxiomEvaluator, AxiomUpdater
from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import State, Task
from planner.support.containers.arrays import IntList, ints, longs
from planner.support.meter import Meter


class Simulator:
    """Applies actions. Afterwards, each fact `gained[i]` has replaced the fact `lost[i]`."""

    def __init__(self, task: Task, meter: Meter) -> None:
        self.gained = IntList()
        self.lost = IntList()
        self._task = task
        self._meter = meter
        self._numbers: Numbers | None = task.numbers
        self._axioms = AxiomEvaluator(task, meter)
        self._updater: AxiomUpdater | None = None
        if task.variables - task.basic_variables > meter.tuning.few_derived_variables:
            updater = AxiomUpdater(task, meter)
            self._updater = updater if updater.is_acyclic() else None
        self._effects = IntList()
        self._before = ints(task.variables, 0)
        self._updated = IntList()  # the slots that the last action wrote
        self._old_values = longs(task.fluents, 0)

    def start(self, state: State) -> None:
        """Makes `state` the initial state."""
        for variable in range(self._task.basic_variables):
            state.facts[variable] = self._task.initial.items[variable]
        if self._numbers is not None:
            for slot in range(self._task.fluents):
                state.values[slot] = self._numbers.initial.items[slot]
        self._axioms.derive(state)

    def applies(self, state: State, action: int) -> bool:
        if not self._task.satisfies(state, self._task.precondition, action):
            return False
        return self._numbers is None or self._numbers.allows(state, action)

    def cost_in(self, state: State, action: int) -> int:
        if self._numbers is None:
            return self._task.cost.items[action]
        return self._numbers.cost_in(state, action)

    def apply(self, state: State, action: int) -> None:
        task = self._task
        self.gained.size = self.lost.size = self._effects.size = 0
        begin, end = task.first_conditional.items[action], task.first_conditional.items[action + 1]
        for effect in range(begin, end):
            if task.satisfies(state, task.conditional_condition, effect):
                self._effects.push(effect)
        if self._numbers is not None:
            self._update(self._numbers, state, action)
        for k in range(task.effect.start[action], task.effect.start[action + 1]):
            self._set(state, task.effect.items[k])
        facts = task.conditional_effect
        for i in range(self._effects.size):
            effect = self._effects.items[i]
            for k in range(facts.start[effect], facts.start[effect + 1]):
                self._set(state, facts.items[k])
        if self._updater is not None:
            self._updater.update(state, self._updated, self.gained, self.lost)
        elif task.variables > task.basic_variables:
            self._derive(state)
        self._meter.spend(10 + 3 * (end - begin + self.gained.size))

    def undo(self, state: State) -> None:
        """Takes back the last `apply`."""
        for k in range(self.lost.size - 1, -1, -1):
            state.facts[self._task.variable_of.items[self.lost.items[k]]] = self.lost.items[k]
        for k in range(self._updated.size):
            state.values[self._updated.items[k]] = self._old_values[self._updated.items[k]]

    def _update(self, numbers: Numbers, state: State, action: int) -> None:
        numbers.prepare(state, action, -1)
        self._updated.size = 0
        for k in range(numbers.changed.size):
            slot = numbers.changed.items[k]
            self._updated.push(slot)
            self._old_values[slot], state.values[slot] = state.values[slot], numbers.after[slot]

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
