"""The searches on offer, and the rules for combining them with heuristics and other options."""

from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import Literal, NamedTuple

from planner.heuristics.base import Heuristic
from planner.heuristics.registry import HEURISTICS
from planner.search.breadth_first import BreadthFirst
from planner.search.greedy import Greedy
from planner.search.portfolio import MEMBERS, TECHNIQUES, portfolio
from planner.search.toolkit import Toolkit
from planner.search.turns import Stream, stream_of
from planner.task.task import Task

MOST_JOBS = 256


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
        from planner.search.parallel import least_makespan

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


class OptionError(ValueError):
    """Options that are unknown, or do not go together."""


class Method(NamedTuple):
    """How to search. `techniques` are the parts of the portfolio to use, if it is used at all."""

    search: str
    heuristic: str | None = None
    must_be_optimal: bool = False
    anytime: bool = False
    jobs: int = 1
    seed: int = 0
    techniques: tuple[str, ...] = ()
    parallel: bool = False
    function: Callable[[frozenset[str]], float] | None = None  # the user's own heuristic

    @staticmethod
    def choose(
        search: str = "auto",
        heuristic: str | Callable[[frozenset[str]], float] | None = None,
        optimal: bool = False,
        anytime: bool = False,
        jobs: int = 1,
        seed: int = 0,
        parallel: bool = False,
    ) -> "Method":
        search = _known("search", search, SEARCHES)
        function = None
        if callable(heuristic):
            function, heuristic = heuristic, "a function"
        elif heuristic is not None:
            heuristic = _known("heuristic", heuristic, HEURISTICS)
        if search == "auto" and heuristic:
            search = "astar" if optimal else "gbfs"
        entry = SEARCHES[search]
        if heuristic and not entry.default_heuristic:
            raise OptionError(f"{search} takes no heuristic")
        aims = {"optimal": optimal, "anytime": anytime, "parallel": parallel}
        if len(chosen := [name for name in aims if aims[name]]) > 1:
            raise OptionError(f"{chosen[0]} and {chosen[1]} do not go together")
        if parallel and search != "auto":
            raise OptionError("parallel takes no search or heuristic")
        if parallel and find_spec("pysat") is None:
            raise OptionError("parallel needs PySAT, the extra `sat`: pip install python-sat")
        if not 1 <= jobs <= MOST_JOBS:
            raise OptionError(f"jobs must be from 1 to {MOST_JOBS}")
        techniques = (
            (*TECHNIQUES, "shortening") if search == "auto" and not (optimal or parallel) else ()
        )
        techniques += (search,) if search in MEMBERS else ()
        heuristic = heuristic or entry.default_heuristic
        method = Method(
            search, heuristic, optimal, anytime, jobs, seed, techniques, parallel, function
        )
        if optimal and not entry.minimises:
            raise OptionError(f"{search} cannot prove a plan optimal; use astar")
        if optimal and not method._is_admissible():
            raise OptionError(
                f"{heuristic} is not known to be admissible, so it cannot prove a plan optimal"
            )
        return method

    @property
    def strips_user(self) -> str:
        """Its name if it works on STRIPS alone, and else nothing."""
        if self.parallel:
            return "parallel planning"
        return f"the search {self.search}" if SEARCHES[self.search].strips_only else ""

    def check_fits_hierarchy(self) -> None:
        """Raises OptionError if it asks for anything that only classical planning has."""
        chosen = {
            "heuristic": self.heuristic,
            "search": self.search != "auto",
            "optimal": self.must_be_optimal,
            "anytime": self.anytime,
            "parallel": self.parallel,
            "jobs": self.jobs > 1,
        }
        for option in filter(chosen.get, chosen):
            raise OptionError(f"the problem is hierarchical, so the option {option} does not apply")

    def create_heuristic(self, tools: Toolkit) -> Heuristic:
        assert self.heuristic is not None
        return tools.own_heuristic or HEURISTICS[self.heuristic].create(tools.task, tools.meter)

    def _is_admissible(self) -> bool:
        if self.function is not None:
            return False
        return self.heuristic is None or HEURISTICS[self.heuristic].admissible

    def proves_optimal(self, task: Task) -> bool:
        minimises = SEARCHES[self.search].minimises
        if minimises == "length":
            return len(set(task.cost.tolist())) <= 1
        return minimises == "cost" and self._is_admissible()

    def start(self, tools: Toolkit) -> Stream:
        if self.must_be_optimal and not self.proves_optimal(tools.task):
            raise OptionError(f"{self.search} cannot prove a plan optimal when costs differ")
        return SEARCHES[self.search].start(tools, self)


def _known(kind: str, name: str, names: Iterable[str]) -> str:
    """The registered spelling: `h_FF`, `ff` and `hff` are one name, as are `A*` and `astar`."""

    def bare(spelling: str) -> str:
        return "".join(filter(str.isalnum, spelling.lower().replace("*", "star")))

    for known in names:
        if bare(known) in (bare(name), "h" + bare(name)) or "h" + bare(known) == bare(name):
            return known
    raise OptionError(f"unknown {kind} {name!r}; choose from {', '.join(names)}")
