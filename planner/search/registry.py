"""The searches on offer, and the rules for combining them with heuristics."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from planner.heuristics.base import Heuristic
from planner.heuristics.registry import HEURISTICS
from planner.run.meter import Meter
from planner.search.base import Search
from planner.search.best_first import BestFirst
from planner.search.breadth_first import BreadthFirst
from planner.task.task import Task

MakeHeuristic = Callable[[Task, Meter], Heuristic]


class SearchEntry(NamedTuple):
    """`minimises` is what its plans are least in, given an admissible heuristic if it takes one."""

    create: Callable[[Task, Meter, MakeHeuristic], Search]
    default_heuristic: str | None
    minimises: Literal["cost", "length"] | None = None


def _greedy(task: Task, meter: Meter, heuristic: MakeHeuristic) -> Search:
    return BestFirst(task, meter, heuristic(task, meter), greedy=True)


def _astar(task: Task, meter: Meter, heuristic: MakeHeuristic) -> Search:
    return BestFirst(task, meter, heuristic(task, meter), greedy=False)


SEARCHES = {
    "auto": SearchEntry(_greedy, "hff"),
    "bfs": SearchEntry(lambda task, meter, _: BreadthFirst(task, meter), None, "length"),
    "gbfs": SearchEntry(_greedy, "hff"),
    "astar": SearchEntry(_astar, "hmax", "cost"),
}


class OptionError(ValueError):
    """Options that are unknown, or do not go together."""


@dataclass(frozen=True)
class Method:
    """A search with its heuristic."""

    search: str
    heuristic: str | None
    must_be_optimal: bool = False

    @staticmethod
    def choose(search: str, heuristic: str | None, optimal: bool) -> "Method":
        search = _known("search", search, SEARCHES)
        if heuristic is not None:
            heuristic = _known("heuristic", heuristic, HEURISTICS)
        if search == "auto" and (optimal or heuristic):
            search = "astar" if optimal else "gbfs"
        entry = SEARCHES[search]
        if heuristic and not entry.default_heuristic:
            raise OptionError(f"{search} takes no heuristic")
        method = Method(search, heuristic or entry.default_heuristic, optimal)
        if optimal and not entry.minimises:
            raise OptionError(f"{search} cannot prove a plan optimal; use astar")
        if optimal and not method._is_admissible():
            raise OptionError(f"{heuristic} is not admissible, so it cannot prove a plan optimal")
        return method

    def _is_admissible(self) -> bool:
        return self.heuristic is None or HEURISTICS[self.heuristic].admissible

    def proves_optimal(self, task: Task) -> bool:
        minimises = SEARCHES[self.search].minimises
        if minimises == "length":
            return len(set(task.cost.tolist())) <= 1
        return minimises == "cost" and self._is_admissible()

    def start(self, task: Task, meter: Meter) -> Search:
        if self.must_be_optimal and not self.proves_optimal(task):
            raise OptionError(f"{self.search} cannot prove a plan optimal when costs differ")
        heuristic = HEURISTICS[self.heuristic or "blind"].create
        return SEARCHES[self.search].create(task, meter, heuristic)


def _known(kind: str, name: str, names: Iterable[str]) -> str:
    """The registered spelling: `h_FF`, `ff` and `hff` are one name, as are `A*` and `astar`."""

    def bare(spelling: str) -> str:
        return "".join(filter(str.isalnum, spelling.lower().replace("*", "star")))

    for known in names:
        if bare(known) in (bare(name), "h" + bare(name)) or "h" + bare(known) == bare(name):
            return known
    raise OptionError(f"unknown {kind} {name!r}; choose from {', '.join(names)}")
