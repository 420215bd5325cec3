"""The transition system of a problem, by the checker's own semantics. Nothing is grounded."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product

from planner.model.definitions import Action, Problem
from planner.run.budget import Budget
from planner.validation.semantics.facts import Fact, as_pddl, ground
from planner.validation.semantics.joins import BindingSearch, Joins
from planner.validation.semantics.normal_form import Normaliser
from planner.validation.semantics.operators import GroundAction
from planner.validation.semantics.prepared import PreparedProblem
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.unmet import unmet_parts

ActionInstance = tuple[str, ...]  # (action, object, ...)


class Simulation:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem = problem
        self.prepared = PreparedProblem(problem)
        self._budget = budget

    def start(self) -> CheckerState:
        return self.prepared.start(self._budget.poll)

    def state(self, fluent: Iterable[Fact]) -> CheckerState:
        """Returns the state with these facts beside the static ones."""
        return self.prepared.state_of(fluent, self._budget.poll)

    def action(self, instance: ActionInstance) -> GroundAction:
        action = self.prepared.ground_action(instance[0], instance[1:])
        assert action is not None
        return action

    def applicable(self, state: CheckerState) -> list[ActionInstance]:
        """Returns the actions that apply, in the order of the domain and then by arguments."""
        found: list[ActionInstance] = []
        for pattern, search in self._searches:
            found += sorted({ground(pattern, binding) for binding in search(state, {})})
        return [each for each in found if not isinstance(self.action(each).cost, tuple)]

    def successor(self, state: CheckerState, instance: ActionInstance) -> frozenset[Fact]:
        """Returns the facts that are not static, after an action that applies."""
        deletes, adds = self.action(instance).changes(state)
        return frozenset(state.fluent.facts).difference(deletes).union(adds)

    def obstacles(self, state: CheckerState, instance: ActionInstance) -> list[str]:
        """Returns the conditions that keep an action from applying."""
        action = self.action(instance)
        written, binding = action.operator.action.precondition, action.precondition.binding
        unmet = [
            str(u.formula) for u in unmet_parts(written, binding, state, self.prepared.objects)
        ]
        return unmet + (
            [f"a value for {as_pddl(action.cost)}"] if isinstance(action.cost, tuple) else []
        )

    def instances(self, action: Action, fixed: dict[str, str]) -> Iterator[ActionInstance]:
        """Yields each way to give the other parameters objects of their types."""
        ranges = [self.prepared.objects.of_type(each.types) for each in action.parameters]
        choices = [
            [fixed[each.name]] * (fixed[each.name] in objects) if each.name in fixed else objects
            for each, objects in zip(action.parameters, ranges, strict=True)
        ]
        for instance in product([action.name], *choices):
            self._budget.poll()
            yield instance

    @cached_property
    def _searches(self) -> list[tuple[ActionInstance, BindingSearch]]:
        searches = []
        for action in self.problem.domain.actions.values():
            normaliser = Normaliser(self.prepared.objects, action.parameters)
            names = [parameter.name for parameter in action.parameters]
            condition = normaliser.node(action.precondition, {})
            search = Joins(normaliser.ranges).search(condition, frozenset(), names)
            searches.append(((action.name, *names), search))
        return searches
