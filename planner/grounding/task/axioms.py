"""Evaluation of derived variables."""

from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import State, Task
from planner.support.containers.arrays import IntList, Rows, grouped, ints
from planner.support.meter import Meter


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


class AxiomUpdater:
    """Keeps the derived variables up to date, by testing again only the axioms that read a change.

    That is right only if no variable depends on itself: see `is_acyclic`.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._task = task
        self._meter = meter
        self._numbers: Numbers | None = task.numbers
        self._readers = task.axiom_body.transposed(task.facts)
        self._axioms_of = grouped(task.axiom_head, task.facts)
        self._forms_of = Rows()  # for each slot
        if self._numbers is not None:
            self._forms_of = self._numbers.slots.transposed(task.fluents)
        self._queue = IntList()  # of the heads to test
        self._is_queued = ints(task.facts, 0)
        self._before = ints(task.variables, -1)  # of those that have been tested

    def is_acyclic(self) -> bool:
        """Returns whether the derived variables can be sorted so that each reads earlier ones."""
        task, body = self._task, self._task.axiom_body
        waiting, ready = ints(task.variables, 0), IntList()
        for axiom in range(body.count):
            waiting[task.variable_of.items[task.axiom_head.items[axiom]]] += body.length(axiom)
        for variable in range(task.variables):
            if not waiting[variable]:
                ready.push(variable)
        left = task.variables
        while ready.size:
            variable, left = ready.pop(), left - 1
            first, end = task.first_fact.items[variable], task.first_fact.items[variable + 1]
            for k in range(self._readers.start[first], self._readers.start[end]):
                reader = task.variable_of.items[task.axiom_head.items[self._readers.items[k]]]
                waiting[reader] -= 1
                if not waiting[reader]:
                    ready.push(reader)
        return left == 0

    def update(self, state: State, slots: IntList, gained: IntList, lost: IntList) -> None:
        """Takes the slots and the basic facts that have changed, and adds the derived facts."""
        task, queue, forms = self._task, self._queue, self._forms_of
        queue.size = 0
        for k in range(gained.size):
            self._queue_readers(gained.items[k])
            self._queue_readers(lost.items[k])
        for i in range(slots.size):
            assert self._numbers is not None
            for k in range(forms.start[slots.items[i]], forms.start[slots.items[i] + 1]):
                if forms.items[k] < self._numbers.fact_of.size:
                    self._enqueue(self._numbers.fact_of.items[forms.items[k]])
        position, work = 0, 0
        while position < queue.size:
            head = queue.items[position]
            position, self._is_queued[head] = position + 1, 0
            variable, work = task.variable_of.items[head], work + 10 + self._axioms_of.length(head)
            if self._before[variable] < 0:
                self._before[variable] = state.facts[variable]
            fact = head if self._is_derived(state, head) else task.first_fact.items[variable]
            if fact != state.facts[variable]:
                self._queue_readers(state.facts[variable])
                self._queue_readers(fact)
                state.facts[variable] = fact
        for k in range(queue.size):
            variable = task.variable_of.items[queue.items[k]]
            if 0 <= self._before[variable] != state.facts[variable]:
                lost.push(self._before[variable])
                gained.push(state.facts[variable])
            self._before[variable] = -1
        self._meter.spend(work)

    def _is_derived(self, state: State, head: int) -> bool:
        if self._numbers is not None and self._numbers.comparison_of[head] >= 0:
            return self._numbers.slack(state, self._numbers.comparison_of[head]) >= 0
        for k in range(self._axioms_of.start[head], self._axioms_of.start[head + 1]):
            if self._task.satisfies(state, self._task.axiom_body, self._axioms_of.items[k]):
                return True
        return False

    def _queue_readers(self, fact: int) -> None:
        for k in range(self._readers.start[fact], self._readers.start[fact + 1]):
            self._enqueue(self._task.axiom_head.items[self._readers.items[k]])

    def _enqueue(self, head: int) -> None:
        if not self._is_queued[head]:
            self._is_queued[head] = 1
            self._queue.push(head)
