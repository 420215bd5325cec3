"""Evaluation of derived variables."""

from planner.containers.arrays import ints
from planner.run.meter import Meter
from planner.task.numbers import Numbers
from planner.task.task import State, Task


class AxiomEvaluator:
    """Derives by forward chaining, with a counter of unmet conditions for each axiom.

    A true fact is passed on as soon as it is known. That a derived variable is false is passed on
    only once its stratum has run to its fixpoint, when nothing can derive it any more.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._task = task
        self._meter = meter
        self._numbers: Numbers | None = task.numbers
        self._readers = task.axiom_body.transposed(task.facts)
        self._unmet = ints(task.axiom_body.count, 0)
        self._agenda = ints(2 * task.variables, 0)
        self._agenda_size = 0

    def derive(self, state: State) -> None:
        """Sets the derived variables of a state from its basic ones."""
        task = self._task
        for variable in range(task.basic_variables):
            self._schedule(state.facts[variable])
        for variable in range(task.basic_variables, task.variables):
            state.facts[variable] = task.first_fact.items[variable]
        for axiom in range(task.axiom_body.count):
            self._unmet[axiom] = task.axiom_body.start[axiom + 1] - task.axiom_body.start[axiom]
            if self._unmet[axiom] == 0 and self._is_met(axiom, state):
                self._fire(axiom, state)
        self._propagate(state)
        for stratum in range(task.strata.count):
            for k in range(task.strata.start[stratum], task.strata.start[stratum + 1]):
                variable = task.strata.items[k]
                if state.facts[variable] == task.first_fact.items[variable]:
                    self._schedule(state.facts[variable])
            self._propagate(state)
        self._meter.spend(task.variables + task.axiom_body.size)

    def _is_met(self, axiom: int, state: State) -> bool:
        """Returns False if this axiom stands for a comparison that does not hold."""
        if self._numbers is None:
            return True
        comparison = self._numbers.comparison_of[self._task.axiom_head.items[axiom]]
        return comparison < 0 or self._numbers.slack(state, comparison) >= 0

    def _schedule(self, fact: int) -> None:
        self._agenda[self._agenda_size] = fact
        self._agenda_size += 1

    def _fire(self, axiom: int, state: State) -> None:
        head = self._task.axiom_head.items[axiom]
        variable = self._task.variable_of.items[head]
        if state.facts[variable] != head:
            state.facts[variable] = head
            self._schedule(head)

    def _propagate(self, state: State) -> None:
        readers = self._readers
        while self._agenda_size:
            self._agenda_size -= 1
            fact = self._agenda[self._agenda_size]
            for k in range(readers.start[fact], readers.start[fact + 1]):
                axiom = readers.items[k]
                self._unmet[axiom] -= 1
                if self._unmet[axiom] == 0:
                    self._fire(axiom, state)
