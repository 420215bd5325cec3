"""Holds what the searches on one task share. Each part is built on its first use."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from planner.grounding.task.simulator import Simulator
from planner.grounding.task.successors import SuccessorGenerator
from planner.grounding.task.task import State, Task
from planner.heuristics.landmarks.discovery import Landmarks
from planner.heuristics.landmarks.goal_order import GoalOrder
from planner.heuristics.relaxation.hff import HFF
from planner.heuristics.relaxation.relaxed_task import (
    COSTS_PLUS_ONE,
    REAL_COSTS,
    UNIT_COSTS,
    Weights,
)
from planner.support.containers.arrays import Ints, Rows, ints
from planner.support.meter import Meter

if TYPE_CHECKING:
    from planner.heuristics.function import FunctionHeuristic


class SearchContext:
    """A task, its meter, and the generators and heuristics that all searches on it use.

    No part carries anything over from one call to the next, so searches can take turns.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self.task = task
        self.meter = meter
        self.initial_h: int | None = None  # set by the search, for the statistics
        self.own_heuristic: FunctionHeuristic | None = None  # the user's

    @cached_property
    def successors(self) -> SuccessorGenerator:
        return SuccessorGenerator(self.task, self.meter)

    @cached_property
    def simulator(self) -> Simulator:
        return Simulator(self.task, self.meter)

    @cached_property
    def hff(self) -> HFF:
        """h_FF that counts actions. Ignoring costs finds a first plan sooner."""
        return self.new_hff(UNIT_COSTS)

    @cached_property
    def costed_hff(self) -> HFF:
        """h_FF with the task's costs, plus one if it would otherwise overlook free actions."""
        costs = set(self.task.cost.tolist())
        if costs == {1}:
            return self.hff
        return self.new_hff(COSTS_PLUS_ONE if 0 in costs else REAL_COSTS)

    def new_hff(self, weights: Weights) -> HFF:
        if self.task.numbers is None:
            return HFF(self.task, self.meter, weights)
        from planner.heuristics.relaxation.numeric_hff import NumericHFF

        return NumericHFF(self.task, self.meter, weights, self.meter.tuning.supply_rounds)

    @cached_property
    def goal_flags(self) -> Ints:
        """1 for each fact of the goal, and 0 for the others."""
        flags = ints(self.task.facts, 0)
        for goal in self.task.goal.tolist():
            flags[goal] = 1
        return flags

    @cached_property
    def groups_of(self) -> Rows:
        """The mutex groups that each fact is in."""
        return self.task.mutex_groups.transposed(self.task.facts)

    @cached_property
    def goal_order(self) -> GoalOrder:
        return GoalOrder(self.task, self.groups_of, self.meter)

    @cached_property
    def landmarks(self) -> Landmarks:
        return Landmarks(self.hff, self.initial_state(), self.meter)

    @property
    def has_dropped_actions(self) -> bool:
        """Whether an action has been left out, since a number grew too long."""
        return self.task.numbers is not None and bool(self.task.numbers.exact.has_dropped)

    def initial_state(self) -> State:
        state = State(self.task)
        self.simulator.start(state)
        return state

    def is_plan(self, steps: list[int]) -> bool:
        state = self.initial_state()
        for action in steps:
            if not self.simulator.applies(state, action):
                return False
            self.simulator.apply(state, action)
        return self.task.is_goal(state)

    def plan_of(self, steps: Sequence[str]) -> list[int] | None:
        """Returns the plan with these steps, less those that grounding has found useless.

        Returns None if that does not reach the goal.
        """
        named: dict[str, list[int]] = {step: [] for step in steps}
        for action in range(self.task.actions):
            self.meter.spend(200)
            named.get(self.task.action_name(action), []).append(action)
        state, plan = self.initial_state(), []
        for step in steps:
            for action in [a for a in named[step] if self.simulator.applies(state, a)][:1]:
                self.simulator.apply(state, action)
                plan.append(action)
        return plan if self.task.is_goal(state) else None

    def cost_of(self, plan: list[int]) -> int:
        if not self.task.has_varying_costs:
            costs = self.task.cost.items
            return sum(costs[action] for action in plan)
        state, total = self.initial_state(), 0
        for action in plan:
            total += self.simulator.cost_in(state, action)
            self.simulator.apply(state, action)
        return total
