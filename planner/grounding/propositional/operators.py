"""The propositional task that lies between the lifted model and the finite-domain one."""

from planner.grounding.datalog.conditions import Literal
from planner.grounding.datalog.database import Database
from planner.grounding.datalog.joins import AtomTemplate
from planner.model.formulas import parenthesised
from planner.support.containers.arrays import IntList, LongList, Rows, ints_of
from planner.support.containers.tables import TupleTable


class Atoms:
    """Numbers the reachable atoms of the fluent predicates, one predicate after another.

    Atom p has two *literals*: 2p says that it is true, and 2p + 1 that it is false.
    """

    def __init__(self, database: Database, strata: dict[str, int]) -> None:
        self._meter = database.meter
        self._object_names = database.object_names
        self.count = 0
        self.first: dict[str, int] = {}
        self.predicates = list(database.fluents)
        self.predicate = IntList()
        self.objects = Rows()
        self.initial = IntList()  # 1 if true at the start
        self.stratum = IntList()  # -1 unless derived
        for number, name in enumerate(self.predicates):
            self.first[name] = self.count
            table, initial = database.tables[name], database.initial_rows[name]
            self._add_table(table, number, initial, strata.get(name, -1))

    def _add_table(self, table: TupleTable, predicate: int, initial: int, stratum: int) -> None:
        for row in range(table.count):
            self._meter.spend(10)
            for k in range(row * table.width, (row + 1) * table.width):
                self.objects.push(table.items[k])
            self._add(predicate, row < initial, stratum)

    def _add(self, predicate: int, initial: bool, stratum: int) -> None:
        self.objects.end_row()
        self.predicate.push(predicate)
        self.initial.push(initial)
        self.stratum.push(stratum)
        self.count += 1

    def add_helper(self) -> int:
        """Adds a derived atom that has no predicate, and returns it.

        Helpers are never negated, so any stratum will do.
        """
        self._add(-1, False, 0)
        return self.count - 1

    def name(self, literal: int) -> str:
        """Returns the literal as PDDL, or "" if its atom is a helper."""
        if self.predicate.items[literal >> 1] < 0:
            return ""
        predicate, objects, positive = self.lifted(literal)
        atom = parenthesised(predicate, *[self._object_names[int(each)] for each in objects])
        return atom if positive else parenthesised("not", atom)

    def lifted(self, literal: int) -> Literal:
        predicate = self.predicates[self.predicate.items[literal >> 1]]
        return Literal(predicate, tuple(self.objects.row(literal >> 1)), not literal & 1)


class LiteralTemplates:
    """Literals to fill in from a binding. Each is (template, positive, its table's first atom)."""

    def __init__(self, literals: list[tuple[AtomTemplate, bool, int]]) -> None:
        self._templates = [template for template, _, _ in literals]
        self._first = ints_of([2 * first + (not positive) for _, positive, first in literals])

    def push(self, binding: IntList, rows: Rows) -> None:
        """Pushes the literals under a binding, except those whose atom cannot be reached.

        Such a literal is a negated one, and so always holds. Were it positive, the join would have
        failed.
        """
        for i in range(len(self._first)):
            template = self._templates[i]
            row = template.fill(binding).find()
            if row >= 0:
                rows.push(self._first[i] + 2 * row)


class Operators:
    """Ground actions, conditional effects and axioms, in one table of conditions and effects.

    `owner` is the operator itself for an action, its action for a conditional effect, and -1 for
    an axiom. Rows are sorted sets of literals. `schema` and `row` say which binding of which schema
    an operator came from. A disjunction may give one binding several operators.
    """

    def __init__(self) -> None:
        self.count = 0
        self.condition = Rows()
        self.effect = Rows()
        self.owner = IntList()
        self.cost = LongList()
        self.schema = IntList()
        self.row = IntList()

    def finish(self, owner: int, cost: int, schema: int, row: int) -> None:
        """Adds the operator whose literals have been pushed onto `condition` and `effect`."""
        self.condition.end_set()
        self.effect.end_set()
        self.owner.push(owner)
        self.cost.push(cost)
        self.schema.push(schema)
        self.row.push(row)
        self.count += 1

    def add_axiom(self, body: tuple[int, ...], head: int) -> None:
        for literal in body:
            self.condition.push(literal)
        self.effect.push(2 * head)
        self.finish(-1, 0, -1, -1)

    def requires(self, operator: int, literal: int) -> bool:
        """Returns whether a literal holds whenever an action or an effect takes place."""
        owner = self.owner.items[operator]
        if self.condition.contains(owner, literal):
            return True
        return owner != operator and self.condition.contains(operator, literal)

    def deletes(self, operator: int, atom: int) -> bool:
        """Returns whether the operator deletes the atom without adding it back."""
        effect = self.effect
        return effect.contains(operator, 2 * atom + 1) and not effect.contains(operator, 2 * atom)
