"""The delete relaxation of a task, as a list of operators."""

from planner.grounding.task.task import Task
from planner.support.containers.arrays import IntList, Rows, ints
from planner.support.meter import Meter


class DeleteRelaxation:
    """Defines the relaxed task once, for each subclass to store in the layout that it needs.

    An action gives one operator for its plain effect, and one for each conditional effect. An axiom
    gives a free operator. One more free operator makes every derived variable false, since the
    relaxation cannot tell when that is hard. `is_needed` flags the facts that some condition has.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self.task = task
        self.meter = meter
        self.is_needed = ints(task.facts, 0)
        self.new_effects = IntList()

    def add_operator(self, preconditions: Rows, row: int, action: int) -> None:
        """Stores an operator with this row of preconditions and the effects in `new_effects`.

        There may be no effects. `action` is -1 for a free operator.
        """
        raise NotImplementedError

    def add_operators(self) -> None:
        """Calls `add_operator` for each operator."""
        task, merged = self.task, Rows()
        for facts in (task.goal, task.precondition, task.conditional_condition, task.axiom_body):
            for k in range(facts.size):
                self.is_needed[facts.items[k]] = 1
        first = task.first_conditional
        for action in range(task.actions):
            self._take_needed(task.effect, action)
            self.add_operator(task.precondition, action, action)
            for effect in range(first.items[action], first.items[action + 1]):
                merged.clear()
                merged.push_row(task.precondition, action)
                merged.push_row(task.conditional_condition, effect)
                merged.end_set()
                self._take_needed(task.conditional_effect, effect)
                self.add_operator(merged, 0, action)
        for axiom in range(task.axiom_body.count):
            self.new_effects.size = 0
            self.new_effects.push(task.axiom_head.items[axiom])
            self.add_operator(task.axiom_body, axiom, -1)
        self.new_effects.size = 0
        for variable in range(task.basic_variables, task.variables):
            self.new_effects.push(task.first_fact.items[variable])
        merged.clear()
        merged.end_row()
        self.add_operator(merged, 0, -1)

    def _take_needed(self, effects: Rows, row: int) -> None:
        self.new_effects.size = 0
        for k in range(effects.start[row], effects.start[row + 1]):
            if self.is_needed[effects.items[k]]:
                self.new_effects.push(effects.items[k])
