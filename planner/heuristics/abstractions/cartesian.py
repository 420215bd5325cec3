"""Cartesian abstractions for landmarks and goals, by refinement (Seipp and Helmert 2018)."""

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import Task
from planner.heuristics.abstractions.projection import Projection
from planner.heuristics.relaxation.exploration import MonotoneQueue
from planner.support.containers.arrays import IntList, Rows, ints
from planner.support.containers.bitsets import BitSets
from planner.support.meter import Meter

_BEYOND, _ROOT = 0, 1


class Refinement:
    """Refines an abstraction of a STRIPS task whose goal is one landmark, `target` (CEGAR).

    An abstract state is a set of facts for each variable. The root has the facts that can hold
    before the target, and all other states are `_BEYOND`, the one abstract goal. Each round finds a
    cheapest abstract plan, and splits the state in which it first fails in the real task.

    Transitions from a state to itself are not stored. `_h` is a consistent estimate for each state.
    """

    def __init__(self, task: Task, changers: Rows, target: int, meter: Meter) -> None:
        self._task, self._changers, self._target, self._meter = task, changers, target, meter
        self._sets = BitSets(2, task.facts)
        self._source, self._action, self._end = IntList(), IntList(), IntList()
        self._into, self._out_of = [IntList(), IntList()], [IntList(), IntList()]
        self._h, self._g, self._via = (
            IntList([0, 0]),
            IntList([DEAD_END, DEAD_END]),
            IntList([0, 0]),
        )
        self._tree, self._leaf_of = IntList(), IntList([0, 0])
        self._start = _ROOT
        self._most = meter.tuning.cartesian_transitions
        self._queue = MonotoneQueue(1024, self._most + 2)
        self._path, self._reached = IntList(), IntList()
        self._facts = ints(task.variables, 0)

    def allow_all(self) -> None:
        """Starts with every state that lacks the target, which must be a goal."""
        self._sets.add_range(_ROOT, 0, self._task.facts)
        self._sets.discard(_ROOT, self._target)

    def allow_those_before(self, readers: Rows) -> None:
        """Starts with the facts that can be reached without the target, if deletes are ignored."""
        task, agenda = self._task, IntList()
        unmet = ints(task.actions, 0)
        for variable in range(task.variables):
            self._reach(task.initial.items[variable], agenda)
        for action in range(task.actions):
            unmet[action] = task.precondition.length(action)
            if not unmet[action]:
                self._fire(action, agenda)
        while agenda.size:
            fact = agenda.pop()
            for k in range(readers.start[fact], readers.start[fact + 1]):
                unmet[readers.items[k]] -= 1
                if not unmet[readers.items[k]]:
                    self._fire(readers.items[k], agenda)
        self._meter.spend(2 * readers.size + 10 * task.actions)

    def _fire(self, action: int, agenda: IntList) -> None:
        effect = self._task.effect
        if not effect.contains(action, self._target):
            for k in range(effect.start[action], effect.start[action + 1]):
                self._reach(effect.items[k], agenda)

    def _reach(self, fact: int, agenda: IntList) -> None:
        if not self._sets.has(_ROOT, fact):
            self._sets.add(_ROOT, fact)
            agenda.push(fact)

    def refined(self, work: int) -> Projection:
        """Refines until a plan works, or there is none, or the work or the room has run out."""
        task, changers, until = self._task, self._changers, self._meter.work + work
        for variable in range(task.variables):
            if self._size(_ROOT, variable) < self._domain(variable):
                self._branch(_ROOT, variable, _BEYOND)
        variable = task.variable_of.items[self._target]
        for k in range(changers.start[variable], changers.start[variable + 1]):
            action = changers.items[k]
            is_achiever = task.effect.contains(action, self._target)
            if is_achiever and self._has_all(_ROOT, task.precondition, action):
                self._connect(_ROOT, action, _BEYOND)
        while self._meter.work < until and self._source.size < self._most:
            if not (self._find_path() and self._mend_first_flaw()):
                break
        projection = Projection(())
        projection.define(self._sets.rows, self._tree, self._source, self._action, self._end)
        return projection

    def _find_path(self) -> bool:
        """Fills `_path`, last transition first, by adaptive A* (Koenig and Likhachev 2005)."""
        g, h, queue, reached = self._g, self._h, self._queue, self._reached
        queue.clear()
        reached.size = self._path.size = 0
        reached.push(self._start)
        g.items[self._start], least, work = 0, h.items[self._start], 100
        queue.push(0, self._start)
        while (state := queue.pop()) > _BEYOND:
            if queue.key > g.items[state] + h.items[state] - least:
                continue
            leaving = self._out_of[state]
            work += 20 + 6 * leaving.size
            for k in range(leaving.size):
                transition = leaving.items[k]
                end = self._end.items[transition]
                cost = g.items[state] + self._task.cost.items[self._action.items[transition]]
                if cost < g.items[end] and cost + h.items[end] < MAX_ESTIMATE:
                    if g.items[end] == DEAD_END:
                        reached.push(end)
                    g.items[end], self._via.items[end] = cost, transition
                    queue.push(cost + h.items[end] - least, end)
        self._meter.spend(work)
        total, is_found = g.items[_BEYOND], state == _BEYOND
        while is_found and state != self._start:
            self._path.push(self._via.items[state])
            state = self._source.items[self._via.items[state]]
        for k in range(reached.size):
            state = reached.items[k]
            h.items[state] = max(h.items[state], total - g.items[state])
            g.items[state] = DEAD_END
        return is_found

    def _mend_first_flaw(self) -> bool:
        """Follows the path in the real task. Returns False if it works there."""
        task, facts = self._task, self._facts
        for variable in range(task.variables):
            facts[variable] = task.initial.items[variable]
        self._meter.spend(3 * task.variables * self._path.size)
        while self._path.size:
            transition = self._path.pop()
            state, action = self._source.items[transition], self._action.items[transition]
            end, needs = self._end.items[transition], task.precondition
            for k in range(needs.start[action], needs.start[action + 1]):
                variable = task.variable_of.items[needs.items[k]]
                if facts[variable] != needs.items[k]:
                    self._split(state, variable, needs.items[k], end)
                    return True
            for k in range(task.effect.start[action], task.effect.start[action + 1]):
                facts[task.variable_of.items[task.effect.items[k]]] = task.effect.items[k]
            for variable in range(task.variables if end != _BEYOND else 0):
                if not self._sets.has(end, facts[variable]):
                    self._split(state, variable, -1, end)
                    return True
        return False

    def _split(self, old: int, variable: int, wanted: int, end: int) -> None:
        """Splits a state. The new one gets the `wanted` fact, or for -1, the facts of `end`."""
        sets, first = self._sets, self._task.first_fact
        new = sets.add_row()
        sets.copy(new, sets, old)
        for fact in range(first.items[variable], first.items[variable + 1]):
            is_wanted = fact == wanted if wanted >= 0 else sets.has(end, fact)
            sets.discard(old if is_wanted else new, fact)
        self._into.append(IntList())
        self._out_of.append(IntList())
        self._h.push(self._h.items[old])
        self._g.push(DEAD_END)
        self._via.push(0)
        self._leaf_of.push(0)
        self._branch(old, variable, new)
        if self._start == old and sets.has(new, self._task.initial.items[variable]):
            self._start = new
        self._share_incoming(old, new, variable)
        self._share_outgoing(old, new, variable)
        self._connect_halves(old, new, variable)

    def _branch(self, state: int, variable: int, other: int) -> None:
        """Turns a state's leaf into a node, which sends the facts that it lacks to `other`."""
        tree, first = self._tree, self._task.first_fact
        node, above = tree.size, self._leaf_of.items[state]
        for k in range(above + 2, above + 2 + self._domain(tree.items[above]) if node else 0):
            if tree.items[k] == ~state:
                tree.items[k] = node
        tree.push(variable)
        tree.push(node + 2 - first.items[variable])
        for fact in range(first.items[variable], first.items[variable + 1]):
            tree.push(~state if self._sets.has(state, fact) else ~other)
        self._leaf_of.items[state] = self._leaf_of.items[other] = node

    def _share_incoming(self, old: int, new: int, variable: int) -> None:
        arriving, kept = self._into[old], 0
        self._meter.spend(2000 + 40 * arriving.size)
        for k in range(arriving.size):
            transition = arriving.items[k]
            source, action = self._source.items[transition], self._action.items[transition]
            fact = self._fact_in(self._task.effect, action, variable)
            fact = self._fact_in(self._task.precondition, action, variable) if fact < 0 else fact
            if self._fits(old, variable, fact, source):
                arriving.items[kept] = transition
                kept += 1
                if self._fits(new, variable, fact, source):
                    self._connect(source, action, new)
            else:
                self._end.items[transition] = new
                moved = self._into[new]
                moved.push(transition)
        arriving.size = kept

    def _share_outgoing(self, old: int, new: int, variable: int) -> None:
        leaving, kept = self._out_of[old], 0
        self._meter.spend(40 * leaving.size)
        for k in range(leaving.size):
            transition = leaving.items[k]
            end, action = self._end.items[transition], self._action.items[transition]
            fact = self._fact_in(self._task.precondition, action, variable)
            is_free = fact < 0 and (
                end == _BEYOND or self._fact_in(self._task.effect, action, variable) >= 0
            )
            if is_free or self._fits(old, variable, fact, end):
                leaving.items[kept] = transition
                kept += 1
                if is_free or self._fits(new, variable, fact, end):
                    self._connect(new, action, end)
            else:
                self._source.items[transition] = new
                moved = self._out_of[new]
                moved.push(transition)
        leaving.size = kept

    def _connect_halves(self, old: int, new: int, variable: int) -> None:
        """Adds the transitions between the two halves, which were loops before the split."""
        task, changers = self._task, self._changers
        self._meter.spend(12 * changers.length(variable))
        for k in range(changers.start[variable], changers.start[variable + 1]):
            action = changers.items[k]
            if self._has_all(old, task.effect, action):
                if self._has_all(new, task.precondition, action):
                    self._connect(new, action, old)
            elif self._has_all(new, task.effect, action) and self._has_all(
                old, task.precondition, action
            ):
                self._connect(old, action, new)

    def _connect(self, source: int, action: int, end: int) -> None:
        leaving, arriving = self._out_of[source], self._into[end]
        leaving.push(self._source.size)
        arriving.push(self._source.size)
        self._source.push(source)
        self._action.push(action)
        self._end.push(end)

    def _fits(self, state: int, variable: int, fact: int, other: int) -> bool:
        """Returns whether a state has the fact, or if that is -1, shares one with the `other`."""
        if fact >= 0:
            return self._sets.has(state, fact)
        first = self._task.first_fact
        for fact in range(first.items[variable], first.items[variable + 1]):
            if self._sets.has(state, fact) and self._sets.has(other, fact):
                return True
        return False

    def _has_all(self, state: int, facts: Rows, row: int) -> bool:
        for k in range(facts.start[row], facts.start[row + 1]):
            if not self._sets.has(state, facts.items[k]):
                return False
        return True

    def _fact_in(self, facts: Rows, row: int, variable: int) -> int:
        for k in range(facts.start[row], facts.start[row + 1]):
            if self._task.variable_of.items[facts.items[k]] == variable:
                return facts.items[k]
        return -1

    def _domain(self, variable: int) -> int:
        return self._task.first_fact.items[variable + 1] - self._task.first_fact.items[variable]

    def _size(self, state: int, variable: int) -> int:
        first, size = self._task.first_fact.items[variable], 0
        for fact in range(first, first + self._domain(variable)):
            size += self._sets.has(state, fact)
        return size
