"""The orderings that make one condition hold: a literal, a linear inequality, or any other."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple, assert_never

from planner.analysis.dependencies.changes import Changes
from planner.analysis.dependencies.order import Orderings, PartialOrder, Requirement, positions
from planner.grounding.expressions.forms import NO_VALUE, Form, Linear, combined, fluent_form
from planner.model.formulas import Arithmetic, Comparison, Expression, FunctionTerm
from planner.model.traversal import ADDITIVE
from planner.support.numbers import Rational
from planner.validation.semantics.arithmetic import as_change, term_of_change, term_tuple
from planner.validation.semantics.facts import Fact, as_pddl
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.updates import UndefinedUpdate, values_after

Test = Callable[[CheckerState], bool]

_MOST_STATES = 3000  # that are tried for one question
_EVENTS_FOR_A_STATE = 20  # looking at so many takes as long as trying one


class Reader(NamedTuple):
    """When a condition must hold: just before one event, or from after one until another.

    None as `first` is the start of the plan, and as `last` its end.
    """

    first: int | None
    last: int | None
    is_invariant: bool = False

    def sure_before(self, order: PartialOrder) -> int:
        """Returns the events that are over, in every order, when the condition is first due."""
        if self.first is None:
            return 0 if self.is_invariant else -1
        return order.ancestors[self.first] | self.is_invariant << self.first

    def sure_after(self, order: PartialOrder) -> int:
        return 0 if self.last is None else order.descendants[self.last] | 1 << self.last

    def put_before(self, events: int, orderings: Orderings) -> None:
        if self.first is not None and (others := events & ~(1 << self.first)):
            orderings.before[self.first] |= others

    def put_after(self, events: int, orderings: Orderings) -> None:
        if self.last is not None and (others := events & ~(1 << self.last)):
            orderings.after[self.last] |= others


class Literal(Requirement):
    """A literal whose changes depend on no state, by the modal truth criterion (Chapman 1987).

    Each event that makes it false comes after the reader, or before a *white knight* that makes it
    true again in time.
    """

    effort = 1

    def __init__(self, fact: Fact, is_positive: bool, reader: Reader, changes: Changes) -> None:
        super().__init__(as_pddl(fact) if is_positive else f"(not {as_pddl(fact)})")
        adders = changes.adders[fact]
        self._good = adders if is_positive else changes.writers[fact] & ~adders
        self._bad = changes.writers[fact] & ~self._good
        self._holds_at_first = (fact in changes.start.fluent.facts) == is_positive
        self.reader, self._chosen = reader, 0

    def ensured_by(self, order: PartialOrder) -> Orderings | None:
        orderings, reader, chosen = Orderings(), self.reader, 0
        helpers, later = (
            self._good & reader.sure_before(order),
            self._bad & reader.sure_after(order),
        )
        threats = self._bad & ~later
        while threats or not (chosen or self._holds_at_first):
            knights = helpers & order.descendants[threats.bit_length() - 1] if threats else helpers
            if not knights:
                return None
            knight = (knights & -knights).bit_length() - 1
            orderings.before[knight] |= threats & order.ancestors[knight]
            threats, chosen = threats & ~order.ancestors[knight], chosen | 1 << knight
        reader.put_before(chosen, orderings)
        reader.put_after(later, orderings)
        self._chosen = chosen
        return orderings

    def supplies(self, earlier: int, later: int) -> bool:
        return later == self.reader.first and bool(self._good >> earlier & 1)

    def supplier_in(self, order: PartialOrder) -> int | None:
        """Returns the event that the literal comes from, or None if it is the initial state."""
        self.ensured_by(order)
        return self._chosen.bit_length() - 1 if self._chosen else None


class Exhaustive(Requirement):
    """Any condition. It tries all the orders of the events that matter, if they are not too many.

    Its first orderings keep each of those events between the same changes of what it reads.
    """

    effort = 3

    def __init__(
        self, fact: str, test: Test, read: list[Fact], reader: Reader, changes: Changes
    ) -> None:
        super().__init__(fact)
        self._test, self._reader, self._changes = test, reader, changes
        self._facts, own = changes.behind(read), [n for n in reader[:2] if n is not None]
        self._direct = changes.writers_of(read)
        self._events = changes.writers_of(self._facts) | sum({1 << each for each in own})
        readers = {each: set(own if each in read else ()) for each in self._facts}
        for each in self._facts:
            for position, facts in changes.depends_on.get(each, {}).items():
                for other in facts & self._facts:
                    readers[other].add(position)
        for each, events in readers.items():
            self.orderings.chain(positions(writers := changes.writers[each]))
            for position in events:
                self.orderings.before[position] |= writers & (1 << position) - 1
                self.orderings.after[position] |= writers >> position + 1 << position + 1
        if reader.is_invariant:
            self.orderings.chain([*positions(self._direct), *own])

    def supplies(self, earlier: int, later: int) -> bool:
        return later == self._reader.first and bool(self._direct >> earlier & 1)

    def ensured_by(self, order: PartialOrder) -> Orderings | None:
        if not self._always_holds(order):
            return None
        orderings = Orderings()
        for event in positions(self._events):
            orderings.before[event] = order.ancestors[event] & self._events
        return orderings

    def _always_holds(self, order: PartialOrder) -> bool:
        """Searches the states that the orders lead to, each with the events that are over."""
        start = self._changes.start
        events = self._events & ~self._reader.sure_after(order)
        due = self._reader.sure_before(order) & self._events
        terms = [term_of_change(each) for each in self._facts if term_of_change(each) != each]
        state, most = start.copy(), min(_MOST_STATES, self._changes.states_left)
        root = (
            0,
            frozenset(self._facts & start.fluent.facts.keys()),
            tuple(map(start.values.get, terms)),
        )
        seen, waiting = {root}, [root]
        while waiting and len(seen) <= most:
            self._changes.poll()
            self._changes.states_left -= 1 + events.bit_count() // _EVENTS_FOR_A_STATE
            done, atoms, numbers = waiting.pop()
            state.apply(self._facts - atoms, atoms, 0)
            self._set_values(state, dict(zip(terms, numbers, strict=True)))
            if not due & ~done and not self._test(state):
                return False
            for event in positions(events & ~done):
                if not order.ancestors[event] & self._events & ~done:
                    try:
                        node = done | 1 << event, *self._after(event, state, atoms, terms)
                    except UndefinedUpdate:
                        return False
                    waiting += [node] * (node not in seen)
                    seen.add(node)
        return not waiting

    def _set_values(self, state: CheckerState, values: dict[Fact, Rational | None]) -> None:
        state.update({term: 0 if value is None else value for term, value in values.items()}, 0)
        for term in (term for term, value in values.items() if value is None):
            del state.values[term]

    def _after(
        self, event: int, state: CheckerState, atoms: frozenset[Fact], terms: list[Fact]
    ) -> tuple[frozenset[Fact], tuple[Rational | None, ...]]:
        effects = self._changes.in_state(event, state)
        updates = (each for each in effects.updates if as_change(each.fluent) in self._facts)
        values = values_after(updates, state)
        numbers = tuple(values.get(term, state.values.get(term)) for term in terms)
        return atoms.difference(effects.deletes) | self._facts.intersection(effects.adds), numbers


class Sum(Requirement):
    """A linear inequality on fluents that change only by fixed steps.

    It holds if it does with all the harmful steps that can come before, and only the helpful ones
    that must. Where that is not enough to tell, it asks `otherwise`.
    """

    effort = 2

    def __init__(
        self,
        comparison: Comparison,
        reader: Reader,
        changes: Changes,
        otherwise: Callable[[], Exhaustive],
    ) -> None:
        """Raises ValueError if the comparison is of another kind."""
        super().__init__(str(comparison))
        self._reader, self._changes, self._otherwise = reader, changes, otherwise
        self._fluents: list[Fact] = []
        sides = [self._form(comparison.left), self._form(comparison.right)]
        excess = combined("-", sides if comparison.relation[0] == ">" else sides[::-1])
        if comparison.relation == "=" or not isinstance(excess, Linear):
            raise ValueError(comparison)
        self._is_strict, self._first = len(comparison.relation) == 1, excess.constant
        self._steps: dict[int, Rational] = {}
        for number, weight in excess.terms:
            self._first += weight * changes.start.values[self._fluents[number]]
            for position, step in self._steps_of(as_change(self._fluents[number])):
                self._steps[position] = self._steps.get(position, 0) + weight * step

    def _form(self, expression: Expression) -> Form:
        match expression:
            case Fraction():
                return Linear((), expression)
            case FunctionTerm():
                if (
                    value := self._changes.start.values.get(term := term_tuple(expression))
                ) is None:
                    return NO_VALUE
                if not self._changes.writers.get(as_change(term)):
                    return Linear((), value)
                self._fluents += [term] * (term not in self._fluents)
                return fluent_form(self._fluents.index(term))
            case Arithmetic():
                return combined(expression.operator, list(map(self._form, expression.operands)))
            case _:
                assert_never(expression)

    def _steps_of(self, fact: Fact) -> Iterator[tuple[int, Rational]]:
        if self._changes.depends_on.get(fact):
            raise ValueError(fact)
        for position, (_, amount, update, _) in self._changes.updates_of(fact):
            if amount is None or update.operation not in ADDITIVE:
                raise ValueError(fact)
            yield position, amount if update.operation == "increase" else -amount

    def supplies(self, earlier: int, later: int) -> bool:
        return later == self._reader.first and self._steps.get(earlier, 0) > 0

    def in_the_worst_case(self, order: PartialOrder) -> Orderings | None:
        before, after = self._reader.sure_before(order), self._reader.sure_after(order)
        steps = sorted(self._steps.items())
        helpful = [(n, step) for n, step in steps if step > 0 and before >> n & 1]
        harmful = [(n, -step) for n, step in steps if step < 0 and after >> n & 1]
        margin = self._first + sum(step for _, step in helpful)
        margin += sum(step for n, step in steps if step < 0 and not after >> n & 1)
        if not self._suffices(margin):
            return None
        orderings, (first, last, _) = Orderings(), self._reader
        for position, amount in (*reversed(helpful), *harmful):
            if position not in (first, last) and self._suffices(margin - amount):
                margin -= amount
            elif self._steps[position] > 0:
                self._reader.put_before(1 << position, orderings)
            else:
                self._reader.put_after(1 << position, orderings)
        return orderings

    def _suffices(self, margin: Rational) -> bool:
        return margin > 0 or (margin == 0 and not self._is_strict)

    def ensured_by(self, order: PartialOrder) -> Orderings | None:
        return self.in_the_worst_case(order) or self._otherwise().ensured_by(order)
