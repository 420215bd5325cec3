"""Encodes the propositional operators as a finite-domain task."""

from collections.abc import Iterable

from planner.grounding.finite_domain.variables import Variables
from planner.grounding.propositional.operators import Atoms, Operators
from planner.grounding.propositional.pruning import Pruning
from planner.grounding.task.task import Task
from planner.support.containers.arrays import IntList, Rows, grouped, ints
from planner.support.meter import Meter


class Encoder:
    """Fills in a task. `sources[a]` is the operator that its action a came from, and `atom_of[f]`
    the atom of its fact f, or -1.

    Atoms that never change or never matter have no fact, and drop out of conditions and effects.
    """

    def __init__(
        self,
        atoms: Atoms,
        operators: Operators,
        pruning: Pruning,
        variables: Variables,
        meter: Meter,
    ) -> None:
        self._atoms = atoms
        self._operators = operators
        self._pruning = pruning
        self._variables = variables
        self._meter = meter
        self._fact = ints(2 * atoms.count, -1)  # for each literal; for a delete, the "none" fact
        self._last_added = ints(atoms.count, -1)  # for each variable, the last action to fill it
        self.sources = IntList()
        self.atom_of = IntList()

    def encode(self, task: Task, goal: tuple[int, ...], groups: list[list[int]]) -> None:
        self._task = task
        self._number_facts()
        for fact in self.facts_of(goal):
            task.goal.push(fact)
        for group in groups:
            for atom in group:
                task.mutex_groups.push(self._fact[2 * atom])
            task.mutex_groups.end_set()
        operators = self._operators
        parts = grouped(operators.owner, operators.count)
        for operator in range(operators.count):
            self._meter.spend(60)
            if not self._pruning.needed[operator]:
                continue
            if operators.owner.items[operator] == operator:
                self._add_action(operator, parts)
            elif operators.owner.items[operator] < 0:
                self._push_condition(operator, -1, task.axiom_body)
                task.axiom_body.end_set()
                task.axiom_head.push(
                    self._fact[operators.effect.items[operators.effect.start[operator]]]
                )

    def facts_of(self, literals: Iterable[int]) -> list[int]:
        """Returns the facts of those literals that have one."""
        facts = set()
        for literal in literals:
            facts.add(self._fact[literal])
        return sorted(facts - {-1})

    def _number_facts(self) -> None:
        task, variables = self._task, self._variables
        strata = IntList()
        for variable in range(variables.members.count):
            none = initial = (
                self._new_fact(variable, -1) if variables.can_be_empty[variable] else -1
            )
            stratum = -1
            for k in range(
                variables.members.start[variable], variables.members.start[variable + 1]
            ):
                atom = variables.members.items[k]
                self._fact[2 * atom] = self._new_fact(variable, atom)
                self._fact[2 * atom + 1] = none
                if self._atoms.initial.items[atom]:
                    initial = self._fact[2 * atom]
                if variables.negated[atom]:
                    stratum = self._atoms.stratum.items[atom]
            task.first_fact.push(task.facts)
            strata.push(stratum)
            if variable < variables.basic:
                task.initial.push(initial)
        task.variables = variables.members.count
        task.basic_variables = variables.basic
        task.strata = grouped(strata, max(strata.tolist(), default=-1) + 1)

    def _new_fact(self, variable: int, atom: int) -> int:
        self.atom_of.push(atom)
        self._task.variable_of.push(variable)
        self._task.is_atom.push(atom >= 0)
        self._task.facts += 1
        return self._task.facts - 1

    def _add_action(self, action: int, parts: Rows) -> None:
        task = self._task
        begin, end = parts.start[action], parts.start[action + 1]
        # Effects whose conditions are certain join the action's own, except for adds that a
        # conditional delete, coming later, would undo. `empties` keeps the action's own adds safe.
        for k in range(begin + 1, end):
            self._add_conditional_effect(parts.items[k], False)
        may_be_undone = task.conditional_effect.count > task.first_conditional.items[task.actions]
        self._push_effect(action, True, task.effect)
        for k in range(begin + 1, end):
            if may_be_undone or not self._is_certain(parts.items[k]):
                self._add_conditional_effect(parts.items[k], True)
            else:
                self._push_effect(parts.items[k], True, task.effect)
        adds_end = task.effect.size
        for k in range(begin, end):
            if self._is_certain(parts.items[k]):
                self._push_effect(parts.items[k], False, task.effect)
        self._push_condition(action, -1, task.precondition)
        task.precondition.end_set()
        self._drop_idle_effects(adds_end)
        task.effect.end_set()
        task.first_conditional.push(task.conditional_effect.count)
        task.cost.push(self._operators.cost.items[action])
        self.sources.push(action)
        task.actions += 1

    def _is_certain(self, operator: int) -> bool:
        """Returns whether an operator takes place whenever its action does."""
        condition = self._operators.condition
        owner = self._operators.owner.items[operator]
        if operator == owner:
            return True
        for k in range(condition.start[operator], condition.start[operator + 1]):
            literal = condition.items[k]
            if self._pruning.varies(literal >> 1) and not condition.contains(owner, literal):
                return False
        return self._pruning.fires[operator] != 0

    def _add_conditional_effect(self, operator: int, adds: bool) -> None:
        task = self._task
        if not self._pruning.needed[operator] or (not adds and self._is_certain(operator)):
            return
        self._push_effect(operator, adds, task.conditional_effect)
        if task.conditional_effect.pending():
            task.conditional_effect.end_set()
            owner = self._operators.owner.items[operator]
            self._push_condition(operator, owner, task.conditional_condition)
            task.conditional_condition.end_set()

    def _push_condition(self, operator: int, owner: int, rows: Rows) -> None:
        """Pushes the facts of a condition, less those that the action `owner`, if any, requires."""
        condition = self._operators.condition
        for k in range(condition.start[operator], condition.start[operator + 1]):
            literal = condition.items[k]
            if self._fact[literal] >= 0 and (owner < 0 or not condition.contains(owner, literal)):
                rows.push(self._fact[literal])

    def _push_effect(self, operator: int, adds: bool, rows: Rows) -> None:
        """Pushes the facts that an operator's adds set, or those that its deletes do."""
        effect = self._operators.effect
        for k in range(effect.start[operator], effect.start[operator + 1]):
            literal = effect.items[k]
            if self._fact[literal] < 0 or (literal & 1 == 0) != adds:
                continue
            if adds or self._variables.empties(operator, literal >> 1):
                rows.push(self._fact[literal])

    def _drop_idle_effects(self, adds_end: int) -> None:
        """Drops the pending deletes that an add overrides, and the effects that hold already."""
        task = self._task
        effect = task.effect
        first = effect.start[effect.count]
        for k in range(first, adds_end):
            self._last_added[task.variable_of.items[effect.items[k]]] = task.actions
        kept = first
        for k in range(first, effect.size):
            fact = effect.items[k]
            overridden = (
                k >= adds_end and self._last_added[task.variable_of.items[fact]] == task.actions
            )
            if not overridden and not task.precondition.contains(task.actions, fact):
                effect.items[kept] = fact
                kept += 1
        effect.size = kept
