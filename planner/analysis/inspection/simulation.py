"""The transition system of a problem, by the checker's own semantics. Nothing is grounded."""

from collections.abc import Container, Iterator
from functools import cached_property
from itertools import product, starmap
from typing import NamedTuple

from planner.model.actions import Action
from planner.model.definitions import Problem
from planner.model.features import HIERARCHICAL, NUMERIC, Capability, features_of
from planner.support.budget import Budget
from planner.support.numbers import Rational
from planner.validation.semantics.arithmetic import value_entry
from planner.validation.semantics.facts import Fact, as_pddl, ground
from planner.validation.semantics.joins import BindingSearch, Joins
from planner.validation.semantics.normal_form import Normaliser
from planner.validation.semantics.operators import GroundAction
from planner.validation.semantics.prepared import PreparedProblem
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.unmet import unmet_parts
from planner.validation.semantics.updates import UndefinedUpdate

ActionInstance = tuple[str, ...]  # (action, object, ...)

SIMULATOR = Capability("inspect", HIERARCHICAL | NUMERIC)


class Snapshot(NamedTuple):
    """What sets a state apart: the facts and the values that actions can change."""

    facts: frozenset[Fact]
    values: frozenset[tuple[Fact, Rational]]

    def entries(self) -> list[str]:
        return [*map(as_pddl, sorted(self.facts)), *starmap(value_entry, sorted(self.values))]


class Simulation:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        SIMULATOR.require(features_of(problem).values())
        self.problem = problem
        self.prepared = PreparedProblem(problem)
        self.poll = budget.poll

    def start(self) -> CheckerState:
        return self.prepared.start(self.poll)

    def state(self, snapshot: Snapshot) -> CheckerState:
        return self.prepared.state_of(snapshot.facts, dict(snapshot.values), self.poll)

    def snapshot(self, state: CheckerState) -> Snapshot:
        values = self.prepared.fluent_values(state)
        return Snapshot(frozenset(state.fluent.facts), frozenset(values.items()))

    def action(self, instance: ActionInstance) -> GroundAction:
        self.poll()
        action = self.prepared.ground_action(instance[0], instance[1:])
        assert action is not None
        return action

    def applicable(self, state: CheckerState) -> list[ActionInstance]:
        """Returns the actions that apply, in the order of the domain and then by arguments."""
        return [each for each in self.permitted(state) if not self._lacks(state, self.action(each))]

    def permitted(
        self, state: CheckerState, names: Container[str] | None = None
    ) -> list[ActionInstance]:
        """Returns the actions whose preconditions hold, though an update may be undefined."""
        found: list[ActionInstance] = []
        for pattern, search in self._searches:
            self.poll()
            if names is None or pattern[0] in names:
                found += sorted({ground(pattern, binding) for binding in search(state, {})})
        return found

    def successor(self, state: CheckerState, instance: ActionInstance) -> Snapshot:
        """Returns the state after an action that applies."""
        action = self.action(instance)
        deletes, adds = action.changes(state)
        values = {**self.prepared.fluent_values(state), **action.new_values(state)}
        facts = frozenset(state.fluent.facts).difference(deletes).union(adds)
        return Snapshot(facts, frozenset(values.items()))

    def obstacles(self, state: CheckerState, instance: ActionInstance) -> list[str]:
        """Returns the conditions that keep an action from applying."""
        action = self.action(instance)
        written, binding = action.operator.action.precondition, action.precondition.binding
        unmet = [
            str(u.formula) for u in unmet_parts(written, binding, state, self.prepared.objects)
        ]
        lacks_cost = isinstance(action.cost, tuple)
        return unmet + (self._lacks(state, action) if lacks_cost or not unmet else [])

    def _lacks(self, state: CheckerState, action: GroundAction) -> list[str]:
        """Returns what an action needs beyond its precondition, and does not have."""
        if isinstance(action.cost, tuple):
            return [f"a value for {as_pddl(action.cost)}"]
        try:
            action.new_values(state)
        except UndefinedUpdate as reason:
            return [f"updates that are defined, but {reason}"]
        return []

    def instances(self, action: Action, fixed: dict[str, str]) -> Iterator[ActionInstance]:
        """Yields each way to give the other parameters objects of their types."""
        ranges = [self.prepared.objects.of_type(each.types) for each in action.parameters]
        choices = [
            [fixed[each.name]] * (fixed[each.name] in objects) if each.name in fixed else objects
            for each, objects in zip(action.parameters, ranges, strict=True)
        ]
        for instance in product([action.name], *choices):
            self.poll()
            yield instance

    @cached_property
    def _searches(self) -> list[tuple[ActionInstance, BindingSearch]]:
        searches = []
        for name, action in self.problem.domain.actions.items():
            self.poll()
            normaliser = Normaliser(self.prepared.objects, action.parameters)
            names = [parameter.name for parameter in action.parameters]
            condition = normaliser.node(action.precondition, {})
            search = Joins(normaliser.ranges).search(condition, frozenset(), names)
            searches.append(((name, *names), search))
        return searches
