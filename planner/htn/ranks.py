"""Ranks for the nodes of the best-first searches. The node with the least rank goes first."""

from itertools import count

from planner.grounding.datalog.conditions import Literal
from planner.grounding.datalog.database import bind
from planner.htn.problem import HtnProblem
from planner.htn.progression import Node, Rank
from planner.htn.states import StateBits


class Measures:
    """Computes cheap measures of a node. Each search needs its own, since novelty has a memory."""

    def __init__(self, problem: HtnProblem) -> None:
        fluents = problem.queries.fluents
        self._goal: StateBits = 0
        for goal in problem.goals:
            if isinstance(goal, Literal) and goal.positive and goal.predicate in fluents.numbers:
                self._goal |= fluents.bit(goal.predicate, bind(goal.terms, {}))
        self._seen: dict[object, StateBits] = {}

    def goals_left(self, node: Node) -> int:
        return (self._goal & ~node[0]).bit_count()

    def is_stale(self, node: Node, goals_left: int) -> bool:
        """Returns whether the node is not novel, and records it.

        It is not if each of its atoms has been seen at the same place with as many goals left.
        """
        state, upcoming, values, _ = node
        seen = self._seen.get((upcoming, values, goals_left))
        if seen is not None and not state & ~seen:
            return True
        self._seen[upcoming, values, goals_left] = state | (seen or 0)
        return False


def distance(node: Node) -> int:
    """Returns the fewest actions and decompositions that could finish the whole network."""
    _, upcoming, _, call = node
    return call.distance + (upcoming.distance if upcoming else 0)


def nearest(problem: HtnProblem) -> Rank:
    """Returns the rank of greedy search, which puts off whatever makes the network grow."""
    measures = Measures(problem)
    return lambda node: (measures.goals_left(node), distance(node))


def novel_and_nearest(problem: HtnProblem) -> Rank:
    """Returns the rank of best-first width search, with a width of 1."""
    measures = Measures(problem)

    def rank(node: Node) -> tuple[int, ...]:
        goals_left = measures.goals_left(node)
        return measures.is_stale(node, goals_left), goals_left, distance(node)

    return rank


def novel_and_oldest(problem: HtnProblem) -> Rank:
    """Returns a rank by novelty and then by age, so the search revisits its early choices."""
    measures, ages = Measures(problem), count()

    def rank(node: Node) -> tuple[int, ...]:
        goals_left = measures.goals_left(node)
        return measures.is_stale(node, goals_left), goals_left, next(ages)

    return rank


RANKS = (novel_and_oldest, novel_and_nearest, nearest)
