"""The state registry: each distinct state is packed once, and known by its number."""

from planner.grounding.task.axioms import AxiomEvaluator
from planner.grounding.task.constants import UNDEFINED
from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import State, Task
from planner.support.containers.arrays import Rows, ints
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter

_WORD_BITS = 31  # words are never negative, compiled or interpreted


class StateRegistry:
    """Numbers states in the order in which they are first seen. The initial state is 0.

    A packed state gives each basic variable a field of bits within one word. Derived variables are
    not stored; `load` works them out. Each numeric fluent takes two more words, at the end.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._task = task
        self._meter = meter
        self._numbers: Numbers | None = task.numbers
        self._axioms = AxiomEvaluator(task, meter)
        self._word = ints(task.basic_variables, 0)
        self._shift = ints(task.basic_variables, 0)
        self._mask = ints(task.basic_variables, 0)
        self._first_value = self._lay_out_fields()
        self._table = TupleTable(self._first_value + 2 * task.fluents, meter)
        if self._numbers is not None:
            for slot, value in enumerate(self._numbers.initial.tolist()):
                self._store(slot, value)
        for variable in range(task.basic_variables):
            self._set(task.initial.items[variable])
        self._table.intern()

    def _lay_out_fields(self) -> int:
        """Packs the variables into words, by best fit decreasing. Returns the number of words."""
        first = self._task.first_fact.tolist()
        bits = [(first[v + 1] - first[v] - 1).bit_length() for v in range(len(self._word))]
        with_room: list[list[int]] = [[] for _ in range(_WORD_BITS + 1)]
        words = 0
        for variable in sorted(range(len(bits)), key=bits.__getitem__, reverse=True):
            room = bits[variable]
            while room < _WORD_BITS and not with_room[room]:
                room += 1
            if not with_room[room]:
                with_room[room].append(words)
                words += 1
            self._word[variable] = with_room[room].pop()
            self._shift[variable] = _WORD_BITS - room
            self._mask[variable] = (1 << bits[variable]) - 1
            with_room[room - bits[variable]].append(self._word[variable])
        return words

    def count(self) -> int:
        return self._table.count

    def load(self, number: int, state: State) -> None:
        """Unpacks a registered state into `state`."""
        first = number * self._table.width
        for variable in range(len(self._word)):
            word = self._table.items[first + self._word[variable]]
            value = word >> self._shift[variable] & self._mask[variable]
            state.facts[variable] = self._task.first_fact.items[variable] + value
        for slot in range(self._task.fluents):
            high = self._table.items[first + self._first_value + 2 * slot]
            low = self._table.items[first + self._first_value + 2 * slot + 1]
            state.values[slot] = (high << 31 | low) + UNDEFINED
        if self._task.variables > self._task.basic_variables:
            self._axioms.derive(state)

    def insert(self, state: State) -> int:
        """Registers an unpacked state."""
        self._pack(state)
        return self._table.intern()

    def find(self, state: State) -> int:
        """Returns the number of an unpacked state, or -1."""
        self._pack(state)
        return self._table.find()

    def _pack(self, state: State) -> None:
        for variable in range(len(self._word)):
            self._set(state.facts[variable])
        for slot in range(self._task.fluents):
            self._store(slot, state.values[slot])
        self._meter.spend(30 + 2 * (len(self._word) + self._task.fluents))

    def successor(self, number: int, state: State, action: int) -> int:
        """Registers the result of an action in state `number`, which `state` holds unpacked."""
        task = self._task
        first = number * self._table.width
        for word in range(self._table.width):
            self._table.key[word] = self._table.items[first + word]
        self._set_all(task.effect, action)
        begin, end = task.first_conditional.items[action], task.first_conditional.items[action + 1]
        for effect in range(begin, end):
            if task.satisfies(state, task.conditional_condition, effect):
                self._set_all(task.conditional_effect, effect)
        if self._numbers is not None:
            self._numbers.prepare(state, action, -1)
            for k in range(self._numbers.changed.size):
                slot = self._numbers.changed.items[k]
                self._store(slot, self._numbers.after[slot])
        self._meter.generated += 1
        self._meter.spend(30 + self._table.width + 3 * (end - begin))
        return self._table.intern()

    def _store(self, slot: int, value: int) -> None:
        self._table.key[self._first_value + 2 * slot] = (value - UNDEFINED) >> 31
        self._table.key[self._first_value + 2 * slot + 1] = (value - UNDEFINED) & 0x7FFFFFFF

    def _set_all(self, effects: Rows, row: int) -> None:
        for k in range(effects.start[row], effects.start[row + 1]):
            self._set(effects.items[k])

    def _set(self, fact: int) -> None:
        variable = self._task.variable_of.items[fact]
        value = fact - self._task.first_fact.items[variable]
        word, shift = self._word[variable], self._shift[variable]
        others = self._table.key[word] & ~(self._mask[variable] << shift)
        self._table.key[word] = others | value << shift
