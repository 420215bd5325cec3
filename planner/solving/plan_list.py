"""Gathers the plans of a run that asks for many."""

import sys

from planner.model.results import CostedPlan
from planner.search.k_cheapest import ManyPlans
from planner.solving.confirmation import Confirmation, Confirmed, Found


class PlanList:
    """Has each plan checked, and keeps it once, even if the search starts again."""

    def __init__(self, wanted: ManyPlans, confirmation: Confirmation) -> None:
        self.plans: list[CostedPlan] = []
        self.first: Confirmed | None = None
        self._wanted, self._confirmation = wanted, confirmation
        self._seen: set[tuple[str, ...]] = set()

    @property
    def is_full(self) -> bool:
        return len(self.plans) == self._wanted.most

    def add(self, found: Found) -> Confirmed | None:
        """Returns the plan as it was checked, or None if it is in the list already."""
        plan = list(map(sys.intern, found.steps()))
        if (identity := self._wanted.identity(plan)) in self._seen:
            return None
        confirmed = self._confirmation.alone(found, plan)
        self._seen.add(identity)
        assert confirmed.result.cost is not None
        self.plans.append(CostedPlan(plan, confirmed.result.cost))
        self.first = self.first or confirmed
        return confirmed

    def is_optimal(self, confirmed: Confirmed) -> bool:
        assert self.first is not None
        return not self._wanted.diverse and confirmed.value == self.first.value

    def shortfall(self) -> str:
        """Returns why a list that no limit has cut is shorter than was asked for, if it is."""
        if self.is_full or self._wanted.within is not None:
            return ""
        return "No more plans were found." if self._wanted.diverse else "There are no more plans."
