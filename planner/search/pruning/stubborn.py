"""Strong stubborn sets, computed over facts (Röger, Helmert, Seipp and Sievers 2020)."""

from planner.grounding.task.task import State, Task
from planner.search.base import Pruning
from planner.support.containers.arrays import IntList, Rows, longs
from planner.support.meter import Meter


class ActionMarks:
    """The achievers or the consumers of each fact, with marks for those added in this round."""

    def __init__(self, task: Task, mentions: Rows) -> None:
        self.actions = mentions.transposed(task.facts)
        self.fact_round = longs(task.facts, 0)
        self.variable_round = longs(task.variables, 0)  # when all its facts but one were marked
        self.spared = longs(task.variables, 0)  # that one


class StubbornSets(Pruning):
    """Leaves out applicable actions that can wait, since some optimal plan starts with another.

    The set starts with the achievers of an unmet goal. For an action in it that applies, it takes
    in all that interfere with it, and for one that does not, the achievers of an unmet
    precondition. It switches off if it prunes little. It is sound for STRIPS tasks.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        Pruning.__init__(self)
        self.is_on = True
        self._task = task
        self._meter = meter
        self._achievers = ActionMarks(task, task.effect)
        self._consumers = ActionMarks(task, task.precondition)
        self._goal = Rows([task.goal.tolist()])
        self._round = 0
        self._is_member = longs(task.actions, 0)  # the last round in which it was
        self._is_applicable = longs(task.actions, 0)
        self._pending = IntList()
        self._outside = 0  # applicable actions that are not in the set
        self._offered = self._pruned = 0
        self._trial = meter.tuning.stubborn_trial_states
        self._least_pruned = meter.tuning.stubborn_least_pruned

    def prune(self, state: State, applicable: IntList) -> None:
        if not self.is_on:
            return
        self._round += 1
        for k in range(applicable.size):
            self._is_applicable[applicable.items[k]] = self._round
        self._outside = applicable.size
        self._pending.size = 0
        self._add_enablers(state, self._goal, 0)
        while self._pending.size and self._outside:
            action = self._pending.pop()
            self._meter.spend(10)
            if self._is_applicable[action] == self._round:
                self._add_interferers(action)
            else:
                self._add_enablers(state, self._task.precondition, action)
        self._offered += applicable.size
        self._pruned += self._outside
        kept = 0
        for k in range(applicable.size):
            if self._is_member[applicable.items[k]] == self._round:
                applicable.items[kept] = applicable.items[k]
                kept += 1
        applicable.size = kept
        if self._round >= self._trial and self._pruned < self._least_pruned * self._offered:
            self.is_on = False

    def _add_enablers(self, state: State, conditions: Rows, row: int) -> None:
        """Adds the achievers of one unmet fact, unless the set has those of some unmet fact."""
        first = -1
        for k in range(conditions.start[row], conditions.start[row + 1]):
            fact = conditions.items[k]
            if not self._task.holds(state, fact):
                if self._achievers.fact_round[fact] == self._round:
                    return
                first = fact if first < 0 else first
        self._add(self._achievers, first)

    def _add_interferers(self, action: int) -> None:
        preconditions, effects = self._task.precondition, self._task.effect
        for k in range(preconditions.start[action], preconditions.start[action + 1]):
            self._add_siblings(self._achievers, preconditions.items[k])
        for k in range(effects.start[action], effects.start[action + 1]):
            self._add_siblings(self._achievers, effects.items[k])
            self._add_siblings(self._consumers, effects.items[k])

    def _add_siblings(self, marks: ActionMarks, fact: int) -> None:
        """Adds the actions of the other facts of a variable."""
        variable, first = self._task.variable_of.items[fact], self._task.first_fact
        if marks.variable_round[variable] != self._round:
            marks.variable_round[variable], marks.spared[variable] = self._round, fact
            for sibling in range(first.items[variable], first.items[variable + 1]):
                if sibling != fact:
                    self._add(marks, sibling)
        elif marks.spared[variable] != fact:
            self._add(marks, marks.spared[variable])

    def _add(self, marks: ActionMarks, fact: int) -> None:
        if marks.fact_round[fact] == self._round:
            return
        marks.fact_round[fact] = self._round
        self._meter.spend(5 + 2 * marks.actions.length(fact))
        for k in range(marks.actions.start[fact], marks.actions.start[fact + 1]):
            action = marks.actions.items[k]
            if self._is_member[action] != self._round:
                self._is_member[action] = self._round
                self._pending.push(action)
                if self._is_applicable[action] == self._round:
                    self._outside -= 1
