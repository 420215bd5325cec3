"""Turns the bindings of each schema into ground operators."""

from math import lcm

from planner.grounding.datalog.conditions import Literal, junction, parts_of
from planner.grounding.datalog.database import Database
from planner.grounding.datalog.joins import AtomTemplate
from planner.grounding.datalog.reachability import slot_terms
from planner.grounding.datalog.schemas import Program, Schema
from planner.grounding.propositional.operators import Atoms, LiteralTemplates, Operators
from planner.grounding.propositional.residuals import Conjunction, Residuals
from planner.grounding.task.constants import MAX_COST
from planner.model.definitions import Axiom, Problem
from planner.support.containers.arrays import IntList, LongList, ints
from planner.support.containers.tables import TupleTable

_UNCONDITIONAL: list[Conjunction] = [()]


class Instantiator:
    """Builds `operators`. Costs become integers, `cost_scale` times what was written.

    An action whose cost is undefined gets the cost -1, and one whose cost is too large
    MAX_COST + 1. That matters only if the action turns out to be reachable.
    """

    def __init__(
        self,
        problem: Problem,
        program: Program,
        database: Database,
        atoms: Atoms,
        residuals: Residuals,
    ) -> None:
        self.operators = Operators()
        self._database = database
        self._meter = database.meter
        self._atoms = atoms
        self._residuals = residuals
        self._read_functions(problem, program)
        parents = {schema.parent for schema in program.schemas}
        for number, schema in enumerate(program.schemas):
            if schema.origin is not None and database.tables[schema.name].count:
                self._prepare(schema, schema in parents)
                self._instantiate(number, database.tables[schema.name])

    def _read_functions(self, problem: Problem, program: Program) -> None:
        used = {term.predicate: len(term.terms) for s in program.schemas for term in s.cost_terms}
        values = {key: value for key, value in problem.values.items() if key[0] in used}
        costs = [*values.values(), *[schema.fixed_cost for schema in program.schemas]]
        self.cost_scale = lcm(*{cost.denominator for cost in costs})
        self._functions = {
            name: (TupleTable(arity, self._meter), LongList()) for name, arity in used.items()
        }
        for (name, *objects), value in values.items():
            self._meter.spend(100)
            table, scaled = self._functions[name]
            table.add([program.objects[term] for term in objects])
            scaled.push(min(value.numerator * self.cost_scale // value.denominator, MAX_COST + 1))

    def _prepare(self, schema: Schema, has_conditional_effects: bool) -> None:
        tables = self._database.tables
        slots = {variable: slot for slot, variable in enumerate(schema.variables)}
        parts = parts_of(schema.condition, True)
        compound = [part for part in parts if not isinstance(part, Literal)]
        self._variables = list(slots)
        self._binding = IntList([0] * len(slots))
        self._condition = self._templates([p for p in parts if isinstance(p, Literal)], slots)
        self._effect = self._templates(list(schema.effects), slots)
        self._residual = junction(True, compound) if compound else None
        # Two copies of a conditional update could both take place, and would then add up.
        is_conditional_update = schema.parent is not None and bool(schema.changes)
        self._may_split = not (has_conditional_effects or is_conditional_update)
        self._is_axiom = isinstance(schema.origin, Axiom)
        self._fixed_cost = min(int(schema.fixed_cost * self.cost_scale), MAX_COST + 1)
        self._cost_terms = []
        for term in schema.cost_terms:
            table, values = self._functions[term.predicate]
            self._cost_terms.append((AtomTemplate(table, slot_terms(term.terms, slots)), values))
        self._parent: AtomTemplate | None = None
        if schema.parent is not None:
            self._parent = AtomTemplate(
                tables[schema.parent.name], range(len(schema.parent.variables))
            )
        else:
            self._action_of_row = ints(tables[schema.name].count, -1)

    def _templates(self, literals: list[Literal], slots: dict[str, int]) -> LiteralTemplates:
        """Returns templates for the fluent literals. The joins have tested the static ones."""
        tables, first = self._database.tables, self._atoms.first
        return LiteralTemplates(
            [
                (
                    AtomTemplate(tables[predicate], slot_terms(terms, slots)),
                    positive,
                    first[predicate],
                )
                for predicate, terms, positive in literals
                if predicate in first
            ]
        )

    def _instantiate(self, schema: int, bindings: TupleTable) -> None:
        operators = self.operators
        for row in range(bindings.count):
            self._meter.spend(100)
            for slot in range(bindings.width):
                self._binding.items[slot] = bindings.items[row * bindings.width + slot]
            owner = -1
            if self._parent is not None:
                owner = self._action_of_row[self._parent.fill(self._binding).find()]
                if owner < 0:
                    continue
            for alternative in self._alternatives():
                for literal in alternative:
                    operators.condition.push(literal)
                self._condition.push(self._binding, operators.condition)
                self._effect.push(self._binding, operators.effect)
                if self._parent is None and not self._is_axiom:
                    owner = self._action_of_row[row] = operators.count
                operators.finish(owner, self._cost(), schema, row)

    def _alternatives(self) -> list[Conjunction]:
        """Returns, for each operator that the current binding makes, its further preconditions."""
        if self._residual is None:
            return _UNCONDITIONAL
        binding = dict(zip(self._variables, self._binding.tolist(), strict=True))
        conjunction = self._residuals.ground(self._residual, binding)
        if conjunction is None:
            return []
        return self._residuals.split(conjunction) if self._may_split else [conjunction]

    def _cost(self) -> int:
        cost = self._fixed_cost
        for template, values in self._cost_terms:
            row = template.fill(self._binding).find()
            if row < 0:
                return -1
            cost = min(cost + values.items[row], MAX_COST + 1)
        return cost
