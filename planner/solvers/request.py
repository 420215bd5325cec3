"""The options of one search, after `selection.choose` has checked them."""

from collections.abc import Callable, Iterable, Mapping, Set
from typing import TYPE_CHECKING, Literal, NamedTuple

from planner.grounding.task.task import Task
from planner.model.features import Capability, Feature, FeatureUse

if TYPE_CHECKING:
    from planner.search.k_cheapest import ManyPlans
    from planner.solvers.plug_ins import PlugIn

# It takes a state and gives its estimate; or if it has a `batch_size`, a list of each.
HeuristicFunction = (
    Callable[[frozenset[str]], float] | Callable[[list[frozenset[str]]], Iterable[float]]
)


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
    many: "ManyPlans | None" = None
    plug_in: "PlugIn | None" = None
    forgoing: str = ""  # starts the name of each action that forgoes a preference, if any does
    job: tuple[int, int] = (0, 1)  # which of how many, in an optimal search

    def require(self, uses: Mapping[Feature, FeatureUse], present: Set[Feature]) -> None:
        """Refuses the run if a feature is `present` that one of these options does not support."""
        for capability in self.capabilities:
            capability.require(use for use in uses.values() if use.feature in present)

    def proves_optimal(self, task: Task) -> bool:
        if task.objective.why_no_costs:
            return False
        if self.minimises == "length":
            return len(set(task.cost.tolist())) <= 1 and not task.has_varying_costs
        return self.minimises == "cost"
