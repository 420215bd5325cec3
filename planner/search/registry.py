"""The searches on offer. The tests run over this table."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from planner.search.breadth_first import BreadthFirst
from planner.search.greedy import Greedy
from planner.search.portfolio import MEMBERS, portfolio
from planner.search.toolkit import Toolkit
from planner.search.turns import Stream, stream_of

if TYPE_CHECKING:
    from planner.search.method import Method


class SearchEntry(NamedTuple):
    """`minimises` is what its plans are least in, given an admissible heuristic if it takes one.
    A search that is not `complete` may give up."""

    start: Callable[[Toolkit, "Method"], Stream]
    default_heuristic: str | None = None
    minimises: Literal["cost", "length"] | None = None
    strips_only: bool = False
    complete: bool = True


def _portfolio(tools: Toolkit, method: "Method") -> Stream:
    return portfolio(tools, method.seed, method.techniques)


def _breadth_first(tools: Toolkit, method: "Method") -> Stream:
    return stream_of(BreadthFirst(tools), method.proves_optimal(tools.task))


def _depth_first(tools: Toolkit, _method: "Method") -> Stream:
    from planner.search.depth_first import DepthFirst

    return stream_of(DepthFirst(tools))


def _deepening(tools: Toolkit, method: "Method") -> Stream:
    from planner.search.deepening import IterativeDeepening

    return stream_of(IterativeDeepening(tools), method.proves_optimal(tools.task))


def _regression(tools: Toolkit, method: "Method") -> Stream:
    from planner.search.regression import Regression

    assert tools.task.strips is not None
    return Regression(tools, tools.task.strips).run(method.proves_optimal(tools.task))


def _goal_stack(tools: Toolkit, _method: "Method") -> Stream:
    from planner.search.goal_stack import GoalStack

    assert tools.task.strips is not None
    return GoalStack(tools, tools.task.strips).run()


def _greedy(tools: Toolkit, method: "Method") -> Stream:
    return stream_of(Greedy(tools, method.create_heuristic(tools)))


def _astar(tools: Toolkit, method: "Method") -> Stream:
    from planner.search.astar import AStar
    from planner.search.optimal import proving

    search = AStar(tools, method.create_heuristic(tools))
    return proving(search) if method.proves_optimal(tools.task) else stream_of(search)


def _auto(tools: Toolkit, method: "Method") -> Stream:
    if method.parallel:
        from planner.search.makespan import least_makespan

        assert tools.task.strips is not None
        return least_makespan(tools, tools.task.strips)
    if method.must_be_optimal:
        from planner.search.optimal import optimal

        return optimal(tools)
    return _portfolio(tools, method)


SEARCHES = {
    "auto": SearchEntry(_auto, None, "cost"),
    "bfs": SearchEntry(_breadth_first, None, "length"),
    "dfs": SearchEntry(_depth_first),
    "dfid": SearchEntry(_deepening, None, "length"),
    "gbfs": SearchEntry(_greedy, "hff"),
    "astar": SearchEntry(_astar, "hmax", "cost"),
    "regression": SearchEntry(_regression, None, "length", strips_only=True),
    "goal-stack": SearchEntry(_goal_stack, strips_only=True, complete=False),
    **{name: SearchEntry(_portfolio) for name in MEMBERS},
}
