"""The naive semantics of time, and a search that tries every whole time for every start.

A plan is a list of (time, name, duration), and a state is one of `NumericReference`.
"""

from fractions import Fraction
from itertools import chain, combinations, product
from typing import NamedTuple

from planner.model.formulas import (
    DURATION,
    Add,
    And,
    Atom,
    Comparison,
    Exists,
    Forall,
    ForEach,
    Imply,
    Not,
    Or,
    Update,
    When,
    conjuncts,
)
from planner.model.traversal import function_terms
from tests.support.numeric_reference import (
    RELATIONS,
    UPDATES,
    NumericReference,
    entries,
    value,
    values_in,
)
from tests.support.reference import ground

SLACK = Fraction(1, 1000)


class Running(NamedTuple):
    """An action that has begun. `pending` are the spanning effects that may still take place."""

    end: Fraction
    name: str
    duration: Fraction
    pending: frozenset = frozenset()


class Event(NamedTuple):
    is_timed: bool
    reads: set
    adds: set
    deletes: set
    updates: list


def are_mutex(one, other):
    if one.is_timed and other.is_timed:
        return False
    for a, b in ((one, other), (other, one)):
        changed = a.adds | a.deletes | {("value", *term) for term, _, _ in a.updates}
        if changed & b.reads or a.adds & b.deletes:
            return True
    return any(
        x == y and {p, q} - {"increase", "decrease"}
        for (x, p, _), (y, q, _) in product(one.updates, other.updates)
    )


class Invalid(Exception):
    pass


class TemporalReference(NumericReference):
    def __init__(self, problem):
        super().__init__(problem)
        self.actions = {
            f"({' '.join([action.name, *binding.values()])})": (action, binding)
            for action in chain(
                problem.domain.actions.values(), problem.domain.durative_actions.values()
            )
            for binding in self.bindings(action.parameters, {})
        }

    def is_durative(self, name):
        return self.actions[name][0].name in self.problem.domain.durative_actions

    def facts(self, state, duration):
        return self.with_derived(state) | entries({(DURATION,): duration})

    def mentioned(self, part, binding, seen=frozenset()):
        """All that a condition, or the conditions and amounts of an effect, are about."""
        match part:
            case Atom():
                atom = ground(part.predicate, part.terms, binding)
                rules = [a for a in self.problem.domain.axioms if a.predicate == atom[0]]
                inner = [
                    (rule.body, {p.name: o for p, o in zip(rule.parameters, atom[1:], strict=True)})
                    for rule in rules
                    if atom not in seen
                ]
                return {atom}.union(*(self.mentioned(*each, seen | {atom}) for each in inner))
            case Comparison() | Update():
                sides = [part.value] if isinstance(part, Update) else [part.left, part.right]
                return {
                    ("value", *ground(t.function, t.terms, binding)) for t in function_terms(*sides)
                }
            case Not():
                inner = [(part.body, binding)]
            case And() | Or():
                inner = [(each, binding) for each in part.parts]
            case Imply():
                inner = [(part.premise, binding), (part.conclusion, binding)]
            case When():
                inner = [(each, binding) for each in (part.condition, *part.effects)]
            case Exists() | Forall() | ForEach():
                parts = part.effects if isinstance(part, ForEach) else [part.body]
                inner = list(product(parts, self.bindings(part.variables, binding)))
            case _:
                inner = []
        return set().union(*(self.mentioned(*each, seen) for each in inner))

    def event(self, effects, read, facts, is_timed=False):
        """`effects` and `read` are pairs of a part of the model and its binding."""
        reads = set().union(*(self.mentioned(*each) for each in read))
        event = Event(is_timed, reads, set(), set(), [])
        for written, binding in effects:
            for effect, inner in self.active([written], facts, binding):
                if isinstance(effect, Update):
                    term = ground(effect.target.function, effect.target.terms, inner)
                    event.updates.append(
                        (term, effect.operation, value(effect.value, values_in(facts), inner))
                    )
                else:
                    atom = ground(effect.atom.predicate, effect.atom.terms, inner)
                    (event.adds if isinstance(effect, Add) else event.deletes).add(atom)
        return event

    def instant(self, action, binding, facts, more_effects=(), more_read=()):
        if not self.holds(action.precondition, facts, binding):
            raise Invalid
        own = [(effect, binding) for effect in action.effects]
        read = [(action.precondition, binding), *own, *more_read]
        return self.event([*own, *more_effects], read, facts)

    def bounds(self, action, binding, facts, duration, at_end, slack):
        own = [each for each in action.bounds if each.at_end == at_end]
        over_all = [action.invariant, *(each.over_all for each in action.spanning)]
        is_exact = slack == 0 or (duration == 0 and any(map(conjuncts, over_all)))
        for bound in own:
            limit = value(bound.expression, values_in(facts), binding)
            if not RELATIONS[bound.relation](duration, limit) and (
                is_exact or abs(duration - limit) > slack
            ):
                raise Invalid
        return [(each.comparison(), binding) for each in own]

    def spanning(self, name):
        action, binding = self.actions[name]
        return [
            (e, inner) for e in action.spanning for inner in self.bindings(e.variables, binding)
        ]

    def start(self, time, name, duration, state, slack):
        (action, binding), facts = self.actions[name], self.facts(state, duration)
        read = self.bounds(action, binding, facts, duration, False, slack)
        read += [(effect.at_start, inner) for effect, inner in self.spanning(name)]
        pending = {
            n for n, (e, b) in enumerate(self.spanning(name)) if self.holds(e.at_start, facts, b)
        }
        running = Running(time + duration, name, duration, frozenset(pending))
        return self.instant(action.start, binding, facts, (), read), running

    def end(self, running, state, slack):
        (action, binding), facts = self.actions[running.name], self.facts(state, running.duration)
        read = self.bounds(action, binding, facts, running.duration, True, slack)
        late = [
            (When(e.span, e.at_end, e.effects), inner) for e, inner in self.spanning(running.name)
        ]
        return self.instant(
            action.end, binding, facts, [late[n] for n in running.pending], read + late
        )

    def happening(self, time, steps, state, running, slack=SLACK):
        """Returns the events, the next state and what then runs, or raises Invalid."""
        try:
            return self._happening(time, steps, state, list(running), slack)
        except (KeyError, ZeroDivisionError):
            raise Invalid from None

    def _happening(self, time, steps, state, running, slack):
        timed = [(each.effect, {}) for each in self.problem.timed_effects if each.time == time]
        events = [self.event(timed, [], state, True)]
        for name, duration in steps:
            if self.is_durative(name):
                event, begun = self.start(time, name, duration, state, slack)
                running.append(begun)
            else:
                event = self.instant(*self.actions[name], self.facts(state, 0))
            events.append(event)
        events += [self.end(each, state, slack) for each in running if each.end == time]
        if any(are_mutex(*pair) for pair in combinations(events, 2)):
            raise Invalid
        old, new = values_in(state), values_in(state)
        updates = [update for event in events for update in event.updates]
        for term, operation, amount in updates:
            if operation not in ("increase", "decrease") and sum(u[0] == term for u in updates) > 1:
                raise Invalid
            new[term] = amount if operation == "assign" else UPDATES[operation](new[term], amount)
        state = state - entries(old) - set().union(*(each.deletes for each in events))
        state = state.union(entries(new), *(each.adds for each in events))
        return events, state, [self.kept(each, state) for each in running if each.end > time]

    def kept(self, running, state):
        (action, binding), facts = self.actions[running.name], self.facts(state, running.duration)
        if not self.holds(action.invariant, facts, binding):
            raise Invalid
        spanning = self.spanning(running.name)
        pending = {
            n for n in running.pending if self.holds(spanning[n][0].over_all, facts, spanning[n][1])
        }
        return running._replace(pending=frozenset(pending))

    def cost(self, plan, tolerance=None):
        """The value of a plan, or None if it is invalid."""
        own = {t for time, name, d in plan for t in (time, time + d * self.is_durative(name))}
        makespan, state, running, past = max(own, default=0), self.initial, [], []
        final, slack = state, SLACK if tolerance is None else tolerance
        for time in sorted(own | {each.time for each in self.problem.timed_effects}):
            steps = [(name, duration) for start, name, duration in plan if start == time]
            try:
                events, state, running = self.happening(time, steps, state, running, slack)
            except Invalid:
                return None
            near = [event for when, event in past if time - when < (tolerance or 0)]
            if any(are_mutex(*pair) for pair in product(near, events)):
                return None
            past += [(time, event) for event in events]
            final = state if time <= makespan else final
        if not self.holds(self.problem.goal, self.with_derived(state), {}):
            return None
        return self.metric(final, makespan) if self.problem.metric else makespan

    def choices(self, state, durations):
        """The steps that could begin in a state, each on its own."""
        for name in self.actions:
            for duration in durations if self.is_durative(name) else [0]:
                try:
                    if self.is_durative(name):
                        self.start(0, name, duration, state, 0)
                    else:
                        self.instant(*self.actions[name], self.facts(state, 0))
                except (Invalid, KeyError, ZeroDivisionError):
                    continue
                yield name, duration

    def plans(self, horizon, durations, most_nodes):
        """Yields a plan for each state in which one can end, with up to two steps at each time.

        No action overlaps itself. It stops early if a time has too many nodes.
        """
        layer = {(self.initial, ()): []}
        for time in range(horizon + 1):
            later = {}
            for (state, running), plan in sorted(layer.items(), key=lambda e: -len(e[1])):
                busy = {each.name for each in running}
                free = [step for step in self.choices(state, durations) if step[0] not in busy]
                for steps in chain([()], combinations(free, 1), combinations(free, 2)):
                    if len({name for name, _ in steps}) == len(steps):
                        try:
                            _, after, still = self.happening(time, steps, state, running, 0)
                        except Invalid:
                            continue
                        key = after, tuple(sorted(still))
                        later.setdefault(key, plan + [(time, *step) for step in steps])
                if len(later) > most_nodes:
                    break
            yield from (plan for (_, running), plan in later.items() if not running)
            layer = later
