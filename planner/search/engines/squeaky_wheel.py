"""Learns an order of the goals from failures, as in squeaky wheel optimisation.

That method is by Joslin and Clements (1999).
"""

from planner.grounding.task.constants import DEAD_END
from planner.search.context import SearchContext
from planner.search.engines.lazy_greedy import LazyGreedy
from planner.support.containers.arrays import IntList, ints


class SqueakyWheel(LazyGreedy):
    """Reaches one goal in each round, and keeps it. It never proves that there is no plan.

    A round takes the nearest of the ready goals with the highest priority. It does not end in a
    state from which h_FF finds some goal out of reach. If it takes too long, the goals that were
    out of reach get a higher priority, or else those that it aimed at. The rounds for goals that
    now come after those are taken back.

    Where many actions apply, a round takes only those that concern its relaxed plans.
    """

    def __init__(self, context: SearchContext, seed: int) -> None:
        LazyGreedy.__init__(self, context, seed, landmarks=False, lookahead=True)
        order, self._tuning = context.goal_order, context.meter.tuning
        self._before = {goal: order.before.row(n) for n, goal in enumerate(order.goals.tolist())}
        self._priority = {goal: -self.task.holds(self.state, goal) for goal in self._before}
        self._rounds: list[tuple[int, list[int], list[int]]] = []  # the end, the steps, the goals
        self._blamed: list[int] = []
        self._patience = float(self._tuning.squeaky_patience)
        self._visits = self._most_visits = 0
        self._wanted_in, self._few_actions = (
            ints(self.task.variables, -1),
            self._tuning.squeaky_few_actions,
        )
        self._begin_round()

    def _begin_round(self) -> None:
        node = self._rounds[len(self._rounds) - 1][0] if self._rounds else 0
        self.states.load(node, self.state)
        kept = {goal: None for _, _, goals in self._rounds for goal in goals}
        ready = [
            goal
            for goal, before in self._before.items()
            if goal not in kept and kept.keys() >= set(before)
        ]
        highest = max([self._priority[goal] for goal in ready], default=0)
        self.goals = IntList(kept)
        self.choices = IntList([goal for goal in ready if self._priority[goal] == highest])
        self._visits, self._most_visits, self._blamed = 0, int(self._patience), []
        self.meter.spend(200 * len(self._before))
        self.restart(node)

    def visit(self, node: int) -> None:
        self._visits += 1
        if self._visits > self._most_visits:
            self.exhausted()
        elif not self._has_reached_target() or self.task.is_goal(self.state):
            LazyGreedy.visit(self, node)
        elif self.hff.evaluate(self.state) != DEAD_END:
            reached = [goal for goal in self.choices.tolist() if self.task.holds(self.state, goal)]
            self._rounds.append((node, LazyGreedy.path_to(self, node), reached))
            self._begin_round()
        elif not self._blamed:
            self._blamed = [goal for goal in self._before if self._is_out_of_reach(goal)]
            self._most_visits = min(
                self._most_visits, 2 * self._visits + self._tuning.squeaky_tries
            )

    def _is_out_of_reach(self, goal: int) -> bool:
        return self.hff.exploration.cost[goal] == DEAD_END

    def narrow_actions(self) -> None:
        """Keeps the actions that change a variable which a relaxed plan of this round has."""
        applicable, kept = self.applicable, 0
        for k in range(self.hff.wanted.size):
            self._wanted_in[self.task.variable_of.items[self.hff.wanted.items[k]]] = self._round
        for k in range(applicable.size):
            if applicable.size <= self._few_actions or self._is_relevant(applicable.items[k]):
                applicable.items[kept] = applicable.items[k]
                kept += 1
        applicable.size = kept

    def _is_relevant(self, action: int) -> bool:
        task = self.task
        for k in range(task.effect.start[action], task.effect.start[action + 1]):
            if self._wanted_in[task.variable_of.items[task.effect.items[k]]] == self._round:
                return True
        return task.first_conditional.items[action] < task.first_conditional.items[action + 1]

    def _has_reached_target(self) -> bool:
        for k in range(self.goals.size):
            if not self.task.holds(self.state, self.goals.items[k]):
                return False
        for k in range(self.choices.size):
            if self.task.holds(self.state, self.choices.items[k]):
                return True
        return False

    def exhausted(self) -> None:
        """Learns from a round that has failed, and takes back at least one before it."""
        priority, blamed = self._priority, self._blamed or self.choices.tolist()
        if not self._blamed and self._visits > self._most_visits:
            self._patience *= self._tuning.squeaky_growth
        for goal in blamed:
            priority[goal] += 1
        for goal in reversed(self._before):
            for earlier in self._before[goal]:
                priority[earlier] = max(priority[earlier], priority[goal])
        highest = max([priority[goal] for goal in blamed], default=0)
        stay = 0
        while stay < len(self._rounds) - 1 and priority[self._rounds[stay][2][0]] > highest:
            stay += 1
        del self._rounds[stay:]
        self._begin_round()

    def path_to(self, node: int) -> list[int]:
        earlier = [action for _, steps, _ in self._rounds for action in steps]
        return earlier + LazyGreedy.path_to(self, node)
