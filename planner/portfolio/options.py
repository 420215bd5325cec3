"""The options of one search, after `selection.choose` has checked them."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from planner.model.features import Capability
from planner.task.task import Task

HeuristicFunction = Callable[[frozenset[str]], float]


class SearchOptions(NamedTuple):
    search: str
    heuristic: str | None = None
    function: HeuristicFunction | None = None  # the user's own heuristic
    optimal: bool = False
    anytime: bool = False
    parallel: bool = False
    jobs: int = 1
    seed: int = 0
    techniques: tuple[str, ...] = ()  # the parts of the default portfolio to use, if it is used
    minimises: Literal["cost", "length"] | None = None  # what its plans are sure to be least in
    capabilities: tuple[Capability, ...] = ()  # each of these must support the task
    strips_for: Capability | None = None  # the one that needs the task in STRIPS form, if any
    weight: float | None = None  # of the heuristic in weighted A*

    def proves_optimal(self, task: Task) -> bool:
        if task.objective.why_no_costs:
            return False
        if self.minimises == "length":
            return len(set(task.cost.tolist())) <= 1 and not task.has_varying_costs
        return self.minimises == "cost"
