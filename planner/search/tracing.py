"""The trace of a forward search: each expansion, the nodes that it adds, and the open list."""

from fractions import Fraction

from planner.grounding.task.constants import DEAD_END
from planner.grounding.task.task import State
from planner.search.base import Search
from planner.support.numbers import exact_cost
from planner.support.trace import listed

_MOST_OPEN_NODES = 10


class SearchTracer:
    """Writes the trace. It is called just before each expansion, and reports on the one before."""

    def __init__(self, search: Search, title: str) -> None:
        self._search = search
        self._title = title
        self._trace = search.meter.trace
        self._state = State(search.task)
        self._introduced = 1
        self._told = {0: search.values(0)}
        search.on_expansion = self._expansion

    def _expansion(self, node: int) -> None:
        search, trace = self._search, self._trace
        self._introduce_nodes()
        if (frontier := search.frontier()) is not None:
            shown = [self._node(each) for each in [node, *frontier[: _MOST_OPEN_NODES - 1]]]
            more = len(frontier) + 1 - len(shown)
            trace.line(f"Open list: {', '.join(shown)}{f', and {more:,} more' if more else ''}")
        search.states.load(node, self._state)
        trace.line(f"Expand s{node}: {listed(search.task.atoms_in(self._state))}")
        if not trace.is_on:
            search.on_expansion = None

    def finish(self) -> None:
        self._search.on_expansion = None
        if self._trace.is_on:
            self._introduce_nodes()
            if self._search.plan is not None and self._search.goal_node >= 0:
                self._trace.line(f"The goal holds in s{self._search.goal_node}.")

    def _introduce_nodes(self) -> None:
        search = self._search
        self._trace.section(self._title)
        for node, told in list(self._told.items()):
            if (values := search.values(node)).get("g") != told.get("g"):
                self._tell(node, ", by a cheaper path")
            elif values != told:
                self._told[node] = values
                self._trace.line(f"  The estimate rises: {self._node(node)}")
        for node in range(self._introduced, search.parent.size):
            if not self._trace.is_on:
                return
            self._tell(node, "")
        self._introduced = search.parent.size

    def _tell(self, node: int, remark: str) -> None:
        search = self._search
        self._told[node] = search.values(node)
        parent, action = search.parent.items[node], search.action.items[node]
        step = search.task.action_name(action) if action >= 0 else "a lookahead"
        origin = f"s{parent} and {step} give" if parent >= 0 else "The search goes on from"
        self._trace.line(f"  {origin} {self._node(node)}{remark}")

    def _node(self, node: int) -> str:
        values = self._search.values(node)
        if values.get("h") == DEAD_END:
            return f"s{node} (a dead end)"
        scale = self._search.task.cost_scale
        shown = " ".join(f"{k}={exact_cost(Fraction(value, scale))}" for k, value in values.items())
        return f"s{node} ({shown})" if shown else f"s{node}"
