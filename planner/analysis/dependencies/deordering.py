"""Collects what the events of a valid plan require, and finds the least links between them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from planner.analysis.dependencies.changes import Changes
from planner.analysis.dependencies.order import (
    PartialOrder,
    Requirement,
    least_order,
    positions,
)
from planner.analysis.dependencies.requirements import Exhaustive, Literal, Reader, Sum, Test
from planner.model.constraints import Constraint
from planner.model.definitions import Problem
from planner.model.formulas import DURATION, Atom, Comparison, Formula, Not, Update
from planner.model.traversal import flattened, has_value, with_sides, with_signed_leaves, with_terms
from planner.model.validation_results import Purpose
from planner.validation.semantics.arithmetic import as_change, term_of_change
from planner.validation.semantics.facts import Fact, Substitution, as_pddl, as_tuple
from planner.validation.semantics.joins import StateTest
from planner.validation.semantics.operators import GroundAction
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.unmet import compile_test
from planner.validation.semantics.updates import UndefinedUpdate
from planner.validation.time.events import Event, TimedProblem
from planner.validation.time.happenings import Effects
from planner.validation.time.mutexes import READS, RIVALS, uses_of

_GOAL, _THROUGHOUT = Reader(None, None), Reader(None, None, is_invariant=True)


class Link(NamedTuple):
    """The event at one position comes before that at another. Unless `is_strict`, they may tie."""

    before: int
    after: int
    is_strict: bool
    fact: str
    purpose: Purpose


class Limit(NamedTuple):
    """A constraint needs the event at a position to happen by a time."""

    position: int
    time: Fraction
    fact: str


class _Interference(Requirement):
    """Keeps the order of the events of a schedule that interfere on one fact."""

    def __init__(self, fact: Fact) -> None:
        super().__init__(as_pddl(term_of_change(fact)))
        self.users = defaultdict[str, int](int)

    def supplies(self, earlier: int, later: int) -> bool:
        makers = self.users["adds"] | self.users["adjusts"] | self.users["sets"]
        return bool(makers >> earlier & 1 and self.users[READS] >> later & 1)


class Deordering:
    """The `links` between the events of a plan, sorted by the later one, and their `limits`.

    The plan comes as the effects of its events, in an order that works. A step may have an end and
    no start, if it is running already. The searches over orders may try `most_states` in all.
    """

    def __init__(
        self,
        problem: Problem,
        timed: TimedProblem,
        start: CheckerState,
        effects: Sequence[Effects],
        poll: Callable[[], None],
        most_states: int = 100_000,
    ) -> None:
        self.events = [each.event for each in effects]
        self.limits: list[Limit] = []
        self.start_of = {e.number: n for n, e in enumerate(self.events) if e.kind == "start"}
        self._problem, self._timed, self._poll = problem, timed, poll
        self._changes = Changes(problem, timed, start, effects, poll, most_states)
        self._total = PartialOrder.total(len(effects))
        self._requirements: list[Requirement] = []
        self._ties: list[Link] = []
        self._strict = [0] * len(effects)  # the earlier events that interfere with each
        self._separating: list[Requirement] = []  # the requirements that say so
        if problem.is_temporal:
            self._require_of_schedule(effects)
        else:
            self._require_of_sequence()
        self._require_of_constraints()
        needed = least_order(len(effects), self._requirements, poll)
        self.links = sorted(
            [*self._links(needed), *self._ties], key=lambda each: (each[1], each[0])
        )

    def causal_links(self) -> Iterator[tuple[int | None, int | None, str]]:
        """Yields for each literal that is needed its supplier, its reader and its text."""
        order = PartialOrder(len(self.events), (each.orderings for each in self._requirements))
        for each in self._requirements:
            if isinstance(each, Literal) and not each.reader.is_invariant:
                yield each.supplier_in(order), each.reader.first, each.fact

    def _links(self, needed: dict[tuple[int, int], Requirement]) -> Iterator[Link]:
        """Yields the edges, and a link for any events that interfere and could still tie."""
        into = defaultdict[int, list[int]](list)
        for earlier, later in needed:
            into[later].append(earlier)
        ancestors, apart = [0] * len(self.events), [0] * len(self.events)
        for later, event in enumerate(self.events):
            for earlier in into[later]:
                other, requirement = self.events[earlier], needed[earlier, later]
                is_own = other.number == event.number
                is_strict = (
                    bool(self._strict[later] >> earlier & 1) or not self._changes.is_schedule
                )
                ancestors[later] |= (before := ancestors[earlier] | 1 << earlier)
                is_apart = is_strict or (is_own and other.time < event.time)
                apart[later] |= before if is_apart else apart[earlier]
                if not is_own:
                    yield _link(earlier, later, is_strict, requirement)
            while left := self._strict[later] & ~apart[later]:
                earlier = left.bit_length() - 1
                apart[later] |= ancestors[earlier] | 1 << earlier
                cause = next(r for r in self._separating if r.orderings.has(earlier, later))
                yield _link(earlier, later, True, cause)

    def _require_of_schedule(self, effects: Sequence[Effects]) -> None:
        own, rivals = Requirement(""), dict[Fact, _Interference]()
        timed = sum(1 << n for n, event in enumerate(self.events) if event.kind == "timed")
        own.orderings.chain(positions(timed))
        self._requirements.append(own)
        for position, each in enumerate(effects):
            event = each.event
            uses = uses_of(each, self._timed.read_by(event, self._poll))
            for _, verb, fact in uses:
                shared = rivals.get(fact) or rivals.setdefault(fact, _Interference(fact))
                for rival in RIVALS[verb]:
                    if earlier := shared.users[rival] & ~(timed if event.kind == "timed" else 0):
                        shared.orderings.before[position] |= earlier
                        self._strict[position] |= earlier
            for _, verb, fact in uses:
                rivals[fact].users[verb] |= 1 << position
            if event.kind == "end":
                if (start := self.start_of.get(event.number)) is not None:
                    own.orderings.before[position] = 1 << start
                    self._strict[position] &= ~(1 << start)
                if event.duration:
                    self._require_invariants(event, Reader(start, position, is_invariant=True))
        self._requirements += rivals.values()
        self._separating += rivals.values()

    def _require_invariants(self, end: Event, reader: Reader) -> None:
        self._require_action(self._timed.part(end.step, "all"), reader, end)
        for each in self._timed.durative[end.step.action].spanning:
            for binding in self._changes.instances.bindings(
                each.variables, end.action.precondition.binding
            ):
                condition = self._changes.instances.of(each.over_all, binding)
                self._keep_order(str(condition), self._changes.facts_in(condition), reader)

    def _require_of_sequence(self) -> None:
        for position, event in enumerate(self.events):
            self._poll()
            self._require_action(event.action, reader := Reader(position, position), event)
            if event.action.operator.updates:
                self._require_defined(event, reader)
        self._require(self._problem.goal, {}, _GOAL)
        if self._problem.metric is not None and not self._problem.all_preferences:
            self._require(has_value(self._problem.metric), {}, _GOAL, is_likely=True)

    def _require_action(self, action: GroundAction, reader: Reader, event: Event) -> None:
        required, forbidden, rest, binding = action.precondition
        if rest is None and not any(
            self._changes.depends_on.get(f) for f in (*required, *forbidden)
        ):
            for facts, is_positive in ((required, True), (forbidden, False)):
                for fact in dict.fromkeys(facts):
                    self._require_literal(fact, is_positive, reader)
        else:
            self._require(_lasting(action.operator.action.precondition, event), binding, reader)

    def _require(
        self, formula: Formula, binding: Substitution, reader: Reader, is_likely: bool = False
    ) -> None:
        """Adds a requirement for each conjunct. One that `is_likely` only asks for values."""
        changes, derived = self._changes, self._timed.prepared.rules.predicates
        for part in changes.parts_of(formula, binding):
            atom = part.body if isinstance(part, Not) else part
            fact = as_tuple(atom) if isinstance(atom, Atom) else None
            if fact and fact[0] not in derived and not changes.depends_on.get(fact):
                self._require_literal(fact, atom is part, reader)
                continue
            read = changes.facts_in(part)
            if not changes.writers_of(read) or (is_likely and self._has_values(str(part), read)):
                continue
            test = partial(_passes, compile_test(part, self._timed.prepared.objects))
            general = cache(partial(self._exhaustive, str(part), test, read, reader))
            with suppress(ValueError):
                if isinstance(part, Comparison):
                    linear = Sum(part, reader, changes, general)
                    if orderings := linear.in_the_worst_case(self._total):
                        linear.orderings = orderings
                        self._requirements.append(linear)
                        continue
            self._requirements.append(general())
            is_tied = reader.is_invariant and any(
                each[2] for each in self._neighbours(read, reader)
            )
            if is_tied and general().ensured_by(self._total) is None:
                self._keep_order(str(part), read, reader)

    def _exhaustive(self, text: str, test: Test, read: list[Fact], reader: Reader) -> Exhaustive:
        return Exhaustive(text, test, read, reader, self._changes)

    def _require_literal(self, fact: Fact, is_positive: bool, reader: Reader) -> None:
        if fact[0] not in self._timed.prepared.writers:
            return
        literal = Literal(fact, is_positive, reader, self._changes)
        if (orderings := literal.ensured_by(self._total)) is not None:
            literal.orderings = orderings
            self._requirements.append(literal)
        else:  # an invariant that holds only since some events come at one time
            self._keep_order(literal.fact, [fact], reader)

    def _keep_order(self, text: str, read: list[Fact], reader: Reader) -> None:
        """Keeps the order of all that changes a condition, and keeps together what was so."""
        kept = Requirement(text)
        kept.orderings = self._exhaustive(text, lambda _: False, read, reader).orderings
        self._requirements.append(kept)
        self._separating.append(kept)
        for earlier, later, is_tied in self._neighbours(read, reader):
            if is_tied:
                self._ties.append(Link(later, earlier, False, text, "protects"))
            elif self.events[earlier].number != self.events[later].number:
                self._strict[later] |= 1 << earlier

    def _neighbours(self, read: list[Fact], reader: Reader) -> Iterator[tuple[int, int, bool]]:
        """Yields each event that matters with the next, and whether they are at the same time."""
        own = [each for each in reader[:2] if each is not None]
        for earlier, later in pairwise(sorted({*positions(self._changes.writers_of(read)), *own})):
            one, other = self.events[earlier], self.events[later]
            yield earlier, later, one.time == other.time and one.number != other.number

    def _has_values(self, text: str, read: list[Fact]) -> bool:
        """Returns True if expressions with this text and these facts cannot be undefined."""
        terms = (term_of_change(each) for each in read if term_of_change(each) != each)
        return "(/ " not in text and all(each in self._changes.start.values for each in terms)

    def _require_defined(self, event: Event, reader: Reader) -> None:
        """Requires the updates of a step to have values, unless they are sure to."""
        action, changes, position = event.action, self._changes, reader.first or 0
        values = [each for each in changes.varied_by[position] if term_of_change(each) != each]
        read = [as_change(each.fluent) for each in changes.effects[position].updates] + values
        read += [each for fact in values for each in changes.depends_on[fact][position]]
        effects = flattened(action.operator.action.effects)
        updates = [(each, c) for each, _, c in effects if isinstance(each, Update)]
        text = " ".join(str(each) for each, _ in updates) if values else ""
        may_clash = any(c for _, c in updates) and any(u.operation[0] in "as" for u, _ in updates)
        if may_clash or "scale-down" in text or not self._has_values(text, read):
            fact = as_pddl(term_of_change(read[0])) if read else str(event.step)
            self._requirements.append(
                self._exhaustive(fact, partial(_is_defined, action), read, reader)
            )

    def _require_of_constraints(self) -> None:
        """Requires `always` and `at end`. It keeps the order of all that any other one reads."""
        problem, bindings = self._problem, self._changes.instances.bindings
        for constraint in problem.all_constraints:
            for binding in bindings(constraint.variables, {}):
                if constraint.operator in ("always", "at end"):
                    reader = _THROUGHOUT if constraint.operator == "always" else _GOAL
                    self._require(constraint.formulas[0], dict(binding), reader)
                else:
                    self._keep_course(constraint, dict(binding))
        for preference in (p for p in problem.all_preferences if not (p.action or p.is_goal)):
            for outer in bindings(preference.variables, {}):
                for constraint in preference.constraints:
                    for binding in bindings(constraint.variables, outer):
                        self._keep_course(constraint, dict(binding), is_hard=False)

    def _keep_course(
        self, constraint: Constraint, binding: Substitution, is_hard: bool = True
    ) -> None:
        changes = self._changes
        formulas = tuple(changes.instances.of(each, binding) for each in constraint.formulas)
        text = str(Constraint(constraint.span, constraint.operator, constraint.times, formulas))
        read = [fact for formula in formulas for fact in changes.facts_in(formula)]
        self._keep_order(text, read, _THROUGHOUT)
        events = sorted(positions(changes.writers_of(read)))
        if constraint.times and not changes.is_schedule:  # step k is at time k
            place = Requirement(text)
            for position in events:
                place.orderings.before[position] = (1 << position) - 1
                place.orderings.after[position] = (1 << len(self.events)) - (2 << position)
            self._requirements.append(place)
        elif constraint.times and is_hard:
            self.limits += self._limits(constraint, text, events)

    def _limits(self, constraint: Constraint, text: str, events: list[int]) -> Iterator[Limit]:
        """Yields limits that keep events on their side of each time of a constraint."""
        times = constraint.times
        if constraint.operator == "always-within":
            times = tuple(Fraction(self.events[each].time) + times[0] for each in events)
        for position in events:
            time = self.events[position].time
            if due := [each for each in times if each >= time]:
                yield Limit(position, min(due), text)


def _link(earlier: int, later: int, is_strict: bool, cause: Requirement) -> Link:
    purpose: Purpose = "supplies" if cause.supplies(earlier, later) else "protects"
    return Link(earlier, later, is_strict, cause.fact, purpose)


def _passes(test: StateTest, state: CheckerState) -> bool:
    return test(state, {})


def _is_defined(action: GroundAction, state: CheckerState) -> bool:
    try:
        action.new_values(state)
    except UndefinedUpdate:
        return False
    return True


def _lasting(formula: Formula, event: Event) -> Formula:
    """Puts the duration of a step in the place of `?duration`."""

    def leaf(part: Atom | Comparison, _: bool) -> Formula:
        if isinstance(part, Atom):
            return part
        length = Fraction(event.duration)
        return with_sides(
            part, partial(with_terms, change=lambda t: length if t.function == DURATION else t)
        )

    return with_signed_leaves(formula, leaf)
