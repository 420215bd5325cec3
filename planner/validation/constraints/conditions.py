"""Caches the truth of conditions, and tests one again only when something that it read changes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import itemgetter

from planner.model.formulas import EQUALS
from planner.model.subtypes import TypeMembers
from planner.validation.semantics.facts import Fact, LiftedFact, Substitution, ground
from planner.validation.semantics.joins import BindingStage, Joins, StateTest, VariableSet
from planner.validation.semantics.normal_form import (
    AllOf,
    AnyOf,
    ComparisonNode,
    LiteralNode,
    Never,
    NormalForm,
    Some,
    literals_in,
)
from planner.validation.semantics.state import CheckerState

_FEW_READS = 16  # a test that reads no more is not worth splitting

# For the facts that agree at some positions: how to get their key, and the readers of each key.
_Index = tuple[Callable[[Fact], object], dict[object, dict["Condition", None]]]


class Readers:
    """Knows which conditions have read which facts and values of one state.

    `current` is the condition that is being tested, and `reads` counts what it has read.
    """

    def __init__(self) -> None:
        self.current: Condition | None = None
        self.reads = 0
        self._indexes: dict[str, dict[tuple[int, ...], _Index]] = {}
        self._derived: list[str] = []
        self._changed: list[Fact] = []

    def note(self, state: CheckerState, fact: LiftedFact, positions: tuple[int, ...]) -> None:
        """Notes that the current test depends on the facts that agree at these positions."""
        self.reads += 1
        if (indexes := self._indexes.get(fact[0])) is None:
            indexes = self._indexes[fact[0]] = {}
            state.fluent.log = self._changed
            if (table := state.table(fact[0])) is not state.static and table is not state.fluent:
                table.log = self._changed
                self._derived.append(fact[0])
        if positions not in indexes:
            indexes[positions] = itemgetter(*positions), {}
        key, readers = indexes[positions]
        assert self.current is not None
        readers.setdefault(key(fact), {})[self.current] = None

    def outdated(self, state: CheckerState) -> Iterator[int]:
        """Clears the cached truth of each condition that read a change, and yields its owner."""
        for predicate in self._derived:
            state.table(predicate)  # which brings it up to date
        while self._changed:
            fact = self._changed.pop()
            for key, readers in self._indexes.get(fact[0], {}).values():
                for condition in readers.pop(key(fact), ()):
                    yield from condition.forget()


class _NotingJoins(Joins):
    """Compiles conditions whose tests say what they read."""

    def __init__(self, ranges: Mapping[str, TypeMembers], readers: Readers) -> None:
        super().__init__(ranges)
        self._readers = readers

    def test(self, node: NormalForm) -> StateTest:
        plain, note = super().test(node), self._readers.note
        if not isinstance(node, LiteralNode | ComparisonNode):
            return plain
        literals = (each.lifted for each in literals_in(node) if each.table != EQUALS)
        read = [(lifted, tuple(range(len(lifted)))) for lifted in literals]

        def test(state: CheckerState, binding: Substitution) -> bool:
            for lifted, positions in read:
                note(state, ground(lifted, binding), positions)
            return plain(state, binding)

        return test

    def _match(self, node: LiteralNode, bound: VariableSet) -> BindingStage:
        plain, unbound, readers = super()._match(node, bound), node.free - bound, self._readers
        known = tuple(i for i, term in enumerate(node.lifted) if term not in unbound)

        def match(state: CheckerState, bindings: Iterable[Substitution]) -> Iterator[Substitution]:
            for binding in bindings:
                readers.note(state, ground(node.lifted, binding), known)
                yield from plain(state, (binding,))

        return match


class Shape:
    """A formula that is compiled once for all its bindings, and can be split into parts.

    If any part has the truth value `deciding`, the whole has the value `decided`, and otherwise
    the opposite. For example, one false part makes a conjunction false.
    """

    def __init__(
        self, node: NormalForm, ranges: Mapping[str, TypeMembers], readers: Readers
    ) -> None:
        self.readers, self.test = readers, _NotingJoins(ranges, readers).test(node)
        self._node = inner = node.body if isinstance(node, Never) else node
        self.deciding = not isinstance(inner, AllOf)
        self.decided = self.deciding == (inner is node)
        self._ranges = ranges
        self._parts: list[Shape] = []
        self._variable = min(inner.body.free - inner.free) if isinstance(inner, Some) else None

    def width(self) -> int:
        """Returns the number of parts."""
        if self._variable is not None:
            return len(self._ranges[self._variable])
        return len(self._node.parts) if isinstance(self._node, AllOf | AnyOf) else 0

    def parts(self, binding: Substitution) -> "list[tuple[Shape, Substitution]]":
        """Returns the parts of a connective, or a part for each value of one bound variable."""
        node, variable = self._node, self._variable
        if not self._parts:
            if isinstance(node, AllOf | AnyOf):
                nodes = node.parts
            else:
                assert isinstance(node, Some) and variable is not None
                free = node.free | {variable}
                nodes = (node.body if node.body.free <= free else Some(free, node.body),)
            self._parts = [Shape(each, self._ranges, self.readers) for each in nodes]
        if variable is None:
            return [(part, binding) for part in self._parts]
        return [(self._parts[0], binding | {variable: each}) for each in self._ranges[variable]]


class Condition:
    """A formula with a binding. Its `owner` is a number, or the condition that it is a part of.

    At first it is tested as a whole. Once those tests have read many facts, it is split into parts
    that are cached one by one. It then tracks the part that decides it, and those to test again.
    """

    __slots__ = ("_binding", "_decider", "_owner", "_reads", "_shape", "_truth", "_unknown")

    def __init__(self, shape: Shape, binding: Substitution, owner: "Condition | int") -> None:
        self._shape, self._binding, self._owner = shape, binding, owner
        self._truth: bool | None = None
        self._reads = 0
        self._unknown: list[Condition] | None = None
        self._decider: Condition | None = None

    def holds(self, state: CheckerState) -> bool:
        if self._truth is None:
            shape = self._shape
            if self._reads and self._unknown is None and 0 < 4 * shape.width() < self._reads:
                self._unknown = [Condition(*part, self) for part in shape.parts(self._binding)]
            self._truth = self._test(state) if self._unknown is None else self._by_parts(state)
        return self._truth

    def _test(self, state: CheckerState) -> bool:
        readers = self._shape.readers
        readers.current, readers.reads = self, 0
        truth = self._shape.test(state, self._binding)
        self._reads += readers.reads if readers.reads > _FEW_READS else 0
        return truth

    def _by_parts(self, state: CheckerState) -> bool:
        while self._decider is None and self._unknown:
            state.poll()
            if (part := self._unknown.pop()).holds(state) == self._shape.deciding:
                self._decider = part
        return self._shape.decided == (self._decider is not None)

    def forget(self) -> tuple[int, ...]:
        """Clears the cached truth. Returns the owner's number, unless it was already cleared."""
        if self._truth is None:
            return ()
        self._truth, owner = None, self._owner
        if isinstance(owner, int):
            return (owner,)
        assert owner._unknown is not None
        owner._unknown.append(self)
        if owner._decider is self:
            owner._decider = None
        return owner.forget()
