"""The searches on offer. The tests run over this table."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from planner.portfolio.satisficing import MEMBERS, portfolio
from planner.search.context import SearchContext
from planner.search.engines.breadth_first import BreadthFirst
from planner.search.engines.greedy import Greedy
from planner.search.streams import Stream, stream_of

if TYPE_CHECKING:
    from planner.portfolio.options import SearchOptions


class SearchEntry(NamedTuple):
    """`minimises` is what its plans are least in, given an admissible heuristic if it takes one.
    A search that is not `complete` may give up."""

    start: Callable[[SearchContext, "SearchOptions"], Stream]
    default_heuristic: str | None = None
    minimises: Literal["cost", "length"] | None = None
    strips_only: bool = False
    complete: bool = True


def _portfolio(context: SearchContext, options: "SearchOptions") -> Stream:
    return portfolio(context, options.seed, options.techniques)


def _breadth_first(context: SearchContext, options: "SearchOptions") -> Stream:
    return stream_of(BreadthFirst(context), options.proves_optimal(context.task))


def _depth_first(context: SearchContext, _options: "SearchOptions") -> Stream:
    from planner.search.textbook.depth_first import DepthFirst

    return stream_of(DepthFirst(context))


def _deepening(context: SearchContext, options: "SearchOptions") -> Stream:
    from planner.search.textbook.deepening import IterativeDeepening

    return stream_of(IterativeDeepening(context), options.proves_optimal(context.task))


def _regression(context: SearchContext, options: "SearchOptions") -> Stream:
    from planner.search.textbook.regression import Regression

    assert context.task.strips is not None
    return Regression(context, context.task.strips).run(options.proves_optimal(context.task))


def _goal_stack(context: SearchContext, _options: "SearchOptions") -> Stream:
    from planner.search.textbook.goal_stack import GoalStack

    assert context.task.strips is not None
    return GoalStack(context, context.task.strips).run()


def _greedy(context: SearchContext, options: "SearchOptions") -> Stream:
    return stream_of(Greedy(context, options.create_heuristic(context)))


def _astar(context: SearchContext, options: "SearchOptions") -> Stream:
    from planner.portfolio.optimal import proving
    from planner.search.engines.astar import AStar

    search = AStar(context, options.create_heuristic(context))
    return proving(search) if options.proves_optimal(context.task) else stream_of(search)


def _auto(context: SearchContext, options: "SearchOptions") -> Stream:
    if options.parallel:
        from planner.search.sat.makespan import least_makespan

        assert context.task.strips is not None
        return least_makespan(context, context.task.strips)
    if options.must_be_optimal:
        from planner.portfolio.optimal import optimal

        return optimal(context)
    return _portfolio(context, options)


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
