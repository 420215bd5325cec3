"""Finds a cheapest plan when the action costs have too many digits for the search's integers.

A float such as 0.1 arrives as a fraction over 2^55. The search gets each cost rounded down, so its
bounds hold for the exact costs too. The exact costs then choose among the plans that it has left.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from heapq import heappop, heappush
from math import lcm
from statistics import median_low
from typing import NamedTuple

from planner.grounding.task.task import Task
from planner.heuristics.registry import HEURISTICS
from planner.model.definitions import Problem
from planner.model.formulas import FunctionTerm
from planner.model.solutions import Sequential
from planner.search.context import SearchContext
from planner.search.engines.astar import AStar, Edges
from planner.search.grounded import ground_and_search
from planner.search.portfolio.optimal import heuristics_for
from planner.support.meter import Meter
from planner.support.numbers import Rational
from planner.transforms.constraints.sequential import compiled
from planner.transforms.transformed import Transformed
from planner.validation.semantics.prepared import PreparedProblem

_MOST_UNITS = 2**40  # in one cost, so that a million such steps cannot overflow
_USUAL_UNITS = 2**16  # in the median cost, which leaves a heuristic room to add up many


class Rounding(NamedTuple):
    """A problem, and the same with each action cost rounded down to a whole number of units."""

    exact: Problem
    rounded: Problem
    unit: Fraction


def rounding_of(problem: Problem) -> Rounding | None:
    """Returns None if the search can take the costs as they are."""
    terms = (cost for action in problem.domain.actions.values() for cost in action.costs)
    tables = {term.function for term in terms if isinstance(term, FunctionTerm)}
    costs = {key: value for key, value in problem.values.items() if key[0] in tables and value}
    largest, scale = max(costs.values(), default=0), 1
    for cost in costs.values():
        if largest * (scale := lcm(scale, cost.denominator)) > _MOST_UNITS:
            unit = median_low(costs.values()) / _USUAL_UNITS
            whole = {key: Fraction(min(each // unit, _MOST_UNITS)) for key, each in costs.items()}
            return Rounding(problem, replace(problem, values={**problem.values, **whole}), unit)
    return None


def cheaper_plan(rounding: Rounding, cost: Rational, meter: Meter) -> list[str] | None:
    """Returns a cheapest plan by the exact costs, or None if none is cheaper than this cost.

    A* records every transition of every plan whose rounded cost is lower than that.
    """
    easier = Transformed(rounding.rounded)
    if easier.problem.is_constrained:
        easier = compiled(easier.problem, meter.budget.poll, weighs=False)

    def real_steps(steps: list[str]) -> list[str]:
        return easier.solution(Sequential(steps)).steps

    def explored(context: SearchContext) -> Iterator[tuple[Task, Edges]]:
        task = context.task
        search = AStar(context, HEURISTICS[heuristics_for(task)[0]].create(task, meter))
        search.edges = edges = Edges()
        while not search.finished and search.bound * rounding.unit < cost * task.cost_scale:
            search.advance(1)
        yield task, edges

    task, edges = next(filter(None, ground_and_search(easier.problem, meter, explored)))
    prepared = PreparedProblem(rounding.exact)

    @cache
    def cost_of(action: int) -> Rational:
        total: Rational = 0
        for step in real_steps([task.action_name(action)]):
            name, *objects = step[1:-1].split()
            instance = prepared.ground_action(name, tuple(objects))
            assert instance is not None and not isinstance(instance.cost, tuple)
            total += instance.cost
        return total

    # Dijkstra's search goes back from the goals. Each node notes its next action and next node.
    onward: dict[int, tuple[int, int]] = {}
    waiting: list[tuple[Rational, int, int, int]] = sorted(
        (0, goal, -1, -1) for goal in edges.goals.tolist()
    )
    while waiting and 0 not in onward and waiting[0][0] < cost:
        meter.budget.poll()
        distance, node, action, following = heappop(waiting)
        if node not in onward:
            onward[node] = action, following
            for edge in edges.into(node):
                source, action = edges.source.items[edge], edges.action.items[edge]
                heappush(waiting, (distance + cost_of(action), source, action, node))
    if 0 not in onward:
        return None
    steps, (action, node) = [], onward[0]
    while action >= 0:
        steps.append(task.action_name(action))
        action, node = onward[node]
    return real_steps(steps)
