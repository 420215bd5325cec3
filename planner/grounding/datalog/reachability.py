"""Relaxed reachability: the schemas, read as Datalog rules, run to their fixpoint.

Evaluation is semi-naive. Only the new rows of one body atom are joined with the rows of the others
that the rule has seen, so each binding is found exactly once.
"""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence

from planner.grounding.datalog.conditions import Literal, Term, Types
from planner.grounding.datalog.database import Database, Objects
from planner.grounding.datalog.joins import AtomTemplate, Join, JoinStep, Probe, Scan, View
from planner.grounding.datalog.schemas import Schema
from planner.model.formulas import EQUALS
from planner.support.containers.arrays import IntList
from planner.support.records import NamedTuple


def slot_terms(terms: Iterable[Term], slots: Mapping[str, int]) -> list[int]:
    """Returns terms as the kernels take them: a variable's slot, or an object's complement."""
    return [slots[term] if isinstance(term, str) else ~term for term in terms]


def explore(schemas: Iterable[Schema], database: Database) -> None:
    """Fills the database with every relaxed-reachable atom, and each schema's bindings."""
    views = _Views(database)
    rules = [_DatalogRule(schema, views, database) for schema in schemas]
    readers: dict[View, list[_DatalogRule]] = {}
    for rule in rules:
        for atom in rule.present:
            readers.setdefault(atom.view, []).append(rule)
    sizes = dict.fromkeys(views.of_relation, 0)
    changed, awake = dict.fromkeys(sizes), dict.fromkeys(rules)
    while changed or awake:
        for relation in changed:
            first, sizes[relation] = sizes[relation], database.tables[relation].count
            for view in views.grown(relation, first):
                awake.update(dict.fromkeys(readers.get(view, ())))
        fired = [rule for rule in awake if rule.fire()]
        heads = dict.fromkeys(head for rule in fired for head in rule.heads if head in sizes)
        changed = {head: None for head in heads if database.tables[head].count > sizes[head]}
        awake = {}


class _BodyAtom(NamedTuple):
    view: View
    slots: tuple[int, ...]
    mask: int  # the slots, as bits


class _Views:
    """Makes views, one for all the body atoms of the same shape.

    If a relation has many views, those with constants do not scan it. They are indexed by their
    constants, and are given only the rows that match.
    """

    def __init__(self, database: Database) -> None:
        self.of_relation: dict[str, list[View]] = {}
        self._database = database
        self._views: dict[tuple[str, tuple[int, ...], tuple[Types, ...]], View] = {}
        self._by_objects: dict[str, dict[tuple[int, ...], dict[Objects, list[View]]]] = {}
        self._members: dict[Types, IntList] = {}

    def atom(
        self, literal: Literal, types: Mapping[str, Types], slots: Mapping[str, int]
    ) -> _BodyAtom:
        free = literal.free
        terms = tuple(slot_terms(literal.terms, {v: column for column, v in enumerate(free)}))
        shape = (literal.predicate, terms, tuple([types[variable] for variable in free]))
        view = self._views.get(shape)
        if view is None:
            allowed = [self._membership(types[variable]) for variable in free]
            table = self._database.tables[literal.predicate]
            view = self._views[shape] = View(table, terms, allowed, self._database.meter)
            scanning = self.of_relation.setdefault(literal.predicate, [])
            objects = {column: ~term for column, term in enumerate(terms) if term < 0}
            if objects and len(scanning) >= self._database.meter.tuning.few_views:
                by_columns = self._by_objects.setdefault(literal.predicate, {})
                by_objects = by_columns.setdefault(tuple(objects), {})
                by_objects.setdefault(tuple(objects.values()), []).append(view)
            else:
                scanning.append(view)
        used = tuple([slots[variable] for variable in free])
        return _BodyAtom(view, used, sum([1 << slot for slot in used]))

    def grown(self, relation: str, first: int) -> Iterator[View]:
        """Gives the views the rows from `first` on, which are new, and yields those that grow."""
        yield from filter(View.refresh, self.of_relation[relation])
        table = self._database.tables[relation]
        for columns, by_objects in self._by_objects.get(relation, {}).items():
            for row in range(first, table.count):
                self._database.meter.spend(100)
                objects = table.row(row)
                for view in by_objects.get(tuple([objects[column] for column in columns]), ()):
                    if view.take(row):
                        yield view

    def _membership(self, types: Types) -> IntList:
        if types not in self._members:
            members = self._database.objects_of(types)
            objects = range(len(self._database.object_names))
            self._members[types] = IntList([number in members for number in objects])
        return self._members[types]


class _DatalogRule:
    """A schema's body as atoms that must be `present`, and static ones that must be absent."""

    def __init__(self, schema: Schema, views: _Views, database: Database) -> None:
        slots = {variable: slot for slot, variable in enumerate(schema.variables)}
        body = dict.fromkeys(schema.body)
        positive = [literal for literal in body if literal.positive]
        negative = [n for n in body if not n.positive and n.predicate not in database.fluents]
        mentioned = {term for literal in positive for term in literal.terms}
        # A variable that no atom binds ranges over its type: the objects equal to themselves.
        positive += [Literal(EQUALS, (v, v)) for v in slots if v not in mentioned]
        self.present = [views.atom(literal, schema.variables, slots) for literal in positive]
        self._absent = [views.atom(literal, schema.variables, slots) for literal in negative]

        heads = [Literal(schema.name, tuple(slots)), *(e for e in schema.effects if e.positive)]
        self.heads = [head.predicate for head in heads]
        templates = [
            AtomTemplate(database.tables[h.predicate], slot_terms(h.terms, slots)) for h in heads
        ]
        self._seen = array("i", [0] * len(self.present))
        self._meter = database.meter
        self._join = Join(len(slots), self._seen, templates, database.meter)
        self._chains: dict[int, Scan] = {}
        self._size_when_planned = 0
        self._meter.spend(300 * len(body))

    def fire(self) -> bool:
        """Joins the rows that are new. Returns False if some body atom still has no row."""
        self._meter.spend(100 + 10 * len(self.present))
        sizes = [atom.view.rows.count for atom in self.present]
        if not all(sizes):
            return False
        if not sizes:
            self._chain([], 0).run()
            return True
        if not self._size_when_planned:
            # The first time, all rows are new, and one join from the smallest view covers them.
            start = sizes.index(min(sizes))
            self._seen[:] = array("i", [*sizes[:start], 0, *sizes[start + 1 :]])
        if sum(sizes) > 2 * self._size_when_planned:
            self._chains.clear()
            self._size_when_planned = sum(sizes)
        for position, size in enumerate(sizes):
            if self._seen[position] < size:
                if position not in self._chains:
                    self._chains[position] = self._plan(position, sizes)
                self._chains[position].run_rows(self._seen[position], size)
                self._seen[position] = size
        return True

    def _plan(self, start: int, sizes: Sequence[int]) -> Scan:
        """Orders the join greedily: next comes the atom that should multiply the bindings least."""
        first = self.present[start]
        bound = first.mask
        # An atom with no variables has its one row by now, and needs no step.
        waiting = [p for p, atom in enumerate(self.present) if p != start and atom.slots]
        self._meter.spend(30 * len(waiting) ** 2)

        def fan_out(position: int) -> float:
            atom = self.present[position]
            columns = tuple([c for c, slot in enumerate(atom.slots) if bound >> slot & 1])
            if columns and sizes[position] >= self._meter.tuning.rows_for_statistics:
                return atom.view.fan_out(columns)
            return float(sizes[position] ** (1 - len(columns) / len(atom.slots)))

        order = []
        while waiting:
            tests = [p for p in waiting if not self.present[p].mask & ~bound]
            chosen = tests or [min(waiting, key=fan_out)]
            order += chosen
            bound |= self.present[chosen[0]].mask
            waiting = [p for p in waiting if p not in chosen]
        return Scan(first.view, first.slots, (), start, self._join, self._chain(order, first.mask))

    def _chain(self, order: Sequence[int], bound: int) -> JoinStep:
        """Returns the join steps for this order. Each negated atom is tested once it is bound."""
        bound_before = [bound]
        for position in order:
            bound_before.append(bound_before[-1] | self.present[position].mask)
        step: JoinStep = self._join
        absent = self._absent
        for depth in reversed(range(len(order))):
            bound = bound_before[depth]
            step = self._without([atom for atom in absent if atom.mask & ~bound], step)
            absent = [atom for atom in absent if not atom.mask & ~bound]
            view, slots, mask = self.present[order[depth]]
            if mask & ~bound:
                columns = tuple([c for c, slot in enumerate(slots) if bound >> slot & 1])
                step = Scan(view, slots, columns, order[depth], self._join, step)
            else:
                step = Probe(view, slots, order[depth], self._join, step)
        return self._without(absent, step)

    def _without(self, absent: Iterable[_BodyAtom], step: JoinStep) -> JoinStep:
        for atom in absent:
            step = Probe(atom.view, atom.slots, -1, self._join, step)
        return step
