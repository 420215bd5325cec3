"""Finds a relaxed plan for one literal, backwards from it and with no grounding."""

from planner.solvers.lifted.effects import Effects
from planner.solvers.lifted.state import Matcher
from planner.support.containers.arrays import IntList, Rows, ints
from planner.support.containers.bitsets import bit_count
from planner.support.meter import Meter

_UNSOLVED = 2**30


class Backchainer:
    """Searches breadth-first through the false literals that could help to achieve a literal.

    The *candidates* for a literal are actions that achieve it. A precondition is *open* if it still
    has a free variable after the effect is unified with the literal. Candidates bind those
    variables so that as few open preconditions as possible are false. A *pattern* is one choice of
    the false ones, and only a few candidates are taken for each. So the search stays near the
    state. A greater `width` takes more, and `is_partial` tells whether any were left out.

    A literal is solved once all the false preconditions of a candidate are. Its cost is the sum of
    theirs plus one, as in h_add. Ties go to the candidate that undoes the least. A literal is
    *dead* if each action for it has a dead precondition, or a false one that nothing achieves. Dead
    literals are remembered from one call to the next.
    """

    def __init__(self, matcher: Matcher, effects: Effects, meter: Meter) -> None:
        self.actions = Rows()
        self.is_partial = self.has_spared = False
        self._matcher, self._state, self._schemas = matcher, matcher.state, matcher.schemas
        self._effects, self._meter = effects, meter
        self._most_open_preconditions = meter.tuning.most_open_preconditions
        self._harm_to_needed = meter.tuning.harm_to_needed
        self._harm_to_settled = meter.tuning.harm_to_settled
        self._state_candidates = meter.tuning.state_candidates
        self._static_candidates = meter.tuning.static_candidates
        self._tries_for_a_candidate = meter.tuning.tries_for_a_candidate
        self._misfits_for_a_candidate = meter.tuning.misfits_for_a_candidate
        self._round, self._era, self._version = 0, 1, -1
        self._may_be_alive = False
        self._width, self._spares = 0, True
        # For each literal:
        self.is_pursued, self.needs, self.is_settled = IntList(), IntList(), IntList()
        self._seen_in, self._dead_in = IntList(), IntList()
        self._cost, self._supporter, self._watcher = IntList(), IntList(), IntList()
        # For each candidate:
        self._head, self._unsolved = IntList(), IntList()
        self._sum, self._harm = IntList(), IntList()
        self._watching, self._next_watcher = IntList(), IntList()  # lists of candidates
        self._queue, self._solved = IntList(), IntList()
        self._false, self._open = IntList(), IntList()
        self._is_open = ints(matcher.schemas.rows.count, 0)
        self.make_room()

    def make_room(self) -> None:
        """Extends the arrays to all the literals that the state knows."""
        while self._seen_in.size < 2 * self._state.is_true.size:
            self._seen_in.push(0)
            self._dead_in.push(0)
            self._cost.push(0)
            self._supporter.push(0)
            self._watcher.push(0)
            self.is_pursued.push(0)
            self.needs.push(0)
            self.is_settled.push(0)

    def forget_dead_ends(self) -> None:
        self._era += 1

    def supporter(self, literal: int, width: int, spares: bool, work: int) -> int:
        """Returns the last action of a relaxed plan, as a row of `actions`, or -1.

        The plan needs no literal that `is_pursued`. With `spares`, it undoes no literal that
        `is_settled`, and `has_spared` tells whether an action was refused for that. If `work` is 0,
        only plans of one step are searched for.
        """
        self.make_room()
        is_known = (
            self._version == self._state.version and self._seen_in.items[literal] == self._round
        )
        if is_known and self._cost.items[literal] < _UNSOLVED:
            return self._supporter.items[literal]
        self._round += 1
        self._version, self._width, self._spares = self._state.version, width, spares
        self.is_partial = self.has_spared = False
        self.actions.clear()
        self._head.size = self._unsolved.size = self._sum.size = self._harm.size = 0
        self._watching.size = self._next_watcher.size = self._queue.size = 0
        self._see(literal)
        self._expand(literal)
        position, until = 1, self._meter.work + work
        while self._cost.items[literal] == _UNSOLVED and position < self._queue.size:
            if self._meter.work >= until:
                return -1
            if self._is_wanted(self._queue.items[position]):
                self._expand(self._queue.items[position])
            position += 1
        return self._supporter.items[literal]

    def missing(self, action: int) -> list[tuple[int, int, int]]:
        """Returns the cost, the row and the literal of each false precondition of an action."""
        self._matcher.load(self.actions, action)
        schemas, schema, missing = self._schemas, self.actions.items[self.actions.start[action]], []
        for row in range(schemas.first_row.items[schema], schemas.first_effect.items[schema]):
            if schemas.is_achievable.items[row]:
                literal = self._literal_of(row)
                if not self._state.holds(literal):
                    missing.append((self._cost.items[literal], row, literal))
        return missing

    def _see(self, literal: int) -> None:
        if self._seen_in.items[literal] != self._round:
            self._seen_in.items[literal] = self._round
            self._cost.items[literal] = _UNSOLVED
            self._supporter.items[literal] = self._watcher.items[literal] = -1
            self._queue.push(literal)

    def _is_wanted(self, literal: int) -> bool:
        watcher = self._watcher.items[literal]
        while watcher >= 0:
            if self._cost.items[self._head.items[self._watching.items[watcher]]] == _UNSOLVED:
                return True
            watcher = self._next_watcher.items[watcher]
        return False

    def _expand(self, literal: int) -> None:
        schemas, matcher = self._schemas, self._matcher
        way = 2 * self._state.atoms.items[(literal >> 1) * self._state.width] + (literal & 1)
        self._meter.expanded += 1
        self._may_be_alive = False
        for k in range(schemas.writers.start[way], schemas.writers.start[way + 1]):
            effect = schemas.writers.items[k]
            matcher.reset(schemas.schema_of.items[effect])
            if matcher.unify(effect, literal >> 1):
                self._add_candidates(literal, schemas.schema_of.items[effect])
        if not self._may_be_alive:
            self._dead_in.items[literal] = self._era
        self._propagate()

    def _add_candidates(self, literal: int, schema: int) -> None:
        """Tries ever larger sets of open preconditions as the false ones, until some fit."""
        schemas, matcher, open_rows = self._schemas, self._matcher, self._open
        open_rows.size = 0
        for row in range(schemas.first_row.items[schema], schemas.first_effect.items[schema]):
            is_bound = matcher.is_bound(row)
            self._is_open[row] = schemas.is_achievable.items[row] and not (
                schemas.is_negative.items[row] or is_bound
            )
            matcher.is_skipped[row] = schemas.is_achievable.items[row] and not self._is_open[row]
            if self._is_open[row] and open_rows.size < self._most_open_preconditions:
                open_rows.push(row)
            if is_bound and matcher.is_skipped[row] and self._is_ruled_out(row, literal):
                return
        before, sizes_left = self._head.size, self._width + 1
        for size in range(open_rows.size + 1):
            if sizes_left == 0:
                self.is_partial = True
                return
            for pattern in range(1 << open_rows.size):
                if bit_count(pattern) == size:
                    for i in range(open_rows.size):
                        matcher.is_skipped[open_rows.items[i]] = pattern >> i & 1
                    most = (
                        self._static_candidates
                        if 0 < size == open_rows.size
                        else self._state_candidates
                    )
                    self._match(literal, schema, most << 3 * self._width)
            sizes_left -= 1 if self._head.size > before else 0

    def _is_ruled_out(self, row: int, head: int) -> bool:
        """Returns whether a bound precondition is false, and either dead or part of a cycle."""
        literal = self._literal_of(row)
        if self._state.holds(literal):
            return False
        is_circular = literal == head or self.is_pursued.items[literal] != 0
        self._may_be_alive |= is_circular
        return is_circular or self._dead_in.items[literal] == self._era

    def _literal_of(self, row: int) -> int:
        literal = 2 * self._matcher.atom_of(row, True) + self._schemas.is_negative.items[row]
        self.make_room()
        return literal

    def _match(self, literal: int, schema: int, most: int) -> None:
        self._matcher.begin()
        until, tries = self._head.size + most, self._tries_for_a_candidate * most
        misfits = self._misfits_for_a_candidate * most
        while self._matcher.next():
            if self._head.size == until or tries == 0 or misfits == 0:
                self.is_partial = self._may_be_alive = True
                return
            if self._find_false_preconditions(schema):
                self._may_be_alive, tries = True, tries - 1
                harm = -1 if self._is_circular(literal) else self._harm_of(literal)
                if harm >= 0:
                    self._add_candidate(literal, harm)
            else:
                misfits -= 1

    def _find_false_preconditions(self, schema: int) -> bool:
        """Fills `_false`. Returns False if the binding is of another pattern, or dead."""
        schemas, matcher = self._schemas, self._matcher
        self._false.size = 0
        for row in range(schemas.first_row.items[schema], schemas.first_effect.items[schema]):
            if matcher.is_skipped[row]:
                literal = self._literal_of(row)
                if self._state.holds(literal):
                    if self._is_open[row]:
                        return False
                elif self._dead_in.items[literal] == self._era:
                    return False
                else:
                    self._false.push(literal)
        return True

    def _is_circular(self, head: int) -> bool:
        for k in range(self._false.size):
            if self._false.items[k] == head or self.is_pursued.items[self._false.items[k]]:
                return True
        return False

    def _harm_of(self, head: int) -> int:
        """Weighs what the bound action would undo. Returns -1 if it must not be taken."""
        changed, harm, achieves = self._effects.changed, 0, False
        is_defined = self._effects.find()
        self.make_room()
        for k in range(changed.size):
            was_true = self._state.is_true.items[changed.items[k]]
            lost = 2 * changed.items[k] + 1 - was_true
            achieves |= lost ^ 1 == head
            if self.is_settled.items[lost] and self._spares:
                self.has_spared = True
                return -1
            harm += was_true + self._harm_to_needed * self.needs.items[lost]
            harm += self._harm_to_settled * self.is_settled.items[lost]
        return harm if achieves and is_defined else -1

    def _add_candidate(self, head: int, harm: int) -> None:
        action = self._matcher.save(self.actions)
        self._meter.generated += 1
        self._meter.spend(60)
        self._head.push(head)
        self._harm.push(harm)
        self._unsolved.push(0)
        self._sum.push(1)
        for k in range(self._false.size):
            literal = self._false.items[k]
            self._see(literal)
            if self._cost.items[literal] < _UNSOLVED:
                self._add_cost(action, literal)
            else:
                self._unsolved.items[action] += 1
                self._watching.push(action)
                self._next_watcher.push(self._watcher.items[literal])
                self._watcher.items[literal] = self._watching.size - 1
        if not self._unsolved.items[action]:
            self._offer(action)

    def _add_cost(self, action: int, literal: int) -> None:
        self._sum.items[action] = min(
            self._sum.items[action] + self._cost.items[literal], _UNSOLVED - 1
        )

    def _offer(self, action: int) -> None:
        head, cost = self._head.items[action], self._sum.items[action]
        known, best = self._cost.items[head], self._supporter.items[head]
        if known == _UNSOLVED:
            self._solved.push(head)
        if cost < known or (cost == known and self._harm.items[action] < self._harm.items[best]):
            self._cost.items[head], self._supporter.items[head] = cost, action

    def _propagate(self) -> None:
        position = 0
        while position < self._solved.size:
            literal = self._solved.items[position]
            position += 1
            watcher = self._watcher.items[literal]
            while watcher >= 0:
                action = self._watching.items[watcher]
                self._add_cost(action, literal)
                self._unsolved.items[action] -= 1
                if not self._unsolved.items[action]:
                    self._offer(action)
                watcher = self._next_watcher.items[watcher]
        self._solved.size = 0
