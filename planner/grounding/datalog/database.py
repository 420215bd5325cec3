"""The relations of a problem: its types, its initial atoms, and all that is derived from them."""

from collections.abc import Iterator, Mapping, Sequence

from planner.grounding.datalog.conditions import Literal, Term, Types
from planner.grounding.datalog.schemas import Program
from planner.model.definitions import Problem
from planner.model.formulas import EQUALS
from planner.model.subtypes import ObjectsByType
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter

Objects = tuple[int, ...]
Binding = Mapping[str, int]


def bind(terms: Sequence[Term], binding: Binding) -> Objects:
    return tuple([binding[term] if isinstance(term, str) else term for term in terms])


class Database:
    """A table of object tuples for each predicate. Equality is a static predicate like any other.

    A table is indexed when it is first searched, so search it only once it is complete.
    """

    def __init__(self, problem: Problem, program: Program, meter: Meter) -> None:
        self.meter = meter
        self.object_names = list(problem.objects)
        self.tables = {EQUALS: TupleTable(2, meter)}
        for name, predicate in problem.domain.predicates.items():
            meter.budget.poll()
            self.tables[name] = TupleTable(len(predicate.parameters), meter)
        self.fluents = dict.fromkeys(axiom.predicate for axiom in problem.domain.axioms)
        for schema in program.schemas:
            meter.budget.poll()
            self.tables[schema.name] = TupleTable(len(schema.variables), meter)
            for effect in schema.effects:
                if schema.origin is not None:
                    self.fluents[effect.predicate] = None
                elif effect.predicate not in self.tables:
                    self.tables[effect.predicate] = TupleTable(len(effect.terms), meter)

        self.objects_of = ObjectsByType(problem).numbers
        for number in range(len(problem.objects)):
            meter.spend(100)
            self.tables[EQUALS].add((number, number))
        for atom in problem.init:
            meter.spend(100)
            self.tables[atom.predicate].add([program.objects[term] for term in atom.terms])
        # The initial atoms are the first rows of each table.
        self.initial_rows = {name: self.tables[name].count for name in self.fluents}

        self._rows: dict[str, dict[Objects, int]] = {}
        self._indexes: dict[tuple[str, tuple[int, ...]], dict[Objects, list[Objects]]] = {}

    def row_of(self, predicate: str, objects: Objects) -> int | None:
        return self.all_rows(predicate).get(objects)

    def all_rows(self, predicate: str) -> dict[Objects, int]:
        if predicate not in self._rows:
            table = self.tables[predicate]
            rows = {}
            for row in range(table.count):
                self.meter.spend(50)
                rows[table.row(row)] = row
            self._rows[predicate] = rows
        return self._rows[predicate]

    def matches(self, atom: Literal, binding: Binding) -> Sequence[Objects]:
        """Returns the rows that agree with the atom's objects and bound variables."""
        terms = atom.terms
        columns = tuple([i for i, t in enumerate(terms) if isinstance(t, int) or t in binding])
        key = bind([terms[i] for i in columns], binding)
        return self.index(atom.predicate, columns).get(key, ())

    def index(self, predicate: str, columns: tuple[int, ...]) -> dict[Objects, list[Objects]]:
        """Returns the rows, by their objects in these columns."""
        index = self._indexes.get((predicate, columns))
        if index is None:
            index = self._indexes[predicate, columns] = {}
            for objects in self.all_rows(predicate):
                self.meter.spend(50)
                index.setdefault(tuple([objects[i] for i in columns]), []).append(objects)
        return index

    def extensions(
        self, atom: Literal, binding: Binding, types: Mapping[str, Types]
    ) -> Iterator[Binding]:
        """Yields each well-typed way to bind the atom's free variables to one of its rows."""
        unbound = [
            (column, term, self.objects_of(types[term]))
            for column, term in enumerate(atom.terms)
            if isinstance(term, str) and term not in binding
        ]
        for objects in self.matches(atom, binding):
            self.meter.spend(100)
            extended = dict(binding)
            for column, variable, allowed in unbound:
                value = objects[column]
                if value not in allowed or extended.setdefault(variable, value) != value:
                    break
            else:
                yield extended

    def instances(
        self, variables: Mapping[str, Types], guards: Sequence[Literal], binding: Binding
    ) -> Iterator[Binding]:
        """Yields the bindings of `variables` that extend `binding`.

        It may skip a binding under which one of the `guards` is not in the database. Variables are
        bound from the guard with the fewest matches, or else by their type.
        """
        unbound = [variable for variable in variables if variable not in binding]
        if not unbound:
            yield binding
            return
        useful = [guard for guard in guards if any(v in guard.terms for v in unbound)]
        if useful:
            guard = min(useful, key=lambda guard: len(self.matches(guard, binding)))
            extensions = self.extensions(guard, binding, variables)
        else:
            extensions = (
                {**binding, unbound[0]: o} for o in self.objects_of(variables[unbound[0]])
            )
        for extended in extensions:
            self.meter.spend(100)
            yield from self.instances(variables, useful, extended)
