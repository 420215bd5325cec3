"""Strong stubborn sets, computed over facts (Röger, Helmert, Seipp and Sievers 2020)."""

from planner.grounding.task.task import State, Task
from planner.search.base import Pruning
from planner.support.containers.arrays import IntList, Rows, ints, longs
from planner.support.meter import Meter


class ActionMarks:
    """The actions that mention each fact or slot, with marks for those added in this round."""

    def __init__(self, task: Task, mentions: Rows, count: int) -> None:
        self.actions = mentions.transposed(count)
        self.fact_round = longs(count, 0)
        self.variable_round = longs(task.variables, 0)  # when all its facts but one were marked
        self.spared = longs(task.variables, 0)  # that one


class StubbornSets(Pruning):
    """Leaves out applicable actions that can wait, since some optimal plan starts with another.

    The set starts with the achievers of an unmet goal. For an action in it that applies, it takes
    in all that interfere with it, and for one that does not, the achievers of an unmet
    precondition. It switches off if it prunes little.

    Two actions interfere on a fluent if one of them writes it. They do not interfere on a fact that
    is *spent once*, such as a customer who is still to be served, since no plan has both.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        Pruning.__init__(self)
        self.is_on = True
        self._task = task
        self._meter = meter
        self._achievers = ActionMarks(task, task.effect, task.facts)
        self._consumers = ActionMarks(task, task.precondition, task.facts)
        self._index_fluents()
        self._is_spent_once = ints(task.facts, 0)
        contested = self._find_spent_once()
        self._goal = Rows([sorted(task.goal.tolist(), key=contested.__contains__)])
        self._round = 0
        self._is_member = longs(task.actions, 0)  # the last round in which it was
        self._is_applicable = longs(task.actions, 0)
        self._pending = IntList()
        self._outside = 0  # applicable actions that are not in the set
        self._offered = self._pruned = 0
        self._trial = meter.tuning.stubborn_trial_states
        self._least_pruned = meter.tuning.stubborn_least_pruned

    def _index_fluents(self) -> None:
        task, numbers = self._task, self._task.numbers
        actions = range(task.actions if numbers is not None else 0)
        self._slots = Rows(map(numbers.slots_of, range(task.facts)) if actions else ())
        written, used = [], []
        for action in actions:
            updates = numbers.updates_of(action)
            written.append({update[0] for update in updates if update[0] >= 0})
            read = {term[0] for update in updates for term in numbers.form(update[2])[1]}
            for fact in task.precondition.row(action):
                read.update(self._slots.row(fact))
            used.append(read | written[action])
        self._written, self._used = Rows(map(sorted, written)), Rows(map(sorted, used))
        self._writers = ActionMarks(task, self._written, task.fluents)
        self._users = ActionMarks(task, self._used, task.fluents)

    def _find_spent_once(self) -> set[int]:
        """Flags the facts that are spent once, and returns all the facts of their variables.

        Nothing achieves such a fact, each action that needs it changes its variable, and none
        changes that without needing one of its facts.
        """
        first = self._task.first_fact.tolist()
        contested: set[int] = set()
        achievers, consumers = self._achievers.actions, self._consumers.actions
        for fact in self._task.initial.tolist():
            if consumers.length(fact) and not achievers.length(fact):
                variable = self._task.variable_of.items[fact]
                facts = range(first[variable], first[variable + 1])
                writers = {action for each in facts for action in achievers.row(each)}
                readers = {action for each in facts for action in consumers.row(each)}
                if set(consumers.row(fact)) <= writers <= readers:
                    self._is_spent_once[fact] = 1
                    contested.update(facts)
        return contested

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
                self._add_interferers(state, action)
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
        if first < 0:  # the action's updates cannot be made
            self._add_each(self._writers, self._used, row)
        elif self._task.variable_of.items[first] >= self._task.basic_variables:
            self._add_each(self._writers, self._slots, first)
        else:
            self._add(self._achievers, first)

    def _add_interferers(self, state: State, action: int) -> None:
        preconditions, effects = self._task.precondition, self._task.effect
        for k in range(preconditions.start[action], preconditions.start[action + 1]):
            self._add_siblings(state, self._achievers, preconditions.items[k])
        for k in range(effects.start[action], effects.start[action + 1]):
            self._add_siblings(state, self._achievers, effects.items[k])
            self._add_siblings(state, self._consumers, effects.items[k])
        if self._used.count:
            self._add_each(self._writers, self._used, action)
            self._add_each(self._users, self._written, action)

    def _add_each(self, marks: ActionMarks, slots: Rows, row: int) -> None:
        if row < slots.count:
            for k in range(slots.start[row], slots.start[row + 1]):
                self._add(marks, slots.items[k])

    def _add_siblings(self, state: State, marks: ActionMarks, fact: int) -> None:
        """Adds the actions of the other facts of a basic variable."""
        variable, first = self._task.variable_of.items[fact], self._task.first_fact
        if variable >= self._task.basic_variables or self._is_spent_once[state.facts[variable]]:
            return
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
