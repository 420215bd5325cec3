"""Pruning actions by h2, forward and backward (Alcázar and Torralba 2015)."""

from planner.containers.arrays import IntList, Rows, ints
from planner.run.meter import Meter
from planner.task.task import Task


class H2Pruning:
    """Finds the actions that are in no plan. For tasks without conditional effects or axioms.

    Row f of `_allowed` has a bit for each fact that may hold along with f in a state of some plan.
    A pass works out which of those pairs can be reached, from the start or back from the goal, and
    they become the allowed ones. An action stays `alive` only if every pass can use it.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._task = task
        self._meter = meter
        self._words = task.facts // 31 + 1
        self._allowed = ints(task.facts * self._words, 0x7FFFFFFF)
        self._reached = ints(task.facts * self._words, 0)
        self._ever = ints(self._words, 0)  # the facts that this pass has reached
        self._set = ints(self._words, 0)  # the facts in hand
        self._changed_by = ints(task.variables, -1)
        self.alive = ints(task.actions, 1)
        self._forbid_within(task.mutex_groups)
        first = task.first_fact.tolist()
        self._forbid_within(Rows([range(first[v], first[v + 1]) for v in range(task.variables)]))

    def _forbid_within(self, groups: Rows) -> None:
        for group in range(groups.count):
            self._meter.spend(groups.length(group) * groups.length(group))
            for k in range(groups.start[group], groups.start[group + 1]):
                for i in range(groups.start[group], groups.start[group + 1]):
                    if i != k:
                        word = groups.items[k] * self._words + groups.items[i] // 31
                        self._allowed[word] &= ~(1 << groups.items[i] % 31)

    def run_pass(self, forward: bool) -> bool:
        """True if it forbade some pair, or found a dead action."""
        self._describe_actions()
        sources, targets = (self._before, self._after) if forward else (self._after, self._before)
        self._start(forward)
        used = ints(len(self.alive), 0)
        self._grew = True
        while self._grew:
            self._grew = False
            self._round += 1
            for action in range(len(used)):
                if self._is_due(sources, action) and self._can_start(sources, action):
                    used[action] = 1
                    self._progress(targets, action)
        learnt = False
        for action in range(len(used)):
            learnt |= self.alive[action] != used[action]
        for word in range(len(self._allowed)):
            learnt |= self._allowed[word] != self._reached[word]
        self.alive = used
        self._allowed, self._reached = self._reached, self._allowed
        return learnt

    def _describe_actions(self) -> None:
        """List the facts known to hold before and after each action. Beside those as written, an
        untouched variable may have just one value left that is allowed with them."""
        task = self._task
        self._before, self._after = Rows(), Rows()
        for action in range(task.actions):
            if self.alive[action]:
                self._mark_changed(action)
                self._fill(0x7FFFFFFF)
                self._restrict(task.precondition, action, True)
                self._restrict(task.effect, action, True)
                self._before.push_row(task.precondition, action)
                self._after.push_row(task.effect, action)
                for variable in range(task.variables):
                    if self._changed_by[variable] != action:
                        self._push_only_value(variable, action)
                self._meter.spend(2 * task.facts)
            self._before.end_set()
            self._after.end_set()

    def _push_only_value(self, variable: int, action: int) -> None:
        only = -1
        for fact in range(
            self._task.first_fact.items[variable], self._task.first_fact.items[variable + 1]
        ):
            if self._has(fact):
                if only >= 0:
                    return
                only = fact
        if only < 0:
            self.alive[action] = 0
        else:
            self._before.push(only)
            self._after.push(only)

    def _start(self, forward: bool) -> None:
        for word in range(len(self._reached)):
            self._reached[word] = 0
        for word in range(self._words):
            self._ever[word] = 0
        self._round = 1
        self._grown_in = ints(self._task.facts, 0)  # the last round in which a row gained a bit
        if forward:
            self._fill(0)
            for k in range(self._task.initial.size):
                self._include(self._task.initial.items[k])
        else:
            self._fill(0x7FFFFFFF)
            self._restrict(Rows([self._task.goal.tolist()]), 0, True)
        for fact in range(self._task.facts):
            if self._has(fact):
                self._reach_pairs(fact)

    def _is_due(self, sources: Rows, action: int) -> bool:
        """Whether its sources are reached, and one may have new partners since its last turn."""
        if not self.alive[action]:
            return False
        self._meter.spend(5)
        newest = self._round if sources.length(action) == 0 else 0
        for k in range(sources.start[action], sources.start[action + 1]):
            if self._grown_in[sources.items[k]] == 0:
                return False
            newest = max(newest, self._grown_in[sources.items[k]])
        return newest >= self._round - 1

    def _can_start(self, sources: Rows, action: int) -> bool:
        """Whether the sources are reached pair by pair. Leaves in hand what goes with them."""
        for word in range(self._words):
            self._set[word] = self._ever[word]
        self._restrict(sources, action, False)
        for k in range(sources.start[action], sources.start[action + 1]):
            if not self._has(sources.items[k]):
                return False
        return True

    def _progress(self, targets: Rows, action: int) -> None:
        """Pair what is in hand with each value that a changed variable can have at the far end."""
        task = self._task
        for k in range(task.effect.start[action], task.effect.start[action + 1]):
            variable = task.variable_of.items[task.effect.items[k]]
            for fact in range(task.first_fact.items[variable], task.first_fact.items[variable + 1]):
                self._include(fact)
        self._restrict(targets, action, True)
        for k in range(task.effect.start[action], task.effect.start[action + 1]):
            variable = task.variable_of.items[task.effect.items[k]]
            begin, end = task.first_fact.items[variable], task.first_fact.items[variable + 1]
            self._meter.spend(3 * (end - begin))
            for fact in range(begin, end):
                if self._has(fact):
                    self._reach_pairs(fact)

    def _reach_pairs(self, fact: int) -> None:
        first = fact * self._words
        self._meter.spend(self._words)
        self._ever[fact // 31] |= 1 << fact % 31
        for word in range(self._words):
            new = self._set[word] & self._allowed[first + word] & ~self._reached[first + word]
            if new:
                self._grew = True
                self._grown_in[fact] = self._round
                self._reached[first + word] |= new
                for other in range(31 * word, min(31 * word + 31, self._task.facts)):
                    if new >> (other - 31 * word) & 1:
                        self._grown_in[other] = self._round
                        self._reached[other * self._words + fact // 31] |= 1 << fact % 31

    def _restrict(self, facts: Rows, row: int, to_allowed: bool) -> None:
        """Keep in hand what is allowed with each fact of a row, or else reached along with it."""
        self._meter.spend(5 + facts.length(row) * self._words // 6)
        pairs, in_hand = self._allowed if to_allowed else self._reached, self._set
        for k in range(facts.start[row], facts.start[row + 1]):
            first = facts.items[k] * self._words
            for word in range(self._words):
                in_hand[word] &= pairs[first + word]

    def _mark_changed(self, action: int) -> None:
        effect = self._task.effect
        for k in range(effect.start[action], effect.start[action + 1]):
            self._changed_by[self._task.variable_of.items[effect.items[k]]] = action

    def _fill(self, bits: int) -> None:
        for word in range(self._words):
            self._set[word] = bits

    def _include(self, fact: int) -> None:
        self._set[fact // 31] |= 1 << fact % 31

    def _has(self, fact: int) -> bool:
        return self._set[fact // 31] >> fact % 31 & 1 == 1

    def survivors(self) -> IntList:
        return IntList([action for action in range(len(self.alive)) if self.alive[action]])
