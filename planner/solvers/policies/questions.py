"""The two classical questions that a policy raises again and again, on tables built once."""

from collections.abc import Sequence

from planner.grounding.task.task import Task
from planner.heuristics.relaxation.justification import JustificationGraph
from planner.search.context import SearchContext
from planner.search.engines.lazy_greedy import LazyGreedy
from planner.support.containers.arrays import IntList, ints
from planner.support.meter import Meter

_REACHED, _VITAL = 1, 2


class ShortPlans(LazyGreedy):
    """Searches from any state for some facts, or for the goal, and gives up soon."""

    def __init__(self, context: SearchContext) -> None:
        LazyGreedy.__init__(self, context, 0, landmarks=False, lookahead=False)
        self._visits_left = 0

    def find(self, start: Sequence[int], goals: Sequence[int], visits: int) -> list[int] | None:
        self.goals, self._visits_left = IntList(goals), visits
        for variable, fact in enumerate(start):
            self.state.facts[variable] = fact
        node = self.states.insert(self.state)
        self.states.load(node, self.state)
        self._record_path(node, -1, -1)
        self.finished, self.plan = False, None
        self.restart(node)
        while not self.finished and self._visits_left > 0:
            self.step()
        return self.plan

    def visit(self, node: int) -> None:
        self._visits_left -= 1
        if self.task.has_all(self.state, self.goals):
            self.succeed(node)
        else:
            LazyGreedy.visit(self, node)


class DeadEnds(JustificationGraph):
    """Finds why a state is a dead end even if deletes are ignored (Steinmetz and Hoffmann 2017)."""

    def __init__(self, task: Task, meter: Meter) -> None:
        JustificationGraph.__init__(self, task, meter)
        self._status, self._trail = ints(task.facts + 2, 0), IntList()

    def vital_facts(self, state: Sequence[int]) -> list[int] | None:
        """Returns facts of which each state with a plan has one, if this state has none.

        It adds every other fact to the state's, unless the goal could then be reached.
        """
        self.unmet[:] = self._all_unmet
        for fact in range(self.goal):
            self._status[fact] = 0
        self._status[self.goal] = _VITAL
        self.meter.spend(self.goal + len(self.unmet))
        if not self._can_add(self._truth):
            return None
        for fact in state:
            if not self._can_add(fact):
                return None
        vital = []
        for fact in range(self.task.first_fact.items[self.task.basic_variables]):
            if not self._can_add(fact):
                self._status[fact] = _VITAL
                vital.append(fact)
        return vital

    def _can_add(self, fact: int) -> bool:
        """Reaches a fact and all that follows. If that has a vital one, it takes it all back."""
        trail, watchers, done = self._trail, self._watchers, 0
        trail.size = 0
        is_harmless = self._reach(fact)
        while is_harmless and done < trail.size:
            fact, done = trail.items[done], done + 1
            self.meter.spend(10 + 4 * watchers.length(fact))
            for k in range(watchers.start[fact], watchers.start[fact + 1]):
                operator = watchers.items[k]
                self.unmet[operator] -= 1
                if not self.unmet[operator]:
                    for i in range(
                        self._effects.start[operator], self._effects.start[operator + 1]
                    ):
                        is_harmless &= self._reach(self._effects.items[i])
        for position in range(0 if is_harmless else trail.size):
            fact = trail.items[position]
            self._status[fact] = 0
            for k in range(watchers.start[fact], watchers.start[fact + (position < done)]):
                self.unmet[watchers.items[k]] += 1
        return is_harmless

    def _reach(self, fact: int) -> bool:
        if not self._status[fact]:
            self._status[fact] = _REACHED
            self._trail.push(fact)
        return self._status[fact] != _VITAL
