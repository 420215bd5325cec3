"""Measures how new the states of a lifted search are, by their atoms and by their objects."""

from planner.solvers.lifted.state import IndexedState, Schemas, mixed
from planner.support.containers.arrays import IntList, Rows, longs
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter

_IN_STATE, _IN_GOAL, _OF_SUBJECT, _OF_ATOM = 0, 1, 3, 4  # salts for the hashes


class Signatures:
    """Has for each object a hash of all that is said of it, but not of its name.

    So two objects have the same signature in `whole` if swapping them changes neither the state,
    the goal nor a schema. That in `as_subject` covers only the true atoms that the object begins.
    """

    def __init__(self, state: IndexedState, schemas: Schemas, goal: list[int]) -> None:
        self._state = state
        self.whole, self.as_subject = longs(self._state.objects, 0), longs(self._state.objects, 0)
        for atom in range(self._state.is_true.size):
            if self._state.is_true.items[atom]:
                self.toggle(atom)
        for literal in goal:
            self._add(literal >> 1, _IN_GOAL + (literal & 1))
        self._set_apart(schemas.rows)
        self._set_apart(schemas.expressions.nodes)

    def _set_apart(self, rows: Rows) -> None:
        """Gives each object that these rows name a signature of its own."""
        for row in range(rows.count):
            for k in range(rows.start[row] + 1, rows.start[row + 1]):
                if rows.items[k] < 0:
                    self.whole[~rows.items[k]] = mixed(self.whole[~rows.items[k]], k)

    def subject_of(self, atom: int) -> int:
        """Returns the first object of an atom, or -1 if it has none."""
        return (
            self._state.atoms.items[atom * self._state.width + 1] if self._objects_in(atom) else -1
        )

    def _objects_in(self, atom: int) -> int:
        state = self._state
        arity = state.arity.items[state.atoms.items[atom * state.width]]
        return arity - (state.fluent_of.items[atom] >= 0)

    def toggle(self, atom: int) -> None:
        self._add(atom, _IN_STATE)

    def _add(self, atom: int, salt: int) -> None:
        """Adds an atom to the signatures of its objects. To add it again takes it out."""
        atoms, first, objects = self._state.atoms, atom * self._state.width, self._objects_in(atom)
        for column in range(1, objects + 1):
            own, code = atoms.items[first + column], mixed(salt, column)
            for other in range(self._state.arity.items[atoms.items[first]] + 1):
                is_own = 0 < other <= objects and atoms.items[first + other] == own
                code = mixed(code, 0 if is_own else 1 + atoms.items[first + other])
            self.whole[own] ^= code
            if column == 1 and salt == _IN_STATE:
                self.as_subject[own] ^= code


class LiftedNovelty:
    """Compares each node with the earlier ones that have as many unmet goals.

    A node is a row of `differences`, and the step to it is a row of the atoms that it changes.
    """

    def __init__(self, differences: Rows, signatures: Signatures, meter: Meter) -> None:
        self._differences, self._signatures, self._meter = differences, signatures, meter
        self._longest_for_pairs = meter.tuning.longest_for_pairs
        self._most_seen = meter.tuning.novelty_words // 8
        self._seen = TupleTable(3, meter)  # unmet goals, and a pair of atoms
        self._counted, self._counts = TupleTable(2, meter), IntList()  # by the halves of a hash
        self._subjects = IntList()

    def width(self, node: int, parent: int, unmet: int, changes: Rows, step: int) -> int:
        """Returns 0 if the node has a new difference, 1 if it has a new pair of them, or 2."""
        rows, novelty = self._differences, 2
        uses_pairs = (
            rows.length(node) <= self._longest_for_pairs and self._seen.count < self._most_seen
        )
        for i in range(changes.start[step], changes.start[step + 1]):
            atom = changes.items[i]
            if rows.contains(parent, atom):
                continue
            if self._is_unseen(unmet, atom, atom):
                novelty = 0
            for k in range(rows.start[node], rows.start[node + 1] if uses_pairs else 0):
                if self._is_unseen(unmet, min(atom, rows.items[k]), max(atom, rows.items[k])):
                    novelty = min(novelty, 1)
        self._meter.spend(10 * changes.length(step) * (rows.length(node) if uses_pairs else 1))
        return novelty

    def _is_unseen(self, unmet: int, one: int, other: int) -> bool:
        seen, before = self._seen, self._seen.count
        seen.key[0], seen.key[1], seen.key[2] = unmet, one, other
        return seen.intern() == before

    def repeats(self, unmet: int, changes: Rows, step: int) -> int:
        """Returns how often a step has left the objects that it changes as this one does.

        All that is said of such an object counts as one feature, such as a place in three
        coordinates. Objects that are alike count as the same.
        """
        signatures, subjects, feature = self._signatures, self._subjects, 0
        subjects.size = 0
        for k in range(changes.start[step], changes.start[step + 1]):
            signatures.toggle(changes.items[k])
            subject = signatures.subject_of(changes.items[k])
            if subject < 0:
                feature ^= mixed(_OF_ATOM, changes.items[k])
            elif not subjects.includes(subject):
                subjects.push(subject)
        for k in range(subjects.size):
            feature ^= mixed(_OF_SUBJECT, signatures.as_subject[subjects.items[k]])
        for k in range(changes.start[step], changes.start[step + 1]):
            signatures.toggle(changes.items[k])
        self._meter.spend(60 * changes.length(step))
        return self._count(mixed(feature, unmet))

    def rarity(self, node: int, unmet: int) -> int:
        """Returns the logarithm of how often the node's rarest difference has been seen.

        This is count-based novelty (Rosa and Lipovetzky 2024).
        """
        rows, least, bits = self._differences, 1 << 30, 0
        for k in range(rows.start[node], rows.start[node + 1]):
            least = min(least, self._count(mixed(rows.items[k], unmet)))
        while least >> bits:
            bits += 1
        self._meter.spend(20 * rows.length(node))
        return bits

    def _count(self, code: int) -> int:
        self._counted.key[0], self._counted.key[1] = code >> 31, code & 0x7FFFFFFF
        entry = self._counted.intern()
        if entry == self._counts.size:
            self._counts.push(0)
        self._counts.items[entry] += 1
        return self._counts.items[entry] - 1
