"""Saturated cost partitioning (Seipp, Keller and Helmert 2020), one projection at a time."""

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import Task
from planner.heuristics.abstractions.projection import Projection
from planner.heuristics.relaxation.exploration import MonotoneQueue
from planner.support.containers.arrays import IntList, Ints, ints
from planner.support.meter import Meter


class RemainingCosts:
    """Tracks the action costs that no projection has claimed yet.

    The *saturated* cost of an action is the least cost that keeps a table's goal distances. That is
    the greatest drop in distance along the action's transitions, and it may be negative. If each
    table is computed with the costs that the earlier ones left, their sum is admissible.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._meter = meter
        self._full = ints(task.actions, 0)
        self._cost = ints(task.actions, 0)
        self._label_cost = ints(task.actions, 0)
        self._capacity = 0
        self._read_costs(task)

    def _read_costs(self, task: Task) -> None:
        for action in range(task.actions):
            self._full[action] = min(task.cost.items[action], MAX_ESTIMATE)
        self.reset()

    def reset(self) -> None:
        self._cost[:] = self._full

    def distances(self, projection: Projection, farthest: int) -> Ints:
        """Returns each abstract state's goal distance, by Dijkstra's algorithm backward.

        If `farthest` is a state, the distances are capped at that state's own.
        """
        self._price_labels(projection)
        queue, sources = self._fresh_queue(projection), projection.sources
        distance = ints(projection.states, DEAD_END)
        for k in range(projection.goals.size):
            distance[projection.goals.items[k]] = 0
            queue.push(0, projection.goals.items[k])
        work = 500 + projection.states
        while (state := queue.pop()) >= 0:
            if farthest >= 0 and distance[farthest] <= queue.key:
                break
            if queue.key > distance[state]:
                continue
            work += 10 + 3 * sources.length(state)
            for k in range(sources.start[state], sources.start[state + 1]):
                reach = min(queue.key + self._label_cost[projection.label[k]], MAX_ESTIMATE)
                if reach < distance[sources.items[k]]:
                    distance[sources.items[k]] = reach
                    queue.push(reach, sources.items[k])
        if farthest >= 0:
            for state in range(projection.states):
                distance[state] = min(distance[state], distance[farthest])
        self._meter.spend(work)
        return distance

    def plan(self, projection: Projection, distance: Ints, start: int) -> list[list[int]]:
        """Returns a cheapest abstract plan, with a list of equally good actions for each step.

        `distance` must come from the latest call of `distances`.
        """
        sources, queue = projection.sources, IntList(projection.goals.tolist())
        following, via = ints(projection.states, -1), ints(projection.states, -1)
        for k in range(queue.size):
            following[queue.items[k]] = queue.items[k]
        position = 0
        while following[start] < 0 and position < queue.size:
            state = queue.items[position]
            position += 1
            for k in range(sources.start[state], sources.start[state + 1]):
                source, cost = sources.items[k], self._label_cost[projection.label[k]]
                if following[source] < 0 and distance[source] == distance[state] + cost:
                    following[source], via[source] = state, projection.label[k]
                    queue.push(source)
        steps = []
        while via[start] >= 0:
            actions = []
            for k in range(projection.actions.size):
                action = projection.actions.items[k]
                if projection.label_of.items[k] == via[start] and (
                    self._cost[action] == self._label_cost[via[start]]
                ):
                    actions.append(action)
            steps.append(actions)
            start = following[start]
        self._meter.spend(2 * sources.size + 2 * projection.actions.size * len(steps))
        return steps

    def _price_labels(self, projection: Projection) -> None:
        for label in range(projection.loops.size):
            self._label_cost[label] = MAX_ESTIMATE
        for k in range(projection.actions.size):
            label = projection.label_of.items[k]
            cost = self._cost[projection.actions.items[k]]
            self._label_cost[label] = min(self._label_cost[label], cost)
        self._meter.spend(2 * projection.actions.size)

    def _fresh_queue(self, projection: Projection) -> MonotoneQueue:
        if projection.sources.size + projection.states > self._capacity:
            self._capacity = 2 * (projection.sources.size + projection.states)
            self._queue = MonotoneQueue(1024, self._capacity)
        self._queue.clear()
        return self._queue

    def claim(self, projection: Projection, distance: Ints) -> int:
        """Subtracts the saturated costs of a table. Returns the sum of the positive ones."""
        sources, saturated = projection.sources, self._label_cost
        for label in range(projection.loops.size):
            saturated[label] = 0 if projection.loops.items[label] else -MAX_ESTIMATE
        for state in range(projection.states):
            if distance[state] != DEAD_END:
                for k in range(sources.start[state], sources.start[state + 1]):
                    drop = distance[sources.items[k]] - distance[state]
                    saturated[projection.label[k]] = max(saturated[projection.label[k]], drop)
        claimed = 0
        for k in range(projection.actions.size):
            action, share = projection.actions.items[k], saturated[projection.label_of.items[k]]
            if share != -MAX_ESTIMATE:  # else it leads only to dead ends
                self._cost[action] = min(self._cost[action] - share, MAX_ESTIMATE)
                claimed += max(share, 0)
        self._meter.spend(2 * sources.size + 2 * projection.actions.size + 3 * projection.states)
        return claimed


def is_informative(distance: Ints) -> bool:
    """Returns whether some state has a distance that is neither 0 nor infinite."""
    for state in range(len(distance)):
        if 0 < distance[state] < DEAD_END:
            return True
    return False
