"""Search along a goal agenda (Koehler and Hoffmann 2000): one goal at a time."""

from planner.search.context import SearchContext
from planner.search.engines.lazy_greedy import LazyGreedy
from planner.support.containers.arrays import IntList, ints


class Agenda(LazyGreedy):
    """Reaches the goals one at a time, in their order.

    A goal is *settled* if it holds and the goals ordered before it are settled. It is *ready* if
    those are settled but it does not hold. Each round searches for the nearest ready goal, and
    commits to the way there.

    A round may undo settled goals, which is how a tower built in the wrong place gets moved. A goal
    that has been undone twice must hold again at the end of each round, so the rounds come to an
    end. If one fails, the search starts again, for all goals at once, and so it is complete.
    """

    def __init__(self, context: SearchContext, seed: int) -> None:
        LazyGreedy.__init__(self, context, seed, landmarks=False, lookahead=True)
        self.goals = IntList()
        self._order = context.goal_order
        self._is_settled = ints(context.task.facts, 0)
        self._losses = ints(context.task.facts, 0)
        self._committed: list[int] = []
        self._visits = 0  # in this round
        self._patience = context.meter.tuning.agenda_patience
        self._most_losses = context.meter.tuning.agenda_losses_before_protection
        self._set_targets()

    def advance(self, work: int) -> bool:
        """Searches for this much work, and goes on for as long as each round stays short."""
        LazyGreedy.advance(self, work)
        while not self.finished and self._visits < self._patience and self.choices.size:
            self.step()
        return self.finished

    def visit(self, node: int) -> None:
        self._visits += 1
        if self._has_reached_target() and not self.task.is_goal(self.state):
            self._committed = self.path_to(node)
            self._visits = 0
            self._set_targets()
            self.restart(node)
        else:
            LazyGreedy.visit(self, node)

    def _has_reached_target(self) -> bool:
        for k in range(self.goals.size):
            if not self.task.holds(self.state, self.goals.items[k]):
                return False
        for k in range(self.choices.size):
            if self.task.holds(self.state, self.choices.items[k]):
                return True
        return False

    def _set_targets(self) -> None:
        order = self._order
        self.goals.size = self.choices.size = 0
        for i in range(order.goals.size):
            goal = order.goals.items[i]
            is_due = 1
            for k in range(order.before.start[i], order.before.start[i + 1]):
                is_due &= self._is_settled[order.before.items[k]]
            if is_due and self.task.holds(self.state, goal):
                self._is_settled[goal] = 1
                if self._losses[goal] >= self._most_losses:
                    self.goals.push(goal)
                continue
            self._losses[goal] += self._is_settled[goal]
            self._is_settled[goal] = 0
            if is_due:
                self.choices.push(goal)
        self.meter.spend(10 * order.goals.size + order.before.size)

    def exhausted(self) -> None:
        if not self.choices.size:
            self.finished = True
            return
        self.goals, self.choices = self.task.goal, IntList()
        self._committed = []
        self.states.load(0, self.state)
        self.restart(0)

    def path_to(self, node: int) -> list[int]:
        return self._committed + LazyGreedy.path_to(self, node)
