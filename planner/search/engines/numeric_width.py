"""Best-first width search over numbers, with jumps."""

from array import array
from math import log

from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import State, Task
from planner.search.base import Search
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList, Rows, ints
from planner.support.containers.open_list import Alternation
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter

_LARGEST_GAP = 2**30 - 1
_BY_FACT, _BY_STATE, _BY_DISTANCE = 0, 1, 2
_LEVELS = 3000  # of distance, for each factor of e
_LEVELS_IN_A_CELL = 300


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


class Distances:
    """Measures how far a state is from the precondition of an action that achieves an unmet goal.

    That is the sum of what its comparisons lack, and one for each other fact that is false.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._task, self._meter = task, meter
        self._numbers: Numbers = task.numbers
        achievers = task.effect.transposed(task.facts)
        self._achievers = Rows([achievers.row(goal) for goal in task.goal.tolist()])
        sizes = [task.precondition.length(action) for action in self._achievers.tolist()]
        self.is_worthwhile = 0 < sum(sizes) <= meter.tuning.most_facts_for_distances
        self._cells, self._visits = TupleTable(2, meter), IntList()

    def level(self, state: State) -> int:
        """Returns the logarithm of the least distance, as a whole number."""
        task, achievers, least = self._task, self._achievers, float(_LARGEST_GAP)
        for goal in range(achievers.count):
            if not task.holds(state, task.goal.items[goal]):
                for k in range(achievers.start[goal], achievers.start[goal + 1]):
                    least = min(least, self._distance(state, achievers.items[k]))
        return int(_LEVELS * log(1 + least))

    def _distance(self, state: State, action: int) -> float:
        conditions, distance = self._task.precondition, 0.0
        for k in range(conditions.start[action], conditions.start[action + 1]):
            if not self._task.holds(state, conditions.items[k]):
                comparison = self._numbers.comparison_of[conditions.items[k]]
                distance += 1.0 if comparison < 0 else -self._numbers.slack(state, comparison)
        self._meter.spend(8 * conditions.length(action))
        return distance

    def visit(self, facts: int, level: int) -> int:
        """Returns how many states before this one had this hash of their facts, and this level."""
        self._cells.key[0], self._cells.key[1] = facts, level // _LEVELS_IN_A_CELL
        cell = self._cells.intern()
        if cell == self._visits.size:
            self._visits.push(0)
        self._visits.items[cell] += 1
        return self._visits.items[cell] - 1


class NumericWidth(Search):
    """Expands first the states that set a record, and among those the nearest to the goal.

    The *gap* of a state adds up how far each goal is from holding. Three queues take turns. In one,
    a record counts among the states that share a fact, and the least gap on their paths. In the
    next, it counts among those that have the same atoms and comparisons. None needs h_FF, so this
    finds what a relaxed plan cannot see, such as a cycle of buying and selling.

    An action that only adds constants also leads to *jumps*, which repeat it for as long as its
    precondition lasts (Scala et al. 2020), or until a goal holds. Any other may be *held* for a few
    steps. The third queue prefers the first states at each of the `Distances`, and so steers
    through a continuous space. If there are none, it prefers the paths that seldom stop short of a
    jump.

    A fluent can set records for ever. So now and then the oldest open node is expanded, and every
    plan is found in the end.
    """

    def __init__(self, context: SearchContext) -> None:
        Search.__init__(self, context)
        task, meter = context.task, context.meter
        self._numbers: Numbers = task.numbers
        self._queues = Alternation(3, meter)
        self._by_fact = Records(self._numbers, 2, meter)
        self._by_state = Records(self._numbers, 1, meter)
        self._distances = Distances(task, meter)
        self._repeats = IntList([0])
        self._least_gap = IntList([_LARGEST_GAP])
        self._is_expanded = IntList([0])
        self._turns = self._oldest = 0
        self._simulator, self._held_steps = context.simulator, meter.tuning.held_steps
        self._longest_jump = meter.tuning.longest_jump
        self._turns_for_each_oldest = meter.tuning.turns_for_each_oldest
        self._can_jump = ints(task.actions, 0)
        self._find_jumps()
        self._has_jumps, self._partial_steps = any(self._can_jump), IntList([0])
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
            is_partial = self._can_jump[action] != 0 and self._jump(node, action)
            child = self.states.successor(node, self.state, action)
            self._add_child(node, child, action, 1, is_partial)
            if action == self.action.items[node] and not self._numbers.is_steady.items[action]:
                self._hold(node, action)

    def _hold(self, node: int, action: int) -> None:
        """Adds the state after some more repeats of the action that has led to the node."""
        self.child.copy_from(self.state)
        for _ in range(self._held_steps):
            if not self._simulator.applies(self.child, action):
                return
            self._simulator.apply(self.child, action)
        self.meter.generated += 1
        self._add_child(node, self.states.insert(self.child), action, self._held_steps, False)

    def _oldest_open(self) -> int:
        """Returns the first node that has not been expanded, or -1."""
        while self._oldest < self._is_expanded.size and self._is_expanded.items[self._oldest]:
            self._oldest += 1
        return self._oldest if self._oldest < self._is_expanded.size else -1

    def _jump(self, node: int, action: int) -> bool:
        """Adds the jumps of an action. Returns whether a single step stops short of them all."""
        numbers, conditions, most = self._numbers, self.task.precondition, self._longest_jump
        for k in range(conditions.start[action], conditions.start[action + 1]):
            comparison = numbers.comparison_of[conditions.items[k]]
            loss = -numbers.steady_gain(action, comparison) if comparison >= 0 else 0.0
            if 0 < loss < _LARGEST_GAP:
                most = min(most, 1 + numbers.value(self.state, comparison) // int(loss))
            elif loss > 0:
                return False
        self._repeat(node, action, most)
        fewest = self._repeats_for_a_goal(action)
        if fewest < most:
            self._repeat(node, action, fewest)
        return 1 < min(most, fewest) < self._longest_jump

    def _repeats_for_a_goal(self, action: int) -> int:
        """Returns how often an action must be taken until one more goal holds."""
        numbers, goal, fewest = self._numbers, self.task.goal, self._longest_jump
        for k in range(goal.size):
            comparison = numbers.comparison_of[goal.items[k]]
            if comparison >= 0 and not self.task.holds(self.state, goal.items[k]):
                gain = numbers.steady_gain(action, comparison)
                if numbers.is_linear.items[comparison] and 0 < gain < _LARGEST_GAP:
                    fewest = min(fewest, -(numbers.value(self.state, comparison) // int(gain)))
        self.meter.spend(8 * goal.size)
        return fewest

    def _repeat(self, node: int, action: int, times: int) -> None:
        if 1 < times < self._longest_jump:
            self.child.copy_from(self.state)
            for _ in range(times):
                self._numbers.prepare(self.child, action, -1)
                self._numbers.exchange(self.child)
            self.meter.spend(10 * times)
            self.meter.generated += 1
            self._add_child(node, self.states.insert(self.child), action, times, False)

    def _add_child(
        self, node: int, child: int, action: int, repeats: int, is_partial: bool
    ) -> None:
        if child < self.parent.size:
            return
        self.states.load(child, self.child)
        gap = self._gap(self.child)
        self.parent.push(node)
        self.action.push(action)
        self._repeats.push(repeats)
        self._least_gap.push(min(gap, self._least_gap.items[node]))
        self._is_expanded.push(0)
        self._partial_steps.push(self._partial_steps.items[node] + is_partial)
        if gap == 0 and not self.finished:
            self.succeed(child)
        by_fact = self._is_new_by_fact(self.child, self._least_gap.items[child])
        self._queues.queue(_BY_FACT).push(0 if by_fact else 1, gap, child)
        code = self._hash_of_facts(self.child)
        self._by_state.load(self.child)
        self._by_state.contexts.key[0] = code
        self._queues.queue(_BY_STATE).push(0 if self._by_state.breaks_record() else 1, gap, child)
        if self._distances.is_worthwhile:
            level = self._distances.level(self.child)
            visits = self._distances.visit(code, level)
            self._queues.queue(_BY_DISTANCE).push(gap * _LARGEST_GAP + visits, level, child)
        elif self._has_jumps:
            self._queues.queue(_BY_DISTANCE).push(self._partial_steps.items[child], gap, child)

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

    def _hash_of_facts(self, state: State) -> int:
        """A collision only makes a novel state look old."""
        code = 0
        for variable in range(len(state.facts)):
            code = (code * 48271 + state.facts[variable]) % 0x7FFFFFFF
        return code

    def path_to(self, node: int) -> list[int]:
        path: list[int] = []
        while self.parent.items[node] >= 0:
            path += [self.action.items[node]] * self._repeats.items[node]
            node = self.parent.items[node]
        path.reverse()
        return path
