"""Makes a plan cheaper, by the two methods of Nakhost and Müller (2010)."""

from planner.search.base import Search
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList, Rows, ints, longs
from planner.support.containers.open_list import OpenList


class ActionElimination(Search):
    """Tries to drop each action in turn, along with the later ones that then cannot be applied.

    `plan` is valid after every step, so the search can be left at any point. It must go on reaching
    the `goals`, which are the task's unless the caller changes them.
    """

    def __init__(self, context: SearchContext, plan: list[int]) -> None:
        Search.__init__(self, context)
        self.plan = plan
        self.goals = context.task.goal
        self._simulator = context.simulator
        self._actions = IntList(plan)
        self._position = 0  # `state` is the one before this action

    def step(self) -> None:
        actions = self._actions
        if self._position == actions.size:
            self.finished = True
            return
        rest = self.applicable
        rest.size = 0
        self.child.copy_from(self.state)
        for k in range(self._position + 1, actions.size):
            if self._simulator.applies(self.child, actions.items[k]):
                self._simulator.apply(self.child, actions.items[k])
                rest.push(actions.items[k])
        self.meter.spend(len(self.state.facts) + 3 * (actions.size - self._position))
        if self.task.has_all(self.child, self.goals):
            actions.size = self._position
            for k in range(rest.size):
                actions.push(rest.items[k])
            self.plan = actions.tolist()
        else:
            self._simulator.apply(self.state, actions.items[self._position])
            self._position += 1


class Neighbourhood(Search):
    """Explores breadth-first from all the states of a plan at once.

    `cheapest_plan` then returns the best path through the states seen, which has no loops.
    """

    def __init__(self, context: SearchContext, plan: list[int]) -> None:
        Search.__init__(self, context)
        self._simulator = context.simulator
        self._targets = Rows()  # for each expanded node
        self._actions = IntList()  # beside `_targets`
        self._follow(IntList(plan))

    def _follow(self, plan: IntList) -> None:
        """Registers the states of the plan, each with the last action taken from it."""
        node = 0
        self._plan_action, self._plan_target = ints(plan.size + 1, -1), ints(plan.size + 1, -1)
        for k in range(plan.size):
            self.states.load(node, self.state)
            self._plan_action[node] = plan.items[k]
            self._plan_target[node] = self.states.successor(node, self.state, plan.items[k])
            node = self._plan_target[node]

    def step(self) -> None:
        node = self._targets.count
        if node == self.states.count():
            self.finished = True
            return
        self.states.load(node, self.state)
        self.successors.collect(self.state, self.applicable)
        for k in range(self.applicable.size):
            self._targets.push(self.states.successor(node, self.state, self.applicable.items[k]))
            self._actions.push(self.applicable.items[k])
        self._targets.end_row()
        self.meter.spend(40 * self.applicable.size)

    def cheapest_plan(self) -> list[int]:
        """Returns the cheapest plan through the states seen so far, by Dijkstra's algorithm.

        States that have not been expanded are used only if they are on the first plan.
        """
        count = max(self._targets.count, len(self._plan_action))
        self._g = longs(count, -1)
        self._open = OpenList(self.meter)
        self.parent, self.action = IntList([-1] * count), IntList([-1] * count)
        self._g[0] = 0
        self._open.push(0, 0, 0)
        while True:
            node = self._open.pop()
            if self._open.major > self._g[node]:
                continue
            self.states.load(node, self.state)
            self.meter.spend(50 + len(self.state.facts))
            if self.task.is_goal(self.state):
                return self.path_to(node)
            if node < self._targets.count:
                for k in range(self._targets.start[node], self._targets.start[node + 1]):
                    self._relax(node, self._actions.items[k], self._targets.items[k])
            elif node < len(self._plan_action) and self._plan_action[node] >= 0:
                self._relax(node, self._plan_action[node], self._plan_target[node])

    def _relax(self, node: int, action: int, target: int) -> None:
        if target >= len(self._g):
            return
        g = self._g[node] + self._simulator.cost_in(self.state, action)
        if self._g[target] < 0 or g < self._g[target]:
            self._g[target] = g
            self.parent.items[target] = node
            self.action.items[target] = action
            self._open.push(g, 0, target)
