"""How to search: a search, a heuristic and other options, and the rules for combining them."""

from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import NamedTuple

from planner.heuristics.base import Heuristic
from planner.heuristics.registry import HEURISTICS
from planner.portfolio.registry import SEARCHES
from planner.portfolio.satisficing import MEMBERS, TECHNIQUES
from planner.search.context import SearchContext
from planner.search.streams import Stream
from planner.task.task import Task

MOST_JOBS = 256


class OptionError(ValueError):
    """Options that are unknown, or do not go together."""


class SearchOptions(NamedTuple):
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
    ) -> "SearchOptions":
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
        options = SearchOptions(
            search, heuristic, optimal, anytime, jobs, seed, techniques, parallel, function
        )
        if optimal and not entry.minimises:
            raise OptionError(f"{search} cannot prove a plan optimal; use astar")
        if optimal and not options._is_admissible():
            raise OptionError(
                f"{heuristic} is not known to be admissible, so it cannot prove a plan optimal"
            )
        return options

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

    def create_heuristic(self, context: SearchContext) -> Heuristic:
        assert self.heuristic is not None
        return context.own_heuristic or HEURISTICS[self.heuristic].create(
            context.task, context.meter
        )

    def _is_admissible(self) -> bool:
        if self.function is not None:
            return False
        return self.heuristic is None or HEURISTICS[self.heuristic].admissible

    def proves_optimal(self, task: Task) -> bool:
        minimises = SEARCHES[self.search].minimises
        if minimises == "length":
            return len(set(task.cost.tolist())) <= 1
        return minimises == "cost" and self._is_admissible()

    def start(self, context: SearchContext) -> Stream:
        if self.must_be_optimal and not self.proves_optimal(context.task):
            raise OptionError(f"{self.search} cannot prove a plan optimal when costs differ")
        return SEARCHES[self.search].start(context, self)


def _known(kind: str, name: str, names: Iterable[str]) -> str:
    """The registered spelling: `h_FF`, `ff` and `hff` are one name, as are `A*` and `astar`."""

    def bare(spelling: str) -> str:
        return "".join(filter(str.isalnum, spelling.lower().replace("*", "star")))

    for known in names:
        if bare(known) in (bare(name), "h" + bare(name)) or "h" + bare(known) == bare(name):
            return known
    raise OptionError(f"unknown {kind} {name!r}; choose from {', '.join(names)}")
