"""The landmark-cut heuristic (Helmert and Domshlak 2009)."""

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import State, Task
from planner.heuristics.base import Heuristic
from planner.heuristics.relaxation.justification import JustificationGraph
from planner.support.containers.arrays import IntList, Rows, ints, longs
from planner.support.meter import Meter


class LandmarkCut(Heuristic):
    """Sums the costs of disjunctive action landmarks, which it finds until h_max is 0.

    Each landmark costs what its cheapest action still costs, and that is taken off all its actions.

    The *goal zone* is the facts from which the goal follows for free. The *cut* is every reachable
    action that enters the zone from outside (the quick cut of Lauer and Fickert 2020). The effects
    of an action share its one cost, which keeps the sum admissible with conditional effects.

    A successor inherits those of its parent's landmarks that do not contain the action between
    them (Pommerening and Helmert 2013), so it takes only a round or two of its own.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        Heuristic.__init__(self, task, meter)
        self._graph = self._new_graph()
        self._round = 0
        self._in_zone = longs(task.facts + 2, 0)  # the last round in which it was
        self._in_cut = longs(task.actions, 0)
        self._zone = ints(task.facts + 2, 0)
        self._entering = IntList()
        self._cut = IntList()
        self._landmarks = Rows()  # of the state last revised, as are the next three
        self._landmark_cost = IntList()
        self._left_over = ints(task.actions + 1, 0)
        self._total = 0

    def _new_graph(self) -> JustificationGraph:
        return JustificationGraph(self.task, self.meter)

    def evaluate(self, state: State) -> int:
        self._graph.cost[:] = self._graph.full_cost
        return self._cut_until_free(state, 0, False)

    def revise(self, state: State, estimate: int) -> int:
        self._landmarks.clear()
        self._landmark_cost.size = 0
        self._graph.cost[:] = self._graph.full_cost
        fresh = self._cut_until_free(state, 0, True)
        self._left_over[:] = self._graph.cost
        return max(estimate, fresh)

    def evaluate_successor(self, state: State, action: int) -> int:
        landmarks, graph = self._landmarks, self._graph
        graph.cost[:] = self._left_over
        inherited = self._total
        if graph.cost[action] < graph.full_cost[action]:
            self.meter.spend(landmarks.size // 2)
            for landmark in range(landmarks.count):
                if self._mentions(landmark, action):
                    inherited -= self._landmark_cost.items[landmark]
                    for k in range(landmarks.start[landmark], landmarks.start[landmark + 1]):
                        graph.cost[landmarks.items[k]] += self._landmark_cost.items[landmark]
        return self._cut_until_free(state, inherited, False)

    def _mentions(self, landmark: int, action: int) -> bool:
        for k in range(self._landmarks.start[landmark], self._landmarks.start[landmark + 1]):
            if self._landmarks.items[k] == action:
                return True
        return False

    def _cut_until_free(self, state: State, total: int, remember: bool) -> int:
        graph, cut = self._graph, self._cut
        graph.explore(state)
        if graph.h_max[graph.goal] == DEAD_END:
            return DEAD_END
        while graph.h_max[graph.goal]:
            self._mark_goal_zone()
            cheapest = self._find_cut()
            graph.discount(cut, cheapest)
            total += cheapest
            if remember:
                for k in range(cut.size):
                    self._landmarks.push(cut.items[k])
                self._landmarks.end_row()
                self._landmark_cost.push(cheapest)
        if remember:
            self._total = total
        return min(total, MAX_ESTIMATE)

    def _mark_goal_zone(self) -> None:
        """Marks the goal zone, and lists the operators that achieve a fact of it at some cost."""
        graph = self._graph
        self._round += 1
        self._entering.size = 0
        self._zone[0] = graph.goal
        self._in_zone[graph.goal] = self._round
        pending, work = 1, 0
        while pending:
            pending -= 1
            fact = self._zone[pending]
            for k in range(graph.achievers.start[fact], graph.achievers.start[fact + 1]):
                operator = graph.achievers.items[k]
                work += 5
                if graph.unmet[operator]:
                    continue
                if graph.cost[graph.action.items[operator]]:
                    self._entering.push(operator)
                elif not self._starts_in_zone(operator):
                    self._in_zone[graph.supporter[operator]] = self._round
                    self._zone[pending] = graph.supporter[operator]
                    pending += 1
        self.meter.spend(work)

    def _starts_in_zone(self, operator: int) -> bool:
        """Returns whether a precondition is in the goal zone, so the operator is not in the cut."""
        preconditions = self._graph.preconditions
        for k in range(preconditions.start[operator], preconditions.start[operator + 1]):
            if self._in_zone[preconditions.items[k]] == self._round:
                return True
        return False

    def _find_cut(self) -> int:
        """Fills `_cut`, and returns the cost of its cheapest action."""
        self._cut.size = 0
        cheapest = MAX_ESTIMATE
        for k in range(self._entering.size):
            operator = self._entering.items[k]
            action = self._graph.action.items[operator]
            if self._in_cut[action] != self._round and not self._starts_in_zone(operator):
                self._in_cut[action] = self._round
                self._cut.push(action)
                cheapest = min(cheapest, self._graph.cost[action])
        return cheapest
