"""Indexed nested-loop joins over tables of object tuples.

A join is a chain of steps that share one `binding` array, with a slot for each variable. Each step
tests or extends the binding, and runs the next step for every way in which it succeeds.
"""

from collections.abc import Iterable, Sequence

from planner.support.budget import LimitReached
from planner.support.containers.arrays import IntList, Ints, ints_of
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter


class AtomTemplate:
    """An atom to fill in from a binding. A term is a slot, or `~object` for a constant."""

    def __init__(self, table: TupleTable, terms: Iterable[int]) -> None:
        self.table = table
        self._terms = ints_of(terms)

    def fill(self, binding: IntList) -> TupleTable:
        """Writes the atom into the key of its table, and returns the table."""
        for column in range(len(self._terms)):
            term = self._terms[column]
            self.table.key[column] = binding.items[term] if term >= 0 else ~term
        return self.table


class View:
    """The rows of a table that fit a body atom, cut down to one column for each of its variables.

    `terms` has, for each column of the table, `~object` or the column of the view that it fills.
    `allowed[c][object]` says whether an object has the type of column c. With constants, repeated
    variables and types dealt with here, joins need not know of them, and sizes are exact.
    """

    def __init__(
        self, source: TupleTable, terms: Iterable[int], allowed: list[IntList], meter: Meter
    ) -> None:
        self.rows = TupleTable(len(allowed), meter)
        self._source = source
        self._terms = ints_of(terms)
        self._allowed = allowed
        self._meter = meter
        self._scanned = 0
        self._indexes: dict[tuple[int, ...], Index] = {}

    def refresh(self) -> bool:
        """Takes in the table's new rows. Returns whether the view grew."""
        before = self.rows.count
        for row in range(self._scanned, self._source.count):
            self._meter.spend(5)
            if self._selects(row):
                self.rows.intern()
        self._scanned = self._source.count
        return self.rows.count > before

    def take(self, row: int) -> bool:
        """Takes in one row, for a caller that knows which can fit. Returns whether it fits."""
        self._meter.spend(20)
        if not self._selects(row):
            return False
        self.rows.intern()
        return True

    def _selects(self, row: int) -> bool:
        filled = 0
        for column in range(self._source.width):
            term, value = self._terms[column], self._source.items[row * self._source.width + column]
            if term == filled:
                members = self._allowed[term]
                if not members.items[value]:
                    return False
                self.rows.key[term] = value
                filled += 1
            elif value != (self.rows.key[term] if term >= 0 else ~term):
                return False
        return True

    def index(self, columns: tuple[int, ...]) -> "Index":
        if columns not in self._indexes:
            self._indexes[columns] = Index(self.rows, columns, self._meter, 10)
        return self._indexes[columns]

    def fan_out(self, columns: tuple[int, ...]) -> float:
        """Returns how many rows share their values in these columns, on average."""
        return self.rows.count / self.index(columns).distinct()


class Index:
    """The rows of a table chained by their values in some columns, oldest first.

    The table may grow. Each row that the index takes in is counted as `work`.
    """

    def __init__(self, rows: TupleTable, columns: Sequence[int], meter: Meter, work: int) -> None:
        self.rows = rows
        self.keys = TupleTable(len(columns), meter)
        self.first = IntList()  # for each key
        self.following = IntList()  # for each row, or -1
        self._last = IntList()
        self._meter, self._work = meter, work
        self._columns = ints_of(columns)

    def distinct(self) -> int:
        self.catch_up()
        return self.keys.count

    def catch_up(self) -> None:
        for row in range(self.following.size, self.rows.count):
            for i in range(len(self._columns)):
                self.keys.key[i] = self.rows.items[row * self.rows.width + self._columns[i]]
            self._meter.spend(self._work)
            key = self.keys.intern()
            if key == self.first.size:
                self.first.push(row)
                self._last.push(row)
            else:
                self.following.items[self._last.items[key]] = row
                self._last.items[key] = row
            self.following.push(-1)


class JoinStep:
    def run(self) -> None:
        raise NotImplementedError


class Scan(JoinStep):
    """A step that binds variables to each row of a view that agrees with those bound already.

    `slots` has the variable of each column, and `bound` the columns to look up. Only the first
    `limits[position]` rows take part.
    """

    def __init__(
        self,
        view: View,
        slots: Sequence[int],
        bound: tuple[int, ...],
        position: int,
        join: "Join",
        then: JoinStep,
    ) -> None:
        self._index = view.index(bound)
        self._key = AtomTemplate(self._index.keys, [slots[column] for column in bound])
        self._slots = ints_of(slots)
        self._position = position
        self._join = join
        self._then = then

    def run(self) -> None:
        index = self._index
        if index.following.size < index.rows.count:
            index.catch_up()
        key = self._key.fill(self._join.binding).find()
        row = index.first.items[key] if key >= 0 else -1
        while 0 <= row < self._join.limits[self._position]:
            self._take(row)
            row = index.following.items[row]

    def run_rows(self, begin: int, end: int) -> None:
        """Starts a join from a range of the view's rows."""
        for row in range(begin, end):
            self._take(row)

    def _take(self, row: int) -> None:
        rows = self._index.rows
        for column in range(rows.width):
            self._join.binding.items[self._slots[column]] = rows.items[row * rows.width + column]
        self._join.meter.spend(20)
        self._then.run()


class Probe(JoinStep):
    """A step that goes on only if a fully bound atom is present, or only if it is absent.

    The atom must be among the first `limits[position]` rows of the view. With a position of -1, it
    must not be in the view at all.
    """

    def __init__(
        self, view: View, slots: Sequence[int], position: int, join: "Join", then: JoinStep
    ) -> None:
        self._atom = AtomTemplate(view.rows, slots)
        self._position = position
        self._join = join
        self._then = then

    def run(self) -> None:
        row = self._atom.fill(self._join.binding).find()
        if self._position < 0:
            if row < 0:
                self._then.run()
        elif 0 <= row < self._join.limits[self._position]:
            self._then.run()


class Join(JoinStep):
    """What the steps of one rule share. It is also the last step, which records the heads."""

    def __init__(
        self, variables: int, limits: Ints, heads: list[AtomTemplate], meter: Meter
    ) -> None:
        self.binding = IntList([0] * variables)
        self.limits = limits
        self.meter = meter
        self._heads = heads
        self._most_rows = meter.tuning.most_instances

    def run(self) -> None:
        for head in self._heads:
            if head.fill(self.binding).intern() == self._most_rows:
                limit = f"{self._most_rows:,}"
                message = f"Grounding reached its limit of {limit} instances of one part."
                raise LimitReached("out-of-memory", message)
