"""The reachable states: their number, and their graph in the DOT language."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from planner.analysis.inspection.simulation import ActionInstance, Simulation
from planner.grounding.grounder import ground
from planner.model.definitions import Problem
from planner.model.formulas import And
from planner.search.context import SearchContext
from planner.search.grounded import ground_and_search
from planner.search.textbook.uninformed import BreadthFirst
from planner.support.diagnostics import InputError
from planner.support.meter import Meter
from planner.validation.semantics.facts import as_pddl

MOST_DRAWN_STATES = 10_000
_MARKED = ", color=red, fontcolor=red, penwidth=2"


def count_states(problem: Problem, meter: Meter) -> int:
    def count(context: SearchContext) -> Iterator[int | None]:
        search = BreadthFirst(context, seeks_goal=False)
        while not search.advance(meter.tuning.slice_work):
            yield None
        yield search.states.count()

    aimless = replace(problem, goal=And(problem.span, ()), metric=None)
    return next(
        filter(None, ground_and_search(aimless, meter, count, partial(ground, prune=False)))
    )


class StateGraph:
    """The graph of the reachable states, explored breadth first."""

    def __init__(self, simulation: Simulation) -> None:
        start, self._poll = simulation.start(), simulation.poll
        self._static = sorted(start.static.facts)
        self.states = [simulation.snapshot(start)]
        self.edges: list[tuple[int, ActionInstance, int]] = []
        self._goals: list[int] = []
        self._first_edge_to = [-1]
        number = {self.states[0]: 0}
        for source, snapshot in enumerate(self.states):
            state = simulation.state(snapshot)
            if simulation.prepared.goal.holds(state):
                self._goals.append(source)
            for instance in simulation.applicable(state):
                after = simulation.successor(state, instance)
                if number.setdefault(after, len(self.states)) == len(self.states):
                    self.states.append(after)
                    self._first_edge_to.append(len(self.edges))
                self.edges.append((source, instance, number[after]))
            if len(self.states) > MOST_DRAWN_STATES:
                message = f"a graph may have {MOST_DRAWN_STATES:,} states, and this task has more"
                raise InputError([simulation.problem.span.error(message)])

    def shortest_plan(self) -> list[int] | None:
        """Returns the edges of a plan with the fewest steps, or None if there is no plan."""
        if not self._goals:
            return None
        plan, state = [], self._goals[0]
        while state:
            plan.append(self._first_edge_to[state])
            state = self.edges[plan[-1]][0]
        return plan[::-1]

    def dot(self) -> Iterator[str]:
        """Yields the lines of the graph in DOT.

        The start is shaded, a goal state has a double border, and the plan is red.
        """
        plan, goals = set(self.shortest_plan() or ()), set(self._goals)
        yield "digraph states {"
        yield "  node [shape=box];"
        if self._static:
            yield f"  label={_quoted(['In every state:', *map(as_pddl, self._static)])};"
        for number, snapshot in enumerate(self.states):
            self._poll()
            style = ", peripheries=2" * (number in goals) + ", style=filled" * (number == 0)
            yield f"  s{number} [label={_quoted(snapshot.entries())}{style}];"
        for number, (source, instance, target) in enumerate(self.edges):
            self._poll()
            label = _quoted([as_pddl(instance)])
            yield f"  s{source} -> s{target} [label={label}{_MARKED * (number in plan)}];"
        yield "}"


def _quoted(lines: list[str]) -> str:
    """Returns a DOT label. Nothing needs escaping, since no name has a quote or a backslash."""
    return '"' + "\\n".join(lines) + '"'
