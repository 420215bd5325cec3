"""The ground task in finite-domain representation, and its states."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from planner.model.features import Features
from planner.support.containers.arrays import IntList, LongList, Rows, ints, longs
from planner.support.numbers import number_text

if TYPE_CHECKING:
    from planner.grounding.task.strips import StripsTask


class Objective(NamedTuple):
    """Relates the action costs of a task to the user's metric.

    The metric is `start` plus the sum of the costs, or the negative of that with `maximises`. If
    `why_no_costs` is not empty, all costs are 1 and say nothing of the metric. `doubt` says why a
    varying cost might be negative, which has to be ruled out before any search.
    """

    maximises: bool = False
    start: Fraction = Fraction(0)
    why_no_costs: str = ""
    doubt: str = ""

    def metric(self, cost: Fraction) -> Fraction:
        """Returns the value of the metric for a plan whose actions cost this much."""
        return -(self.start + cost) if self.maximises else self.start + cost


class Task:
    """Variables, actions, axioms, an initial state and a goal, all as integers.

    A *fact* is a variable with one of its values. The facts of variable v are the numbers from
    `first_fact[v]` up to `first_fact[v + 1]`. Most facts are atoms; a variable may also have a
    first fact that means "none of my atoms". Every condition is a sorted row of facts, since an
    atom that some condition negates is a variable of its own. A condition may hold two facts of one
    variable, and then never holds.

    An action sets the facts of its `effect`, then those of each of its conditional effects whose
    condition held before, in order. Those of action a are numbered from `first_conditional[a]` up
    to `first_conditional[a + 1]`. Deletes come first, so that an add beats a delete.

    The variables from `basic_variables` on are derived. Each has two facts, false and true, and
    is true when an axiom derives it. They stand for derived predicates, and for the disjunctions
    that grounding has left.

    A numeric task also has `numbers`. Each of its comparisons is a derived variable too.
    """

    def __init__(self, action_name: Callable[[int], str], atom_name: Callable[[int], str]) -> None:
        self.action_name = action_name
        self.atom_name = atom_name  # of a fact; empty for "none" and for the grounder's helpers
        self.features: Features = frozenset()  # those that are left after grounding
        self.strips: StripsTask | None = None  # only for the searches that ask for it
        self.numbers: Any = None  # a `Numbers`, whose module imports this one
        self.facts_of: Any = (
            None  # of a numeric problem: gives the facts of the grounder's literals
        )
        self.compatible: Any = None  # from h2: for each fact, those that a plan may have with it
        self.implied = Rows()  # from h2: for each action, all that holds where a plan uses it
        self.sources = IntList()  # the grounder's operator for each action
        self.atom_of = IntList()  # the grounder's atom for each fact, or -1
        self.objective = Objective()
        self.fluents = 0  # the numeric ones
        self.variables = 0
        self.basic_variables = 0
        self.facts = 0
        self.actions = 0
        self.first_fact = IntList([0])
        self.variable_of = IntList()
        self.is_atom = IntList()
        self.initial = IntList()  # a fact for each basic variable
        self.goal = IntList()

        self.precondition = Rows()
        self.effect = Rows()
        self.cost = LongList()  # as written, times cost_scale
        self.cost_scale = 1
        self.first_conditional = IntList([0])
        self.conditional_condition = Rows()
        self.conditional_effect = Rows()

        self.axiom_body = Rows()
        self.axiom_head = IntList()
        self.strata = Rows()  # the derived variables that conditions negate, lowest stratum first

        self.mutex_groups = Rows()  # at most one fact of each holds in a reachable state

    def restricted(self, actions: IntList) -> "Task":
        """Returns the same task with only these actions, which are numbered anew."""
        assert self.numbers is None
        kept = actions.tolist()
        task = self._without_actions(partial(_renumbered, self.action_name, kept))
        task.actions = actions.size
        for action in kept:
            task.precondition.copy_row(self.precondition, action)
            task.effect.copy_row(self.effect, action)
            task.cost.push(self.cost.items[action])
            first = self.first_conditional
            for effect in range(first.items[action], first.items[action + 1]):
                task.conditional_condition.copy_row(self.conditional_condition, effect)
                task.conditional_effect.copy_row(self.conditional_effect, effect)
            task.first_conditional.push(task.conditional_effect.count)
        return task

    def with_markers(self, markers: int, actions: list[tuple[list[int], list[int], int]]) -> "Task":
        """Returns a task with more variables of one fact each, and with other actions."""
        task = self._without_actions(self.action_name)
        task.variables, task.facts = self.variables + markers, self.facts + markers
        task.first_fact = IntList(self.first_fact.tolist())
        task.variable_of = IntList(self.variable_of.tolist())
        for marker in range(markers):
            task.first_fact.push(self.facts + marker + 1)
            task.variable_of.push(self.variables + marker)
        task.actions = len(actions)
        for action in actions:
            task.cost.push(action[2])
        task.precondition = Rows([action[0] for action in actions])
        task.effect = Rows([action[1] for action in actions])
        return task

    def with_costs(self, costs: LongList) -> "Task":
        """Returns the same task with other costs. Those that depend on the state stay."""
        task = self._without_actions(self.action_name)
        task.actions, task.precondition, task.effect = self.actions, self.precondition, self.effect
        task.first_conditional, task.cost = self.first_conditional, costs
        task.conditional_condition = self.conditional_condition
        task.conditional_effect = self.conditional_effect
        return task

    def _without_actions(self, action_name: Callable[[int], str]) -> "Task":
        task = Task(action_name, self.atom_name)
        task.variables, task.basic_variables = self.variables, self.basic_variables
        task.facts, task.first_fact = self.facts, self.first_fact
        task.variable_of, task.is_atom = self.variable_of, self.is_atom
        task.initial, task.goal, task.cost_scale = self.initial, self.goal, self.cost_scale
        task.mutex_groups, task.features = self.mutex_groups, self.features
        task.axiom_body, task.axiom_head, task.strata = (
            self.axiom_body,
            self.axiom_head,
            self.strata,
        )
        task.numbers, task.fluents, task.objective = self.numbers, self.fluents, self.objective
        return task

    @property
    def has_varying_costs(self) -> bool:
        """Whether an action can cost more in some states than `cost` says."""
        return self.numbers is not None and bool(self.numbers.has_varying_costs)

    @property
    def has_fixed_costs(self) -> bool:
        """Whether `cost` alone tells what a plan is worth."""
        return not (self.objective.why_no_costs or self.has_varying_costs)

    def atoms_in(self, state: "State") -> list[str]:
        """Returns the true atoms, and then entries such as "(= (fuel t1) 7)"."""
        values = self.numbers.exact.values(state) if self.numbers is not None else {}
        entries = [f"(= {name} {number_text(v)})" for name, v in values.items() if v is not None]
        return sorted(filter(None, map(self.atom_name, state.facts))) + sorted(entries)

    def is_goal(self, state: "State") -> bool:
        return self.has_all(state, self.goal)

    def has_all(self, state: "State", facts: IntList) -> bool:
        for k in range(facts.size):
            if not self.holds(state, facts.items[k]):
                return False
        return True

    def unmet_goals(self, state: "State") -> int:
        unmet = 0
        for k in range(self.goal.size):
            unmet += 0 if self.holds(state, self.goal.items[k]) else 1
        return unmet

    def holds(self, state: "State", fact: int) -> bool:
        return state.facts[self.variable_of.items[fact]] == fact

    def satisfies(self, state: "State", conditions: Rows, row: int) -> bool:
        for k in range(conditions.start[row], conditions.start[row + 1]):
            if not self.holds(state, conditions.items[k]):
                return False
        return True

    def is_consistent(self, conditions: Rows, row: int) -> bool:
        """Returns whether a condition has at most one fact of each variable."""
        variable_of = self.variable_of
        for k in range(conditions.start[row] + 1, conditions.start[row + 1]):
            if variable_of.items[conditions.items[k - 1]] == variable_of.items[conditions.items[k]]:
                return False
        return True


def _renumbered(name: Callable[[int], str], kept: list[int], action: int) -> str:
    return name(kept[action])


class State:
    """A buffer for one unpacked state: `facts[v]` is the fact of variable v that holds.

    `values` has what is stored for each numeric fluent.
    """

    def __init__(self, task: Task) -> None:
        self.facts = ints(task.variables, 0)
        self.values = longs(task.fluents, 0)

    def copy_from(self, other: "State") -> None:
        for variable in range(len(self.facts)):
            self.facts[variable] = other.facts[variable]
        for slot in range(len(self.values)):
            self.values[slot] = other.values[slot]
