"""Holds one indexed state that changes in place, and matches action schemas against it."""

from planner.solvers.lifted.constants import STORED, TEST, UNBOUND
from planner.solvers.lifted.values import Expressions
from planner.support.containers.arrays import IntList, Rows, ints, longs
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter

_SOLVED, _FAILED = -1, -2
_TRIED = 256  # slots for the hashes of recent candidates
_MULTIPLIER, _LOW_62 = 0x1E3779B97F4A7C15, 0x3FFFFFFFFFFFFFFF


def mixed(code: int, word: int) -> int:
    """Returns a hash of two numbers that are not negative."""
    wide = (code ^ code >> 29 ^ word) * _MULTIPLIER & _LOW_62
    return (wide ^ wide >> 31) * _MULTIPLIER + 1 & _LOW_62


class IndexedState:
    """A set of true atoms. An atom gets its number when it is first seen.

    Atom a is the tuple (predicate, object, ..., 0, ...) in `atoms`, and has the *literals* 2a for
    true and 2a + 1 for false. A true atom is in several doubly linked lists: one for its
    predicate, and for each argument, one for that predicate, column and object.

    The atom of a function has the number of a value as its last argument. With 0 there, it stands
    for the fluent itself: `value_of` has the present value of that, or 0 if there is none.
    """

    def __init__(self, arities: list[int], objects: int, meter: Meter) -> None:
        self.width = 1 + max(arities, default=0)
        self.atoms = TupleTable(self.width, meter)
        self.is_true = IntList()
        self.value_of, self.fluent_of = IntList(), IntList()  # the latter is -1 for other atoms
        self.version = 0  # it grows with each change
        self.following = IntList()  # for each link, or -1
        self._previous = IntList()
        self.objects = objects = max(1, objects)
        self.arity = IntList(arities)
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
            self.value_of.push(0)
            self.fluent_of.push(-1)
            for _ in range(self.width):
                self.following.push(-1)
                self._previous.push(-1)
        return atom

    def atom(self, words: list[int]) -> int:
        for column in range(self.width):
            self.atoms.key[column] = words[column] if column < len(words) else 0
        return self.intern()

    def with_value(self, fluent: int, value: int) -> int:
        """Returns the atom which says that a fluent has a value."""
        atoms = self.atoms
        for column in range(self.width):
            atoms.key[column] = atoms.items[fluent * self.width + column]
        atoms.key[self.arity.items[atoms.key[0]]] = value
        atom = self.intern()
        self.fluent_of.items[atom] = fluent
        return atom

    def holds(self, literal: int) -> bool:
        return self.is_true.items[literal >> 1] != literal & 1

    def list_of(self, predicate: int, column: int, value: int) -> int:
        """Returns the list of true atoms with `value` in a column. Column 0 gives all of them.

        Several values of a function may share a list.
        """
        first = self._first_list.items[predicate]
        if value >= self.objects:
            value %= self.objects
        return first + 1 + (column - 1) * self.objects + value if column else first

    def toggle(self, atom: int) -> None:
        first, following, previous = atom * self.width, self.following, self._previous
        predicate = self.atoms.items[first]
        self.is_true.items[atom] ^= 1
        self.version += 1
        if (fluent := self.fluent_of.items[atom]) >= 0:
            value = self.atoms.items[first + self.arity.items[predicate]]
            if self.is_true.items[atom] or self.value_of.items[fluent] == value:
                self.value_of.items[fluent] = value * self.is_true.items[atom]
        for column in range(self.arity.items[predicate] + 1):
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
    """The schemas, as rows of literals: a predicate and its terms.

    A term is a variable, or the complement of an object. The preconditions of schema s are the rows
    from `first_row[s]`, and its effects those from `first_effect[s]` up to `first_row[s + 1]`.
    `writers` has the effects that add predicate p in row 2p, and those that delete it in 2p + 1.

    The first schemas are the `actions`, and `conditional` has those of each one's conditional
    effects. `rules` has a row of schemas for each stratum. For each predicate, `kind` says how it
    is tested, and `details` has a row: the schemas of a test, or for a formula its operator, its
    left and right expressions, the function that is its left side or -1, that one's arity,
    and whether it is a counter. `goals` are schemas without variables that must hold at the end.
    """

    def __init__(self, expressions: Expressions) -> None:
        self.count = self.actions = 0
        self.expressions = expressions
        self.conditional, self.rules, self.details = Rows(), Rows(), Rows()
        self.kind, self.kind_of, self.given, self.goals = IntList(), IntList(), IntList(), IntList()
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
        self.kind_of.push(self.kind.items[self.rows.items[self.rows.start[self.rows.count - 1]]])

    def detail(self, row: int, position: int) -> int:
        predicate = self.rows.items[self.rows.start[row]]
        return self.details.items[self.details.start[predicate] + position]

    def end_schema(self, variables: int, given: int, effects: int) -> None:
        self.given.push(given)
        self.first_effect.push(self.rows.count - effects)
        self.first_row.push(self.rows.count)
        self.variables.push(variables)
        self.count += 1


class Matcher:
    """Finds the bindings under which the preconditions of a schema hold, one at a time.

    It backtracks, and always goes on with the atom that has the fewest candidates. A literal is
    tested as soon as it is bound, but a test comes last. An equation
    with one known side has the atoms with that value as its candidates. The state must not change
    between `begin` and the last `next`.

    If it `skips_twins`, it skips a candidate whose objects have the `signatures` of an earlier one.
    """

    def __init__(self, schemas: Schemas, state: IndexedState, meter: Meter) -> None:
        most_variables = max(schemas.variables.tolist(), default=0)
        self.schemas, self.state = schemas, state
        self.binding = ints(most_variables, UNBOUND)
        self.is_skipped = ints(schemas.rows.count, 0)
        self._inner: Matcher | None = None
        self._meter = meter
        self._bound_at = ints(most_variables, 0)  # the depth at which each variable was bound
        self._done_at = ints(schemas.rows.count, -1)  # and at which each row was seen to hold
        self._row_at, self._link_at = ints(most_variables + 2, 0), ints(most_variables + 2, 0)
        self._failed_at = ints(most_variables + 2, -1)  # the row that refuted the last candidate
        self.signatures, self.skips_twins, self.has_skipped = longs(0, 0), False, False
        self._visits, self._visit_at = 0, longs(most_variables + 2, 0)
        self._tried = longs(_TRIED, 0)
        self.schema = self._depth = self._chain = 0
        self._is_fresh = False

    def reset(self, schema: int) -> None:
        """Selects a schema, with no variable bound and no precondition skipped."""
        self.schema, self._depth = schema, 0
        for variable in range(len(self.binding)):
            self.binding[variable] = UNBOUND
        for row in range(
            self.schemas.first_row.items[schema], self.schemas.first_effect.items[schema]
        ):
            self.is_skipped[row] = 0

    def inner(self) -> "Matcher":
        """Returns the matcher for the schemas within the one that this is at work on."""
        if self._inner is None:
            self._inner = Matcher(self.schemas, self.state, self._meter)
        return self._inner

    def bind(self, variable: int, value: int) -> None:
        self.binding[variable], self._bound_at[variable] = value, 0

    def has_binding(self) -> bool:
        self.begin()
        return self.next()

    def begin(self) -> None:
        """Starts to match. Only what `bind` or `unify` has bound since `reset` stays bound."""
        schemas, schema = self.schemas, self.schema
        for variable in range(schemas.variables.items[schema]):
            if self._bound_at[variable] > 0:
                self.binding[variable] = UNBOUND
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
                    self._row_at[self._depth], self._failed_at[self._depth] = row, -1
                    self._visits += 1
                    self._visit_at[self._depth] = (
                        self._visits
                        if self.skips_twins and self.state.length[self._chain] > 1
                        else 0
                    )
                    self._link_at[self._depth] = self.state.head[self._chain]
            if self._depth == 0:
                return False
            goes_down = self._advance()
            self._depth -= 0 if goes_down else 1

    def _choose(self) -> int:
        """Tests the bound rows, and returns the unbound row with the fewest candidates."""
        schemas, state, best, fewest = self.schemas, self.state, _SOLVED, 0
        begin, end = schemas.first_row.items[self.schema], schemas.first_effect.items[self.schema]
        self._meter.spend(10 + 4 * (end - begin))
        for row in range(begin, end):
            kind = schemas.kind_of.items[row]
            if self._done_at[row] >= 0 or kind == TEST:
                continue
            if self.is_bound(row):
                if not self._holds(row):
                    self._failed_at[self._depth] = row
                    return _FAILED
                self._done_at[row] = self._depth
            elif not schemas.is_negative.items[row]:
                chain = self._shortest_list(row) if kind == STORED else self._list_by_value(row)
                if chain >= 0 and (best == _SOLVED or state.length[chain] < fewest):
                    best, fewest, self._chain = row, state.length[chain], chain
                    if fewest <= min(1, self._depth):
                        break
        return _FAILED if best == _SOLVED and not self._passes_tests(begin, end) else best

    def _holds(self, row: int) -> bool:
        """Tests a bound literal or comparison."""
        schemas = self.schemas
        if schemas.kind_of.items[row] == STORED:
            atom = self.atom_of(row, False)
            is_true = atom >= 0 and self.state.is_true.items[atom] != 0
        else:
            left, right = self.evaluate(row, 1), self.evaluate(row, 2)
            is_true = schemas.expressions.result(schemas.detail(row, 0), left, right) != 0
        return is_true != (schemas.is_negative.items[row] != 0)

    def evaluate(self, row: int, side: int) -> int:
        """Returns the value of side 1 or 2 of a formula, 0 if it has none, or UNBOUND."""
        rows, expressions = self.schemas.rows, self.schemas.expressions
        for column in range(rows.length(row) - 1):
            expressions.columns[column] = self._value(rows.items[rows.start[row] + 1 + column])
        return expressions.evaluate(self.schemas.detail(row, side))

    def _list_by_value(self, row: int) -> int:
        """Returns the list with the atoms that can satisfy an equation, or -1."""
        function = self.schemas.detail(row, 3)
        value = UNBOUND if function < 0 else self.evaluate(row, 2)
        if value == UNBOUND:
            return -1
        return self.state.list_of(function, self.schemas.detail(row, 4) + 1, value)

    def _passes_tests(self, begin: int, end: int) -> bool:
        """If a test fails, this drops the candidates that would only meet it again."""
        rows = self.schemas.rows
        for row in range(begin, end):
            if self._done_at[row] < 0:
                level = 0
                for k in range(rows.start[row] + 1, rows.start[row + 1]):
                    level = max(level, self._bound_at[rows.items[k]] if rows.items[k] >= 0 else 0)
                if self._has_a_way(row) == (self.schemas.is_negative.items[row] != 0):
                    for depth in range(level + 1, self._depth + 1):
                        self._link_at[depth] = -1
                    return False
                self._done_at[row] = level
        return True

    def _has_a_way(self, row: int) -> bool:
        rows, ways, inner = self.schemas.rows, self.schemas.details, self.inner()
        predicate = rows.items[rows.start[row]]
        for k in range(ways.start[predicate], ways.start[predicate + 1]):
            inner.reset(ways.items[k])
            for column in range(1, rows.length(row)):
                inner.bind(column - 1, self._value(rows.items[rows.start[row] + column]))
            if inner.has_binding():
                return True
        return False

    def _shortest_list(self, row: int) -> int:
        rows, state = self.schemas.rows, self.state
        predicate = rows.items[rows.start[row]]
        best = state.list_of(predicate, 0, 0)
        for column in range(1, rows.length(row)):
            value = self._value(rows.items[rows.start[row] + column])
            if (
                value != UNBOUND
                and state.length[state.list_of(predicate, column, value)] < state.length[best]
            ):
                best = state.list_of(predicate, column, value)
        return best

    def _advance(self) -> bool:
        """Binds the row at the current depth to its next atom, if it has one."""
        schemas, depth = self.schemas, self._depth
        for row in range(
            schemas.first_row.items[self.schema], schemas.first_effect.items[self.schema]
        ):
            if self._done_at[row] >= depth:
                self._done_at[row] = -1
        self._unbind()
        while self._link_at[depth] >= 0:
            link = self._link_at[depth]
            self._link_at[depth] = self.state.following.items[link]
            self._meter.spend(8)
            if self.unify(self._row_at[depth], link // self.state.width) and self._is_promising():
                if schemas.kind_of.items[self._row_at[depth]] == STORED:
                    self._done_at[self._row_at[depth]] = depth
                return True
            self._unbind()
        return False

    def _is_promising(self) -> bool:
        """Tests a candidate against the row that refuted the last, and against its twins."""
        row = self._failed_at[self._depth]
        if row >= 0 and not self._holds(row):
            return False
        return not (self._visit_at[self._depth] and self._is_twin())

    def _is_twin(self) -> bool:
        """Returns whether the newly bound objects are just like those of an earlier candidate."""
        code = self._visit_at[self._depth]
        for variable in range(self.schemas.variables.items[self.schema]):
            value, other = self.binding[variable], 0
            if value != UNBOUND and self._bound_at[variable] == self._depth:
                while other < len(self.binding) and (
                    self.binding[other] != value or other == variable
                ):
                    other += 1
                code = mixed(mixed(code, self.signatures[value]), other)
        is_twin = self._tried[code % _TRIED] == code
        self._tried[code % _TRIED] = code
        self.has_skipped |= is_twin
        return is_twin

    def _unbind(self) -> None:
        rows, row = self.schemas.rows, self._row_at[self._depth]
        for k in range(rows.start[row] + 1, rows.start[row + 1]):
            if rows.items[k] >= 0 and self._bound_at[rows.items[k]] >= self._depth:
                self.binding[rows.items[k]] = UNBOUND

    def unify(self, row: int, atom: int) -> bool:
        """Binds the variables of a row to an atom of its predicate. Returns whether they agree."""
        rows, first = self.schemas.rows, atom * self.state.width
        for column in range(1, self._stored_length(row)):
            term, value = (
                rows.items[rows.start[row] + column],
                self.state.atoms.items[first + column],
            )
            if self._value(term) == UNBOUND:
                self.binding[term], self._bound_at[term] = value, self._depth
            elif self._value(term) != value:
                return False
        return True

    def _stored_length(self, row: int) -> int:
        """Returns how many words a row shares with its atom, or a formula with its fluent."""
        if self.schemas.kind_of.items[row] == STORED:
            return self.schemas.rows.length(row)
        return 1 + self.schemas.detail(row, 4)

    def _value(self, term: int) -> int:
        return self.binding[term] if term >= 0 else ~term

    def is_bound(self, row: int) -> bool:
        rows = self.schemas.rows
        for k in range(rows.start[row] + 1, rows.start[row + 1]):
            if self._value(rows.items[k]) == UNBOUND:
                return False
        return True

    def atom_of(self, row: int, creates: bool) -> int:
        """Returns the atom of a bound row, or the fluent that a formula updates.

        An unknown one is added if `creates`, or else is -1.
        """
        rows, atoms, length = self.schemas.rows, self.state.atoms, self._stored_length(row)
        is_stored = self.schemas.kind_of.items[row] == STORED
        atoms.key[0] = rows.items[rows.start[row]] if is_stored else self.schemas.detail(row, 3)
        for column in range(1, atoms.width):
            atoms.key[column] = (
                self._value(rows.items[rows.start[row] + column]) if column < length else 0
            )
        return self.state.intern() if creates else atoms.find()

    def save(self, actions: Rows) -> int:
        """Adds the schema and the binding to `actions` as a row, and returns its number."""
        actions.push(self.schema)
        for variable in range(self.schemas.variables.items[self.schema]):
            actions.push(self.binding[variable])
        actions.end_row()
        return actions.count - 1

    def load(self, actions: Rows, action: int) -> None:
        """Restores the schema and the binding of an action that `save` has stored."""
        self.schema = actions.items[actions.start[action]]
        for variable in range(actions.length(action) - 1):
            self.binding[variable] = actions.items[actions.start[action] + 1 + variable]
