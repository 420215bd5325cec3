"""The searches on offer, and the rules for combining them with heuristics and other options."""

from collections.abc import Callable, Iterable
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
    """`minimises` is what its plans are least in, given an admissible heuristic if it takes one."""

    start: Callable[[Toolkit, "Method"], Stream]
    default_heuristic: str | None = None
    minimises: Literal["cost", "length"] | None = None


def _portfolio(tools: Toolkit, method: "Method") -> Stream:
    return portfolio(tools, method.seed, method.techniques)


def _breadth_first(tools: Toolkit, method: "Method") -> Stream:
    return stream_of(BreadthFirst(tools), method.proves_optimal(tools.task))


def _greedy(tools: Toolkit, method: "Method") -> Stream:
    return stream_of(Greedy(tools, method.create_heuristic(tools)))


def _astar(tools: Toolkit, method: "Method") -> Stream:
    from planner.search.astar import AStar
    from planner.search.optimal import proving

    search = AStar(tools, method.create_heuristic(tools))
    return proving(search) if method.proves_optimal(tools.task) else stream_of(search)


def _auto(tools: Toolkit, method: "Method") -> Stream:
    if not method.must_be_optimal:
        return _portfolio(tools, method)
    from planner.search.optimal import optimal

    return optimal(tools)


SEARCHES = {
    "auto": SearchEntry(_auto, None, "cost"),
    "bfs": SearchEntry(_breadth_first, None, "length"),
    "gbfs": SearchEntry(_greedy, "hff"),
    "astar": SearchEntry(_astar, "hmax", "cost"),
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

    @staticmethod
    def choose(
        search: str = "auto",
        heuristic: str | None = None,
        optimal: bool = False,
        anytime: bool = False,
        jobs: int = 1,
        seed: int = 0,
    ) -> "Method":
        search = _known("search", search, SEARCHES)
        if heuristic is not None:
            heuristic = _known("heuristic", heuristic, HEURISTICS)
        if search == "auto" and heuristic:
            search = "astar" if optimal else "gbfs"
        entry = SEARCHES[search]
        if heuristic and not entry.default_heuristic:
            raise OptionError(f"{search} takes no heuristic")
        if optimal and anytime:
            raise OptionError("optimal and anytime do not go together")
        if not 1 <= jobs <= MOST_JOBS:
            raise OptionError(f"jobs must be from 1 to {MOST_JOBS}")
        techniques = (*TECHNIQUES, "shortening") if search == "auto" and not optimal else ()
        techniques += (search,) if search in MEMBERS else ()
        heuristic = heuristic or entry.default_heuristic
        method = Method(search, heuristic, optimal, anytime, jobs, seed, techniques)
        if optimal and not entry.minimises:
            raise OptionError(f"{search} cannot prove a plan optimal; use astar")
        if optimal and not method._is_admissible():
            raise OptionError(f"{heuristic} is not admissible, so it cannot prove a plan optimal")
        return method

    def create_heuristic(self, tools: Toolkit) -> Heuristic:
        assert self.heuristic is not None
        return HEURISTICS[self.heuristic].create(tools.task, tools.meter)

    def _is_admissible(self) -> bool:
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
