"""Finds the atoms that each ground action reads and writes, to tell which can run in parallel."""

from collections.abc import Hashable, Iterator

from planner.grounding.datalog.conditions import Compared, Condition, Literal, Quantified, parts_of
from planner.grounding.datalog.database import Binding, bind
from planner.grounding.datalog.schemas import Schema
from planner.grounding.propositional.task import PropositionalTask
from planner.grounding.task.strips import Footprint


class Footprints:
    """Gives footprints. An atom is its predicate and its objects, and static ones are left out."""

    def __init__(self, propositional: PropositionalTask, sources: list[int]) -> None:
        self._propositional = propositional
        self._database = propositional.database
        self._sources = sources
        self._nested: dict[Schema | None, list[Schema]] = {}
        for schema in propositional.program.schemas:
            self._nested.setdefault(schema.parent, []).append(schema)

    def of(self, action: int) -> Footprint:
        propositional, operator = self._propositional, self._sources[action]
        schema, binding = propositional.schema_of(operator), propositional.binding_of(operator)
        footprint = Footprint(set(), set(), set(), set(), set())
        self._add(schema, binding, footprint)
        for part in (*parts_of(schema.condition, True), *schema.effects):
            if isinstance(part, Literal):
                side = footprint.true if part.positive else footprint.false
                side.update(self._atoms(part, binding))
        for nested in self._nested.get(schema, ()):
            for inner in self._database.instances(nested.variables, (), binding):
                if propositional.can_hold(nested.condition, inner):
                    self._add(nested, inner, footprint)
        return footprint

    def _add(self, schema: Schema, binding: Binding, footprint: Footprint) -> None:
        footprint.reads.update(self._atoms(schema.condition, binding))
        for effect in schema.effects:
            written = footprint.adds if effect.positive else footprint.deletes
            written.update(self._atoms(effect, binding))

    def _atoms(self, condition: Condition, binding: Binding) -> Iterator[Hashable]:
        self._database.meter.spend(200)
        if isinstance(condition, Literal):
            if condition.predicate in self._database.fluents:
                yield condition.predicate, bind(condition.terms, binding)
        elif isinstance(condition, Compared):
            pass  # a task in STRIPS form has none that could change
        elif isinstance(condition, Quantified):
            for inner in self._database.instances(condition.variables, (), binding):
                yield from self._atoms(condition.body, inner)
        else:
            for part in condition.parts:
                yield from self._atoms(part, binding)
