"""Does the first half of grounding: it finds all that is reachable when deletes are ignored."""

from typing import TYPE_CHECKING

from planner.grounding.datalog.conditions import (
    Compared,
    Condition,
    Literal,
    Quantity,
    parts_of,
    written,
)
from planner.grounding.datalog.database import Binding, Database, bind
from planner.grounding.datalog.reachability import explore
from planner.grounding.datalog.schemas import Program, Schema
from planner.grounding.propositional.instantiation import Instantiator
from planner.grounding.propositional.limits import naming_largest_part
from planner.grounding.propositional.operators import Atoms
from planner.grounding.propositional.pruning import Pruning
from planner.grounding.propositional.residuals import Conjunction, Residuals
from planner.model.definitions import Problem
from planner.model.features import Feature, features_of
from planner.support.diagnostics import Diagnostic
from planner.support.meter import Meter

if TYPE_CHECKING:
    from planner.grounding.propositional.comparisons import Comparisons


class PropositionalTask:
    """The atoms and operators of a problem. `goal` is None if it is statically false."""

    def __init__(self, problem: Problem, meter: Meter) -> None:
        self.problem = problem
        self.features = features_of(problem)
        self.program = Program(problem, meter.budget)
        self.database = Database(problem, self.program, meter)
        with naming_largest_part(self.program, self.database):
            self._instantiate(problem, meter)

    def _instantiate(self, problem: Problem, meter: Meter) -> None:
        explore(self.program.schemas, self.database)
        strata = {axiom.predicate: axiom.stratum for axiom in problem.domain.axioms}
        self.atoms = Atoms(self.database, strata)
        self.comparisons: Comparisons | None = None
        if Feature.NUMBERS in self.features:
            self.comparisons = self._comparisons()
        self.residuals = Residuals(self.program, self.database, self.atoms, self.comparisons)
        instances = Instantiator(problem, self.program, self.database, self.atoms, self.residuals)
        self.operators = instances.operators
        self.cost_scale: int = instances.cost_scale
        self.goal = self.residuals.ground(self.program.goal, {})
        if self.goal is None:
            self.goals()  # the parts after the false one need their helper atoms too
        self.residuals.add_axioms(self.operators)
        if self.comparisons is not None:
            tables = self.comparisons.fluents.updates.values()
            updates = {update: None for table in tables for row in table for update in row}
            self.comparisons.add_axioms(self.operators, updates)
        self.pruning = Pruning(self.atoms, self.operators, meter)

    def _comparisons(self) -> "Comparisons":
        from planner.grounding.expressions.fluents import NumericFluents
        from planner.grounding.propositional.comparisons import Comparisons

        return Comparisons(NumericFluents(self.problem, self.program, self.database), self.atoms)

    def goals(self) -> list[tuple[Condition, Conjunction | None]]:
        """Returns each conjunct of the goal in the order written, with its literals."""
        parts = parts_of(self.program.goal, conjunctive=True)
        return [(part, self.residuals.ground(part, {})) for part in parts]

    def can_hold(self, condition: Condition, binding: Binding) -> bool:
        """Returns False only if the condition holds in no reachable state."""
        self.database.meter.spend(100)
        if isinstance(condition, Compared):
            assert self.comparisons is not None
            return self.comparisons.may_hold(condition, binding)
        if not isinstance(condition, Literal):
            parts = (self.can_hold(*part) for part in self.residuals.instances(condition, binding))
            return all(parts) if condition.conjunctive else any(parts)
        literals = self.residuals.ground(condition, binding)
        return literals is not None and all(self.pruning.reached[literal] for literal in literals)

    def schema_of(self, operator: int) -> Schema:
        return self.program.schemas[self.operators.schema.items[operator]]

    def binding_of(self, operator: int) -> Binding:
        schema = self.schema_of(operator)
        objects = self.database.tables[schema.name].row(self.operators.row.items[operator])
        return dict(zip(schema.variables, objects, strict=True))

    def show(self, condition: Condition | Quantity, binding: Binding) -> str:
        return written(condition, binding, self.database.object_names)

    def undefined_costs(self) -> list[Diagnostic]:
        """Returns a warning for each action with a reachable instance whose cost has no value."""
        by_schema: dict[Schema, list[int]] = {}
        for operator in self.pruning.without_cost.tolist():
            by_schema.setdefault(self.schema_of(operator), []).append(operator)
        warnings = []
        for schema, operators in by_schema.items():
            assert schema.origin is not None
            binding = self.binding_of(operators[0])
            names = self.database.object_names
            missing = next(
                self.show(term, binding)
                for term in schema.cost_terms
                if (term.predicate, *(names[o] for o in bind(term.terms, binding)))
                not in self.problem.values
            )
            step = self.show(Literal(schema.action_name, tuple(schema.variables)), binding)
            others = f"; likewise {len(operators) - 1} more" if len(operators) > 1 else ""
            message = f"`{step}` cannot be used: its cost `{missing}` has no value in :init{others}"
            warnings.append(schema.origin.span.warning(message))
        return warnings
