"""Prunes actions by h2, forward and backward (Alcázar and Torralba 2015)."""

from planner.grounding.task.task import Task
from planner.support.containers.arrays import IntList, Rows, ints
from planner.support.containers.bitsets import BitSets
from planner.support.meter import Meter


class H2Pruning:
    """Finds the actions of a STRIPS task that are in no plan.

    Row f of `allowed` has the facts that may hold together with f in a state of some plan. A pass
    works out which of those pairs can be reached, forward from the start or backward from the goal,
    and only they stay allowed. An action stays `alive` only if every pass can use it.

    A pass takes an action from its *sources* to its *targets*: forward these are the facts before
    and after it, and backward the reverse. `_possible` is a scratch set, with the facts that can
    hold together with the action that is being looked at.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._task = task
        self._meter = meter
        meter.budget.reserve(2 * task.facts * task.facts // 8)
        self.allowed = BitSets(task.facts, task.facts)
        self._reached = BitSets(task.facts, task.facts)
        self._reached_facts = BitSets(1, task.facts)
        self._possible = BitSets(1, task.facts)
        self._facts, self._new_partners = IntList(), IntList()
        self._changed_by = ints(task.variables, -1)
        self.alive = ints(task.actions, 1)
        for fact in range(task.facts):
            self.allowed.fill(fact)
        self._forbid_within(task.mutex_groups)
        first = task.first_fact.tolist()
        self._forbid_within(Rows([range(first[v], first[v + 1]) for v in range(task.variables)]))

    def _forbid_within(self, groups: Rows) -> None:
        for group in range(groups.count):
            self._meter.spend(groups.length(group) * groups.length(group))
            for k in range(groups.start[group], groups.start[group + 1]):
                for i in range(groups.start[group], groups.start[group + 1]):
                    if i != k:
                        self.allowed.discard(groups.items[k], groups.items[i])

    def run_pass(self, forward: bool) -> bool:
        """Runs one pass. Returns whether it forbade some pair or found a dead action."""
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
        for fact in range(self._task.facts):
            learnt |= not self.allowed.is_subset(fact, self._reached, fact)
        self.allowed, self._reached = self._reached, self.allowed
        self.alive = used
        return learnt

    def _describe_actions(self) -> None:
        """Lists the facts that are known to hold before each action, and after it.

        Those are its preconditions and its effects. A variable that the action does not change may
        have just one fact left that is allowed with them, and that fact then holds on both sides.
        """
        task = self._task
        self._before, self._after = Rows(), Rows()
        for action in range(task.actions):
            if self.alive[action]:
                self._mark_changed(action)
                self._possible.fill(0)
                self._restrict(task.precondition, action, self.allowed)
                self._restrict(task.effect, action, self.allowed)
                self._before.push_row(task.precondition, action)
                self._after.push_row(task.effect, action)
                for variable in range(task.variables):
                    if self._changed_by[variable] != action:
                        self._push_only_fact(variable, action)
                self._meter.spend(2 * task.facts)
            self._before.end_set()
            self._after.end_set()

    def _push_only_fact(self, variable: int, action: int) -> None:
        first_fact = self._task.first_fact
        begin, end = first_fact.items[variable], first_fact.items[variable + 1]
        fact = self._possible.only_member(0, begin, end)
        if fact == -1:
            self.alive[action] = 0
        elif fact >= 0:
            self._before.push(fact)
            self._after.push(fact)

    def _start(self, forward: bool) -> None:
        """Reaches the pairs of the initial state, or backward all those that go with the goal."""
        task = self._task
        for fact in range(task.facts):
            self._reached.clear(fact)
        self._reached_facts.clear(0)
        self._round = 1
        self._grown_in = ints(task.facts, 0)  # the last round in which a fact gained a partner
        if forward:
            self._possible.clear(0)
            self._possible.toggle(0, task.initial.items, task.initial.size)
        else:
            self._possible.fill(0)
            self._restrict(Rows([task.goal.tolist()]), 0, self.allowed)
        self._reach_possible(0, task.facts)

    def _is_due(self, sources: Rows, action: int) -> bool:
        """Tells if the sources are reached, and one got a new pair in the last two rounds."""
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
        """Returns whether every pair of the action's sources has been reached.

        It sets `_possible` to the facts that have been reached together with each source.
        """
        self._possible.copy(0, self._reached_facts, 0)
        self._restrict(sources, action, self._reached)
        for k in range(sources.start[action], sources.start[action + 1]):
            if not self._possible.has(0, sources.items[k]):
                return False
        return True

    def _progress(self, targets: Rows, action: int) -> None:
        """Reaches the action's pairs: those with a fact of a variable that it changes."""
        task = self._task
        for k in range(task.effect.start[action], task.effect.start[action + 1]):
            variable = task.variable_of.items[task.effect.items[k]]
            begin, end = task.first_fact.items[variable], task.first_fact.items[variable + 1]
            self._possible.add_range(0, begin, end)
        self._restrict(targets, action, self.allowed)
        for k in range(task.effect.start[action], task.effect.start[action + 1]):
            variable = task.variable_of.items[task.effect.items[k]]
            begin, end = task.first_fact.items[variable], task.first_fact.items[variable + 1]
            self._meter.spend(3 * (end - begin))
            self._reach_possible(begin, end)

    def _reach_possible(self, begin: int, end: int) -> None:
        """Pairs each possible fact in this range with every other that it is allowed with."""
        facts, partners = self._facts, self._new_partners
        self._possible.members_between(0, begin, end, facts)
        for i in range(facts.size):
            fact = facts.items[i]
            self._meter.spend(self._possible.words)
            self._reached_facts.add(0, fact)
            self._reached.unite_within(fact, self._possible, self.allowed, partners)
            for k in range(partners.size):
                self._grew = True
                self._grown_in[fact] = self._grown_in[partners.items[k]] = self._round
                self._reached.add(partners.items[k], fact)

    def _restrict(self, facts: Rows, row: int, pairs: BitSets) -> None:
        """Keeps in `_possible` only the facts that `pairs` has together with each fact of a row."""
        self._meter.spend(5 + facts.length(row) * pairs.words // 6)
        for k in range(facts.start[row], facts.start[row + 1]):
            self._possible.intersect(0, pairs, facts.items[k])

    def _mark_changed(self, action: int) -> None:
        effect = self._task.effect
        for k in range(effect.start[action], effect.start[action + 1]):
            self._changed_by[self._task.variable_of.items[effect.items[k]]] = action

    def survivors(self) -> IntList:
        return IntList([action for action in range(len(self.alive)) if self.alive[action]])

    def implied(self) -> Rows:
        """Returns for each survivor the facts that are known to hold before it."""
        rows = Rows()
        for action in range(len(self.alive)):
            if self.alive[action]:
                rows.copy_row(self._before, action)
        return rows
