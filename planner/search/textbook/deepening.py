"""Depth-first iterative deepening (Korf 1985)."""

from planner.search.base import Search
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList


class IterativeDeepening(Search):
    """Searches depth first to the bounds 1, 2, 3 and so on, so its plan has the fewest steps.

    Beside the current path, it keeps only a transposition table of a fixed size, with the states
    nearest the start. A state is first met at its true distance, and is followed only at that
    depth, once for each bound. A state beyond the table is only compared with those on the path.
    """

    def __init__(self, context: SearchContext) -> None:
        Search.__init__(self, context)
        self._simulator = context.simulator
        self._table_size = self.meter.tuning.deepening_table_cells // (context.task.variables + 10)
        self._distance = IntList([0])  # for each state in the table
        self._last_bound = IntList([0])
        self._path = IntList()  # the facts of each state on it, end to end
        self._steps = IntList()  # the actions between those states
        self._untried = IntList()  # for each state on the path, -1 and then its actions
        self._bound = 0
        self._was_cut_off = True
        if context.task.is_goal(self.state):
            self.succeed(0)

    def step(self) -> None:
        if not self._untried.size:
            self._deepen()
            return
        action, variables = self._untried.pop(), self.task.variables
        if action < 0:
            self._path.size -= variables
            self._steps.size = max(self._steps.size - 1, 0)
            return
        for variable in range(variables):
            self.state.facts[variable] = self._path.items[self._path.size - variables + variable]
        self._simulator.apply(self.state, action)
        self.meter.generated += 1
        self._steps.push(action)
        if self.task.is_goal(self.state):
            self.plan = self._steps.tolist()
            self.finished = True
        elif self._is_repeat(self._steps.size):
            self._steps.size -= 1
        elif self._steps.size == self._bound:
            self._was_cut_off = True
            self._steps.size -= 1
        else:
            self._descend()

    def why_no_plan(self) -> str:
        return f"The search exhausted the state space: no new state lies at depth {self._bound}."

    def _deepen(self) -> None:
        if not self._was_cut_off:
            self.finished = True
            return
        self._bound += 1
        self._was_cut_off = False
        self.meter.trace.line(f"Depth bound {self._bound}, after {self.meter.generated} generated")
        self.states.load(0, self.state)
        self._descend()

    def _descend(self) -> None:
        self.meter.expanded += 1
        for variable in range(self.task.variables):
            self._path.push(self.state.facts[variable])
        self.successors.collect(self.state, self.applicable)
        self._untried.push(-1)
        for k in range(self.applicable.size - 1, -1, -1):
            self._untried.push(self.applicable.items[k])

    def _is_repeat(self, depth: int) -> bool:
        has_room = self._distance.size < self._table_size
        entry = self.states.insert(self.state) if has_room else self.states.find(self.state)
        if entry < 0:
            return self._is_on_path(depth)
        if entry == self._distance.size:
            self._distance.push(depth)
            self._last_bound.push(0)
        if depth > self._distance.items[entry] or self._last_bound.items[entry] == self._bound:
            return True
        self._last_bound.items[entry] = self._bound
        return False

    def _is_on_path(self, depth: int) -> bool:
        variables = self.task.variables
        self.meter.spend(5 * depth)
        for level in range(depth):
            for variable in range(variables):
                if self._path.items[level * variables + variable] != self.state.facts[variable]:
                    break
            else:
                return True
        return False
