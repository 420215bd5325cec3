"""Works out what a bound action changes, and which derived atoms then hold."""

from planner.solvers.lifted.constants import LAST_ADDITIVE, STORED
from planner.solvers.lifted.state import Matcher
from planner.support.containers.arrays import IntList
from planner.support.meter import Meter


class Effects:
    """`has_overflowed` tells whether an action was refused since a value grew too long."""

    def __init__(self, matcher: Matcher, meter: Meter) -> None:
        self.changed = IntList()
        self.has_overflowed = False
        self._matcher, self._state, self._schemas = matcher, matcher.state, matcher.schemas
        self._meter = meter
        self._adds, self._deletes, self._derived = IntList(), IntList(), IntList()
        # For each fluent that the action updates:
        self._fluents, self._values, self._is_additive = IntList(), IntList(), IntList()
        self._position = IntList()  # for each atom, its place in one of those lists, or -1

    def find(self) -> bool:
        """Fills `changed` with the atoms whose truth the matcher's action would change.

        Returns False if an update is undefined, so that the action cannot be taken.
        """
        self._adds.size = self._deletes.size = self.changed.size = 0
        self._fluents.size = self._values.size = self._is_additive.size = 0
        is_defined = self._collect(self._matcher) and self._collect_conditional()
        for k in range(self._fluents.size):
            self._position.items[self._fluents.items[k]] = -1
            is_defined = is_defined and self._change_value(k)
        self._change_atoms()
        return is_defined

    def _collect_conditional(self) -> bool:
        matcher, conditional = self._matcher, self._schemas.conditional
        for k in range(conditional.start[matcher.schema], conditional.start[matcher.schema + 1]):
            inner = matcher.inner()
            inner.reset(conditional.items[k])
            for variable in range(self._schemas.given.items[inner.schema]):
                inner.bind(variable, matcher.binding[variable])
            inner.begin()
            while inner.next():
                if not self._collect(inner):
                    return False
        return True

    def _collect(self, matcher: Matcher) -> bool:
        """Notes the effects of a bound schema."""
        schemas = self._schemas
        begin = schemas.first_effect.items[matcher.schema]
        end = schemas.first_row.items[matcher.schema + 1]
        self._meter.spend(20 * (end - begin))
        for row in range(begin, end):
            atom = matcher.atom_of(row, not schemas.is_negative.items[row])
            while self._position.size <= atom:
                self._position.push(-1)
            if schemas.kind_of.items[row] != STORED:
                if not self._update(atom, row, matcher.evaluate(row, 2)):
                    return False
            elif not schemas.is_negative.items[row]:
                self._adds.push(atom)
            elif atom >= 0:
                self._deletes.push(atom)
        return True

    def _update(self, fluent: int, row: int, amount: int) -> bool:
        """Notes an update. Only increases and decreases of one fluent go together."""
        schemas, position = self._schemas, self._position.items[fluent]
        operation = schemas.detail(row, 0)
        if schemas.detail(row, 5):  # a counter, whose value is of no interest
            return amount != 0 and self._state.value_of.items[fluent] != 0
        if position < 0:
            position = self._position.items[fluent] = self._fluents.size
            self._fluents.push(fluent)
            self._values.push(self._state.value_of.items[fluent])
            self._is_additive.push(operation <= LAST_ADDITIVE)
        elif operation > LAST_ADDITIVE or not self._is_additive.items[position]:
            return False
        value = schemas.expressions.result(operation, self._values.items[position], amount)
        self._values.items[position] = value
        return value != 0

    def _change_value(self, position: int) -> bool:
        state, fluent, new = (
            self._state,
            self._fluents.items[position],
            self._values.items[position],
        )
        if self._schemas.expressions.is_too_long.items[new]:
            self.has_overflowed = True
            return False
        old = state.value_of.items[fluent]
        if old != new:
            if old:
                self.changed.push(state.with_value(fluent, old))
            self.changed.push(state.with_value(fluent, new))
        return True

    def _change_atoms(self) -> None:
        """Adds each atom that changes once. An add beats a delete."""
        for k in range(self._adds.size):
            self._change_once(self._adds.items[k], 0)
        for k in range(self._deletes.size):
            self._change_once(self._deletes.items[k], 1)
        for k in range(self._adds.size):
            self._position.items[self._adds.items[k]] = -1
        for k in range(self._deletes.size):
            self._position.items[self._deletes.items[k]] = -1

    def _change_once(self, atom: int, truth_before: int) -> None:
        if self._position.items[atom] < 0 and self._state.is_true.items[atom] == truth_before:
            self.changed.push(atom)
        self._position.items[atom] = 0

    def derive(self) -> None:
        """Works out the derived atoms afresh, a stratum at a time. Call it after each change."""
        rules, derived, state = self._schemas.rules, self._derived, self._state
        while derived.size:
            state.toggle(derived.pop())
        for stratum in range(rules.count):
            known = -1
            while known < derived.size:
                known = derived.size
                for k in range(rules.start[stratum], rules.start[stratum + 1]):
                    self._fire(rules.items[k])

    def _fire(self, rule: int) -> None:
        matcher, heads = self._matcher.inner(), self._adds
        heads.size = 0
        matcher.reset(rule)
        matcher.begin()
        while matcher.next():
            heads.push(matcher.atom_of(self._schemas.first_effect.items[rule], True))
        for k in range(heads.size):
            if not self._state.is_true.items[heads.items[k]]:
                self._state.toggle(heads.items[k])
                self._derived.push(heads.items[k])
        self._meter.spend(50 * heads.size)

    def unmet_tests(self) -> int:
        """Counts the goals that are no literals of the state, and that do not hold."""
        matcher, goals, unmet = self._matcher.inner(), self._schemas.goals, 0
        for k in range(goals.size):
            matcher.reset(goals.items[k])
            unmet += not matcher.has_binding()
        return unmet
