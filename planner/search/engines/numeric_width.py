"""Best-first width search over numbers, with jumps."""

from array import array

from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import State
from planner.search.base import Search
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList, ints
from planner.support.containers.open_list import Alternation
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter

_LARGEST_GAP = 2**30 - 1
_BY_FACT, _BY_STATE = 0, 1


class Records:
    """Tracks the highest and lowest value of each fluent in each context, for numeric novelty.

    Only a direction in which some comparison gains is watched. Once the table is full, a new
    context gets no row.
    """

    def __init__(self, numbers: Numbers, width: int, meter: Meter) -> None:
        self.contexts = TupleTable(width, meter)
        self._numbers = numbers
        self._meter = meter
        self._watched = IntList(numbers.useful_directions())
        self._current = array("d", bytes(8 * self._watched.size))
        self._best = array("d", bytes(8 * 16 * self._watched.size))
        self._most_rows = meter.tuning.novelty_words // (4 * self._watched.size + 1)

    def load(self, state: State) -> None:
        for k in range(self._watched.size):
            level = self._numbers.level(state, self._watched.items[k] >> 1)
            self._current[k] = level if self._watched.items[k] & 1 else -level

    def breaks_record(self) -> bool:
        """Returns whether the loaded state is new in the context `contexts.key`, and notes it."""
        known, size = self.contexts.count, self._watched.size
        row = self.contexts.intern() if known < self._most_rows else self.contexts.find()
        self._meter.spend(30 + 2 * size)
        if row < 0:
            return False
        if (row + 1) * size > len(self._best):
            self._best = array("d", bytes(self._best) * 2)
        is_record = row == known
        for k in range(size):
            if row == known or self._current[k] > self._best[row * size + k]:
                self._best[row * size + k] = self._current[k]
                is_record = True
        return is_record


class NumericWidth(Search):
    """Expands first the states that set a record, and among those the nearest to the goal.

    The *gap* of a state adds up how far each goal is from holding. Two queues take turns. In one, a
    record counts among the states that share a fact, and the least gap on their paths. In the
    other, it counts among those that have the same atoms and comparisons. Neither needs h_FF, so
    this finds what a relaxed plan cannot see, such as a cycle of buying and selling.

    An action that only adds constants also leads to a *jump*, which repeats it for as long as its
    precondition lasts (Scala et al. 2020).

    A fluent can set records for ever. So now and then the oldest open node is expanded, and every
    plan is found in the end.
    """

    def __init__(self, context: SearchContext) -> None:
        Search.__init__(self, context)
        task, meter = context.task, context.meter
        self._numbers: Numbers = task.numbers
        self._queues = Alternation(2, meter)
        self._by_fact = Records(self._numbers, 2, meter)
        self._by_state = Records(self._numbers, 1, meter)
        self._repeats = IntList([0])
        self._least_gap = IntList([_LARGEST_GAP])
        self._is_expanded = IntList([0])
        self._turns = self._oldest = 0
        self._longest_jump = meter.tuning.longest_jump
        self._turns_for_each_oldest = meter.tuning.turns_for_each_oldest
        self._can_jump = ints(task.actions, 0)
        self._find_jumps()
        self._queues.queue(_BY_FACT).push(0, 0, 0)
        if task.is_goal(self.state):
            self.succeed(0)

    def _find_jumps(self) -> None:
        """Flags the actions whose precondition has only basic facts and linear comparisons."""
        task, numbers = self.task, self._numbers
        for action in range(task.actions):
            self.meter.spend(50)
            self._can_jump[action] = 1 if numbers.steady_effect(action) else 0
            for k in range(task.precondition.start[action], task.precondition.start[action + 1]):
                fact = task.precondition.items[k]
                comparison = numbers.comparison_of[fact]
                is_linear = comparison >= 0 and numbers.is_linear.items[comparison]
                if task.variable_of.items[fact] >= task.basic_variables and not is_linear:
                    self._can_jump[action] = 0

    def step(self) -> None:
        self._turns += 1
        node = (
            self._queues.pop() if self._turns % self._turns_for_each_oldest else self._oldest_open()
        )
        if node < 0:
            self.finished = True
            return
        self.meter.spend(30)
        if self._is_expanded.items[node]:
            return
        self._is_expanded.items[node] = 1
        self.states.load(node, self.state)
        self.begin_expansion(node)
        for k in range(self.applicable.size):
            action = self.applicable.items[k]
            if self._can_jump[action]:
                self._jump(node, action)
            self._add_child(node, self.states.successor(node, self.state, action), action, 1)

    def _oldest_open(self) -> int:
        """Returns the first node that has not been expanded, or -1."""
        while self._oldest < self._is_expanded.size and self._is_expanded.items[self._oldest]:
            self._oldest += 1
        return self._oldest if self._oldest < self._is_expanded.size else -1

    def _jump(self, node: int, action: int) -> None:
        numbers, conditions, most = self._numbers, self.task.precondition, self._longest_jump
        for k in range(conditions.start[action], conditions.start[action + 1]):
            comparison = numbers.comparison_of[conditions.items[k]]
            loss = -numbers.steady_gain(action, comparison) if comparison >= 0 else 0.0
            if 0 < loss < _LARGEST_GAP:
                most = min(most, 1 + numbers.value(self.state, comparison) // int(loss))
            elif loss > 0:
                return
        if 1 < most < self._longest_jump:
            self.child.copy_from(self.state)
            for _ in range(most):
                numbers.prepare(self.child, action, -1)
                numbers.exchange(self.child)
            self.meter.spend(10 * most)
            self.meter.generated += 1
            self._add_child(node, self.states.insert(self.child), action, most)

    def _add_child(self, node: int, child: int, action: int, repeats: int) -> None:
        if child < self.parent.size:
            return
        self.states.load(child, self.child)
        gap = self._gap(self.child)
        self.parent.push(node)
        self.action.push(action)
        self._repeats.push(repeats)
        self._least_gap.push(min(gap, self._least_gap.items[node]))
        self._is_expanded.push(0)
        if gap == 0 and not self.finished:
            self.succeed(child)
        by_fact = self._is_new_by_fact(self.child, self._least_gap.items[child])
        self._queues.queue(_BY_FACT).push(0 if by_fact else 1, gap, child)
        self._queues.queue(_BY_STATE).push(
            0 if self._is_new_by_state(self.child) else 1, gap, child
        )

    def _gap(self, state: State) -> int:
        goal, gap = self.task.goal, 0.0
        for k in range(goal.size):
            if not self.task.holds(state, goal.items[k]):
                comparison = self._numbers.comparison_of[goal.items[k]]
                gap += 1.0 if comparison < 0 else max(1.0, -self._numbers.slack(state, comparison))
        self.meter.spend(100 + 3 * goal.size + 4 * len(state.facts))
        return int(min(gap, _LARGEST_GAP))

    def _is_new_by_fact(self, state: State, least_gap: int) -> bool:
        records, is_new = self._by_fact, False
        records.load(state)
        for variable in range(max(1, self.task.basic_variables)):
            records.contexts.key[0] = least_gap
            records.contexts.key[1] = (
                state.facts[variable] if variable < self.task.basic_variables else 0
            )
            is_new |= records.breaks_record()
        return is_new

    def _is_new_by_state(self, state: State) -> bool:
        """Returns whether the state sets a record among those with the same facts.

        The facts are hashed. A collision only makes a novel state look old.
        """
        code = 0
        for variable in range(len(state.facts)):
            code = (code * 48271 + state.facts[variable]) % 0x7FFFFFFF
        self._by_state.load(state)
        self._by_state.contexts.key[0] = code
        return self._by_state.breaks_record()

    def path_to(self, node: int) -> list[int]:
        path: list[int] = []
        while self.parent.items[node] >= 0:
            path += [self.action.items[node]] * self._repeats.items[node]
            node = self.parent.items[node]
        path.reverse()
        return path
