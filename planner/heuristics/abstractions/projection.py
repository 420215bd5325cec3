"""Projections of a task onto a few of its variables (Edelkamp 2001)."""

from planner.containers.arrays import IntList, Rows, grouped, ints
from planner.containers.tables import TupleTable
from planner.run.meter import Meter
from planner.task.task import State, Task


class Projection:
    """An explicit transition system. A state's number is the sum of each variable's value times
    its multiplier.

    The `actions` that change the pattern are grouped under *labels*, which look alike within it.
    Row t of `sources` has the states with a transition into t, and `label` runs parallel to it.
    Transitions from a state to itself are left out, and `loops` flags the labels that have one.
    """

    def __init__(self, pattern: tuple[int, ...]) -> None:
        self.pattern = IntList(pattern)
        self.multiplier = IntList()
        self.states = 1
        self.goals = IntList()
        self.actions, self.label_of, self.loops = IntList(), IntList(), IntList()
        self.sources, self.label = Rows(), ints(0, 0)

    def number(self, values: State) -> int:
        number = 0
        for k in range(self.pattern.size):
            number += values.facts[self.pattern.items[k]] * self.multiplier.items[k]
        return number


class Projector:
    """Builds projections. A pattern may have any variable that only plain effects change.

    The facts of a variable that no action or goal mentions share one value. Within a pattern, a
    condition or an effect is one *code*: a digit for each variable, 0 or its value plus one.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._task = task
        self._meter = meter
        self._value = ints(task.facts, 0)
        self.domain_size = ints(task.variables, 0)
        self._place = ints(task.variables, 0)  # of its digit, or 0 outside the pattern
        self._is_listed = ints(task.actions, 0)
        self._goal = Rows([task.goal.tolist()])
        self._source, self._target, self._label = IntList(), IntList(), IntList()
        self._number_values()
        self._find_changers()

    def _number_values(self) -> None:
        task = self._task
        mentioned = ints(task.facts, 0)
        for facts in (task.goal, task.precondition, task.effect):
            for k in range(facts.size):
                mentioned[facts.items[k]] = 1
        for variable in range(task.variables):
            shared = -1
            for fact in range(task.first_fact.items[variable], task.first_fact.items[variable + 1]):
                if mentioned[fact] or shared < 0:
                    self._value[fact] = self.domain_size[variable]
                    self.domain_size[variable] += 1
                    shared = shared if mentioned[fact] else self._value[fact]
                else:
                    self._value[fact] = shared

    def _find_changers(self) -> None:
        task, changed = self._task, Rows()
        for action in range(task.actions):
            self._meter.spend(20)
            if task.is_consistent(task.precondition, action):
                for k in range(task.effect.start[action], task.effect.start[action + 1]):
                    changed.push(task.variable_of.items[task.effect.items[k]])
            changed.end_row()
        self.changers = changed.transposed(task.variables)

    def abstract(self, state: State, values: State) -> None:
        """Writes into `values` the value of each variable in `state`."""
        for variable in range(len(state.facts)):
            values.facts[variable] = self._value[state.facts[variable]]

    def project(self, pattern: tuple[int, ...]) -> Projection | None:
        """Returns the projection onto a pattern, or None if it would be too large."""
        projection, tuning = Projection(pattern), self._meter.tuning
        codes = 1
        for variable in pattern:
            projection.multiplier.push(projection.states)
            projection.states *= self.domain_size[variable]
            codes *= self.domain_size[variable] + 1
            if projection.states > tuning.pattern_states or codes > 0x7FFFFFFF:
                return None
        place = 1
        for variable in pattern:
            self._place[variable] = place
            place *= self.domain_size[variable] + 1
        labels = self._group_actions(projection)
        goal = self._code(self._goal, 0)
        for variable in pattern:
            self._place[variable] = 0
        if self._count_transitions(projection, labels) > tuning.pattern_transitions:
            return None
        self._source.size = self._target.size = self._label.size = 0
        self._multiply_out(projection, goal, 0)
        for k in range(self._source.size):
            projection.goals.push(self._source.items[k])
        self._add_transitions(projection, labels)
        return projection

    def _group_actions(self, projection: Projection) -> TupleTable:
        """Groups the actions under labels.

        A label is a pair of codes: a precondition and an effect.
        """
        labels, changers = TupleTable(2, self._meter), self.changers
        for i in range(projection.pattern.size):
            variable = projection.pattern.items[i]
            for k in range(changers.start[variable], changers.start[variable + 1]):
                action = changers.items[k]
                if not self._is_listed[action]:
                    self._is_listed[action] = 1
                    labels.key[0] = self._code(self._task.precondition, action)
                    labels.key[1] = self._code(self._task.effect, action)
                    projection.actions.push(action)
                    projection.label_of.push(labels.intern())
        for k in range(projection.actions.size):
            self._is_listed[projection.actions.items[k]] = 0
        self._meter.spend(5000 + 25 * projection.actions.size)
        return labels

    def _code(self, facts: Rows, row: int) -> int:
        code = 0
        for k in range(facts.start[row], facts.start[row + 1]):
            fact = facts.items[k]
            code += self._place[self._task.variable_of.items[fact]] * (self._value[fact] + 1)
        return code

    def _count_transitions(self, projection: Projection, labels: TupleTable) -> int:
        total = 0
        for label in range(labels.count):
            condition, count = labels.items[2 * label], 1
            for k in range(projection.pattern.size):
                size = self.domain_size[projection.pattern.items[k]]
                count *= 1 if condition % (size + 1) else size
                condition //= size + 1
            total += count
        return total

    def _multiply_out(self, projection: Projection, condition: int, effect: int) -> None:
        """Pushes a source and a target for each state that meets the condition."""
        source, target = self._source, self._target
        first = source.size
        source.push(0)
        target.push(0)
        for i in range(projection.pattern.size):
            size, step = (
                self.domain_size[projection.pattern.items[i]],
                projection.multiplier.items[i],
            )
            before, after = condition % (size + 1) - 1, effect % (size + 1) - 1
            condition //= size + 1
            effect //= size + 1
            end = source.size
            for value in range(1, size if before < 0 else 0):
                for k in range(first, end):
                    source.push(source.items[k] + value * step)
                    target.push(target.items[k] + (value if after < 0 else after) * step)
            before = max(before, 0)
            for k in range(first, end):
                source.items[k] += before * step
                target.items[k] += (before if after < 0 else after) * step

    def _add_transitions(self, projection: Projection, labels: TupleTable) -> None:
        source, target = self._source, self._target
        source.size = target.size = 0
        for label in range(labels.count):
            first = source.size
            self._multiply_out(projection, labels.items[2 * label], labels.items[2 * label + 1])
            projection.loops.push(0)
            for k in range(first, source.size):
                self._label.push(label)
                if source.items[k] == target.items[k]:
                    projection.loops.items[label] = 1
                    target.items[k] = -1
        self._meter.spend(40 * labels.count + 15 * source.size + 5 * projection.states)
        projection.sources = incoming = grouped(target, projection.states)
        projection.label = ints(incoming.size, 0)
        for k in range(incoming.size):
            projection.label[k] = self._label.items[incoming.items[k]]
            incoming.items[k] = source.items[incoming.items[k]]
