"""Holds one indexed state that changes in place, and matches action schemas against it."""

from planner.support.containers.arrays import IntList, Rows, ints
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter

_UNBOUND = -1
_SOLVED, _FAILED = -1, -2


class IndexedState:
    """A set of true atoms. An atom gets its number when it is first seen.

    Atom a is the tuple (predicate, object, ..., 0, ...) in `atoms`, and has the *literals* 2a for
    true and 2a + 1 for false. A true atom is in several doubly linked lists: one for its
    predicate, and for each argument, one for that predicate, column and object.
    """

    def __init__(self, arities: list[int], objects: int, meter: Meter) -> None:
        self.width = 1 + max(arities, default=0)
        self.atoms = TupleTable(self.width, meter)
        self.is_true = IntList()
        self.version = 0  # it grows with each change
        self.following = IntList()  # for each link, or -1
        self._previous = IntList()
        self._objects = objects
        self._arity = IntList(arities)
        self._first_list = IntList([0])
        for arity in arities:
            self._first_list.push(
                self._first_list.items[self._first_list.size - 1] + 1 + arity * objects
            )
        lists = self._first_list.items[len(arities)]
        meter.budget.reserve(8 * lists)
        self.head, self.length = ints(lists, -1), ints(lists, 0)

    def intern(self) -> int:
        """Returns the number of the atom in the key of `atoms`."""
        atom = self.atoms.intern()
        if atom == self.is_true.size:
            self.is_true.push(0)
            for _ in range(self.width):
                self.following.push(-1)
                self._previous.push(-1)
        return atom

    def atom(self, words: list[int]) -> int:
        for column in range(self.width):
            self.atoms.key[column] = words[column] if column < len(words) else 0
        return self.intern()

    def holds(self, literal: int) -> bool:
        return self.is_true.items[literal >> 1] != literal & 1

    def list_of(self, predicate: int, column: int, value: int) -> int:
        """Returns the list of true atoms with `value` in a column. Column 0 gives all of them."""
        first = self._first_list.items[predicate]
        return first + 1 + (column - 1) * self._objects + value if column else first

    def toggle(self, atom: int) -> None:
        first, following, previous = atom * self.width, self.following, self._previous
        predicate = self.atoms.items[first]
        self.is_true.items[atom] ^= 1
        self.version += 1
        for column in range(self._arity.items[predicate] + 1):
            link, chain = (
                first + column,
                self.list_of(predicate, column, self.atoms.items[first + column]),
            )
            if self.is_true.items[atom]:
                before, after = -1, self.head[chain]
                previous.items[link], following.items[link] = before, after
                self._join(chain, before, link)
                self._join(chain, link, after)
                self.length[chain] += 1
            else:
                self._join(chain, previous.items[link], following.items[link])
                self.length[chain] -= 1

    def _join(self, chain: int, before: int, after: int) -> None:
        if before < 0:
            self.head[chain] = after
        else:
            self.following.items[before] = after
        if after >= 0:
            self._previous.items[after] = before


class Schemas:
    """The action schemas, as rows of literals: a predicate and its terms.

    A term is a variable, or the complement of an object. The preconditions of schema s are the rows
    from `first_row[s]`, and its effects those from `first_effect[s]` up to `first_row[s + 1]`.
    `writers` has the effects that add predicate p in row 2p, and those that delete it in 2p + 1.
    """

    def __init__(self) -> None:
        self.count = 0
        self.rows, self.writers = Rows(), Rows()
        self.is_negative, self.is_achievable, self.schema_of = IntList(), IntList(), IntList()
        self.first_row, self.first_effect, self.variables = IntList([0]), IntList(), IntList()

    def add_row(self, words: list[int], is_negative: bool, is_achievable: bool) -> None:
        for word in words:
            self.rows.push(word)
        self.rows.end_row()
        self.is_negative.push(is_negative)
        self.is_achievable.push(is_achievable)
        self.schema_of.push(self.count)

    def end_schema(self, variables: int, effects: int) -> None:
        self.first_effect.push(self.rows.count - effects)
        self.first_row.push(self.rows.count)
        self.variables.push(variables)
        self.count += 1


class Matcher:
    """Finds the bindings under which the preconditions of a schema hold, one at a time.

    It backtracks, and always goes on with the atom that has the fewest candidates. A literal is
    tested as soon as it is bound. The state must not change between `begin` and the last `next`.
    """

    def __init__(self, schemas: Schemas, state: IndexedState, meter: Meter) -> None:
        most_variables = max(schemas.variables.tolist(), default=0)
        self.schemas, self.state = schemas, state
        self.binding = ints(most_variables, _UNBOUND)
        self.is_skipped = ints(schemas.rows.count, 0)
        self.changed = IntList()
        self._meter = meter
        self._bound_at = ints(most_variables, 0)  # the depth at which each variable was bound
        self._done_at = ints(schemas.rows.count, -1)  # and at which each row was seen to hold
        self._row_at, self._link_at = ints(most_variables + 2, 0), ints(most_variables + 2, 0)
        self._schema = self._depth = self._chain = 0
        self._is_fresh = False

    def reset(self, schema: int) -> None:
        """Selects a schema, with no variable bound and no precondition skipped."""
        self._schema, self._depth = schema, 0
        for variable in range(self.schemas.variables.items[schema]):
            self.binding[variable] = _UNBOUND
        for row in range(
            self.schemas.first_row.items[schema], self.schemas.first_effect.items[schema]
        ):
            self.is_skipped[row] = 0

    def begin(self) -> None:
        """Starts to match. Only what `unify` has bound since `reset` stays bound."""
        schemas, schema = self.schemas, self._schema
        for variable in range(schemas.variables.items[schema]):
            if self._bound_at[variable] > 0:
                self.binding[variable] = _UNBOUND
        for row in range(schemas.first_row.items[schema], schemas.first_effect.items[schema]):
            self._done_at[row] = 0 if self.is_skipped[row] else -1
        self._depth, self._is_fresh = 0, True

    def next(self) -> bool:
        """Puts the next binding into `binding`. Returns False if there is none."""
        goes_down, self._is_fresh = self._is_fresh, False
        while True:
            if goes_down:
                row = self._choose()
                if row == _SOLVED:
                    return True
                if row != _FAILED:
                    self._depth += 1
                    self._row_at[self._depth] = row
                    self._link_at[self._depth] = self.state.head[self._chain]
            if self._depth == 0:
                return False
            goes_down = self._advance()
            self._depth -= 0 if goes_down else 1

    def _choose(self) -> int:
        """Tests the bound rows, and returns the unbound row with the fewest candidates."""
        schemas, state, best, fewest = self.schemas, self.state, _SOLVED, 0
        begin, end = schemas.first_row.items[self._schema], schemas.first_effect.items[self._schema]
        self._meter.spend(10 + 4 * (end - begin))
        for row in range(begin, end):
            if self._done_at[row] >= 0:
                continue
            if self.is_bound(row):
                atom = self.atom_of(row, False)
                if (atom >= 0 and state.is_true.items[atom] != 0) == (
                    schemas.is_negative.items[row] != 0
                ):
                    return _FAILED
                self._done_at[row] = self._depth
            elif not schemas.is_negative.items[row]:
                chain = self._shortest_list(row)
                if best == _SOLVED or state.length[chain] < fewest:
                    best, fewest, self._chain = row, state.length[chain], chain
        return best

    def _shortest_list(self, row: int) -> int:
        rows, state = self.schemas.rows, self.state
        predicate = rows.items[rows.start[row]]
        best = state.list_of(predicate, 0, 0)
        for column in range(1, rows.length(row)):
            value = self._value(rows.items[rows.start[row] + column])
            if (
                value != _UNBOUND
                and state.length[state.list_of(predicate, column, value)] < state.length[best]
            ):
                best = state.list_of(predicate, column, value)
        return best

    def _advance(self) -> bool:
        """Binds the row at the current depth to its next atom, if it has one."""
        schemas, depth = self.schemas, self._depth
        for row in range(
            schemas.first_row.items[self._schema], schemas.first_effect.items[self._schema]
        ):
            if self._done_at[row] >= depth:
                self._done_at[row] = -1
        self._unbind()
        while self._link_at[depth] >= 0:
            link = self._link_at[depth]
            self._link_at[depth] = self.state.following.items[link]
            self._meter.spend(8)
            if self.unify(self._row_at[depth], link // self.state.width):
                self._done_at[self._row_at[depth]] = depth
                return True
            self._unbind()
        return False

    def _unbind(self) -> None:
        rows, row = self.schemas.rows, self._row_at[self._depth]
        for k in range(rows.start[row] + 1, rows.start[row + 1]):
            if rows.items[k] >= 0 and self._bound_at[rows.items[k]] >= self._depth:
                self.binding[rows.items[k]] = _UNBOUND

    def unify(self, row: int, atom: int) -> bool:
        """Binds the variables of a row to an atom of its predicate. Returns whether they agree."""
        rows, first = self.schemas.rows, atom * self.state.width
        for column in range(1, rows.length(row)):
            term, value = (
                rows.items[rows.start[row] + column],
                self.state.atoms.items[first + column],
            )
            if self._value(term) == _UNBOUND:
                self.binding[term], self._bound_at[term] = value, self._depth
            elif self._value(term) != value:
                return False
        return True

    def _value(self, term: int) -> int:
        return self.binding[term] if term >= 0 else ~term

    def is_bound(self, row: int) -> bool:
        rows = self.schemas.rows
        for k in range(rows.start[row] + 1, rows.start[row + 1]):
            if self._value(rows.items[k]) == _UNBOUND:
                return False
        return True

    def atom_of(self, row: int, creates: bool) -> int:
        """Returns the atom of a bound row. An unknown one is added if `creates`, or else is -1."""
        rows, atoms, length = self.schemas.rows, self.state.atoms, self.schemas.rows.length(row)
        atoms.key[0] = rows.items[rows.start[row]]
        for column in range(1, atoms.width):
            atoms.key[column] = (
                self._value(rows.items[rows.start[row] + column]) if column < length else 0
            )
        return self.state.intern() if creates else atoms.find()

    def find_changes(self) -> None:
        """Fills `changed` with the atoms whose truth the bound action would change."""
        schemas, changed = self.schemas, self.changed
        begin, end = (
            schemas.first_effect.items[self._schema],
            schemas.first_row.items[self._schema + 1],
        )
        changed.size = 0
        for row in range(begin, end):
            is_delete = schemas.is_negative.items[row]
            atom = self.atom_of(row, not is_delete)
            if (
                atom >= 0
                and self.state.is_true.items[atom] == is_delete
                and not changed.includes(atom)
            ):
                changed.push(atom)
        for row in range(begin, end):  # an add beats a delete
            if not schemas.is_negative.items[row]:
                atom = self.atom_of(row, False)
                if self.state.is_true.items[atom]:
                    _remove(changed, atom)
        self._meter.spend(20 * (end - begin))

    def save(self, actions: Rows) -> int:
        """Adds the schema and the binding to `actions` as a row, and returns its number."""
        actions.push(self._schema)
        for variable in range(self.schemas.variables.items[self._schema]):
            actions.push(self.binding[variable])
        actions.end_row()
        return actions.count - 1

    def load(self, actions: Rows, action: int) -> None:
        """Restores the schema and the binding of an action that `save` has stored."""
        self._schema = actions.items[actions.start[action]]
        for variable in range(actions.length(action) - 1):
            self.binding[variable] = actions.items[actions.start[action] + 1 + variable]


def _remove(atoms: IntList, atom: int) -> None:
    for k in range(atoms.size):
        if atoms.items[k] == atom:
            atoms.items[k] = atoms.items[atoms.size - 1]
            atoms.size -= 1
            return
