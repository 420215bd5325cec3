"""Defines the base classes of the forward searches and of the pruning methods."""

from collections.abc import Callable

from planner.grounding.task.registry import StateRegistry
from planner.grounding.task.task import State
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList


class Search:
    """A search that can be run a slice at a time. A *node* is the number of a registered state.

    A subclass overrides `step`. When `finished`, `plan` is a list of actions, or None if the search
    has proved that there is none.
    """

    def __init__(self, context: SearchContext) -> None:
        self.task = task = context.task
        self.meter = meter = context.meter
        self.finished = False
        self.plan: list[int] | None = None
        self.goal_node = -1
        self.seeks_goal = True
        self.on_expansion: Callable[[int], None] | None = None
        self.states = StateRegistry(task, meter)
        self.successors = context.successors
        self.parent = IntList([-1])
        self.action = IntList([-1])  # the one that leads from the parent
        self.state = State(task)
        self.child = State(task)
        self.applicable = IntList()
        self.states.load(0, self.state)

    def advance(self, work: int) -> bool:
        """Searches for about this much work. Returns whether the search has finished."""
        until = self.meter.work + work
        while not self.finished and self.meter.work < until:
            self.step()
        return self.finished

    def step(self) -> None:
        raise NotImplementedError

    def why_no_plan(self) -> str:
        states = f"{self.states.count():,} state{'' if self.states.count() == 1 else 's'}"
        return f"The search exhausted the state space, after {states}."

    def frontier(self) -> list[int] | None:
        """Returns the open nodes in order, for a trace, if the search has one list of them."""
        return None

    def values(self, node: int) -> dict[str, int]:
        """Returns the scaled costs by which a node is ranked, for a trace."""
        return {}

    def begin_expansion(self, node: int) -> None:
        """Fills `applicable` for the node, which is in `state`."""
        self.meter.expanded += 1
        if self.on_expansion is not None:
            self.on_expansion(node)
        self.successors.collect(self.state, self.applicable)

    def expand_blindly(self, node: int) -> None:
        """Adds the children that are new, and stops at one in which the goal holds."""
        self.states.load(node, self.state)
        self.begin_expansion(node)
        for k in range(self.applicable.size):
            action = self.applicable.items[k]
            child = self.states.successor(node, self.state, action)
            if child == self.parent.size:
                self.parent.push(node)
                self.action.push(action)
                if self.seeks_goal:
                    self.states.load(child, self.child)
                    if self.task.is_goal(self.child):
                        self.succeed(child)
                        return

    def succeed(self, node: int) -> None:
        """Finishes with the path to a goal node."""
        self.goal_node = node
        self.plan = self.path_to(node)
        self.finished = True

    def path_to(self, node: int) -> list[int]:
        path = []
        while self.parent.items[node] >= 0:
            path.append(self.action.items[node])
            node = self.parent.items[node]
        path.reverse()
        return path


class Pruning:
    """A way to make a search smaller that keeps some cheapest plan. This one changes nothing.

    A subclass overrides `prune` to leave out actions. Or it sets `merges_states`, and overrides
    `canonicalise` and `real_plan`.
    """

    def __init__(self, merges_states: bool = False) -> None:
        self.merges_states = merges_states

    def prune(self, state: State, applicable: IntList) -> None:
        """Shortens the list of the actions that apply in a state that is no goal."""

    def canonicalise(self, state: State) -> None:
        """Replaces a state by one that is just as far from the goal."""

    def real_plan(self, path: list[int]) -> list[int]:
        """Returns the plan for a path through canonical states."""
        return path
