"""The landmark-count heuristic (Richter and Westphal 2010). It depends on the path to a state."""

from planner.grounding.task.task import State, Task
from planner.heuristics.landmarks.discovery import Landmarks
from planner.heuristics.landmarks.goal_order import GoalOrder
from planner.support.containers.arrays import IntList, Rows, ints
from planner.support.containers.bitsets import BitSets
from planner.support.meter import Meter


class LandmarkCount:
    """Counts the landmarks not yet *accepted*, and those that are false and needed again.

    A landmark is accepted once it has been true on the path, and a goal only after the goals that
    are ordered before it. It is needed again if it is a goal, or must hold just before a landmark
    that is not accepted. Nodes must be evaluated in the order of their numbers.
    """

    def __init__(self, task: Task, landmarks: Landmarks, order: GoalOrder, meter: Meter) -> None:
        self._task = task
        self._meter = meter
        self._facts = landmarks.facts
        self._needed_by = landmarks.needed_by
        number = {fact: position for position, fact in enumerate(landmarks.facts.tolist())}
        goals = order.goals.tolist()
        self._goals = IntList([number[goal] for goal in goals])
        self._before = Rows([[number[p] for p in order.before.row(i)] for i in range(len(goals))])
        self._others = IntList(sorted(set(number.values()) - set(self._goals.tolist())))
        self._accepted = BitSets(0, len(number))  # a row for each node
        self._passed_by = ints(task.facts, -1)

    def evaluate(self, parent: int, state: State, passed: IntList) -> int:
        """Returns the count for the next node.

        `passed` has the facts that held on the way from `parent`, which is -1 for the first node.
        """
        accepted = self._accepted
        node = accepted.add_row()
        if node:
            accepted.copy(node, accepted, parent)
        for k in range(passed.size):
            self._passed_by[passed.items[k]] = node
        for variable in range(len(state.facts)):
            self._passed_by[state.facts[variable]] = node
        for k in range(self._others.size):
            if self._passed_by[self._facts.items[self._others.items[k]]] == node:
                accepted.add(node, self._others.items[k])

        count = 0
        for k in range(self._goals.size):
            goal = self._goals.items[k]
            if self._holds(state, goal) and self._all_accepted(node, self._before, k):
                accepted.add(node, goal)
            else:
                count += 1
        for k in range(self._others.size):
            landmark = self._others.items[k]
            if not accepted.has(node, landmark) or not (
                self._holds(state, landmark) or self._all_accepted(node, self._needed_by, landmark)
            ):
                count += 1
        self._meter.spend(len(state.facts) + 4 * self._facts.size)
        return count

    def _holds(self, state: State, landmark: int) -> bool:
        return self._task.holds(state, self._facts.items[landmark])

    def _all_accepted(self, node: int, rows: Rows, row: int) -> bool:
        for k in range(rows.start[row], rows.start[row + 1]):
            if not self._accepted.has(node, rows.items[k]):
                return False
        return True
