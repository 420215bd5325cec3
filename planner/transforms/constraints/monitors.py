"""Builds *monitors*: extra atoms that remember what a constraint needs to know of the past.

For example, `(sometime p)` gets an atom that is added once p has held. An action updates a monitor
from the state before it, so the plan needs no extra step, and the goal tests the last state itself.
Only the actions that may change a constraint's conditions take part, since repeating a state does
not affect the constraint.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from planner.model.actions import Action, HelperAction
from planner.model.constraints import Constraint, Preference
from planner.model.declarations import Signature
from planner.model.definitions import Axiom, Metric, Problem
from planner.model.formulas import (
    IS_VIOLATED,
    Add,
    And,
    Atom,
    Comparison,
    Delete,
    Effect,
    Formula,
    FunctionTerm,
    TypedName,
    Update,
    When,
    conjuncts,
)
from planner.model.solutions import action_of
from planner.model.traversal import numeric_parts, simple_effects, unconstrained, with_terms
from planner.transforms.constraints.formulas import (
    FALSE,
    NOWHERE,
    TRUE,
    Instances,
    all_of,
    any_of,
    changes,
    negated,
    reads,
    regressed,
    subject,
    touches,
)

_MOST_COPIED = 400  # the leaves of a condition, or the monitors, that each action gets a copy of

_Watched = list[Atom | FunctionTerm] | None


class Monitor(NamedTuple):
    """Holds what every state must meet (`safe`), what the last must meet, and guarded effects."""

    safe: Formula = TRUE
    final: Formula = TRUE
    updates: tuple[tuple[Formula, Effect], ...] = ()


def adding(atom: Atom) -> Add:
    return Add(NOWHERE, atom)


def deleting(atom: Atom) -> Delete:
    return Delete(NOWHERE, atom)


def increasing(term: FunctionTerm) -> Update:
    return Update(NOWHERE, "increase", term, Fraction(1))


def helper(
    name: str, precondition: Formula, *effects: Effect, meaning: str = "a constraint"
) -> HelperAction:
    """Returns a helper action. No name in a file has a slash, so it cannot clash with any."""
    return HelperAction(NOWHERE, f"/{name}", (), precondition, effects, (), meaning)


class Compilation:
    """Collects what is added to a problem. `monitored` builds the monitors into an action."""

    def __init__(self, problem: Problem, instances: Instances) -> None:
        self.plain = plain = unconstrained(problem)
        self.instances = instances
        self._monitors: list[Monitor] = []
        self._definitions: dict[Atom | FunctionTerm, Formula] = {}  # of the new derived atoms
        self.init, self.values = list(plain.init), dict(plain.values)
        self._predicates, self._functions = (
            dict(plain.domain.predicates),
            dict(plain.domain.functions),
        )
        self._axioms, self._derived = list(plain.domain.axioms), set(instances.derived)
        self._stratum = 1 + max((each.stratum for each in self._axioms), default=-1)
        self._clock: FunctionTerm | None = None
        self._horizon = Fraction(0)
        self.copied: dict[str, str] = {}  # the action that each copy stands for
        self.counts: dict[tuple[str, ...], FunctionTerm] = {}  # for terms of the metric

    def atom(self, role: str, parameters: tuple[TypedName, ...] = ()) -> Atom:
        name = f"{role}/{len(self._predicates)}"
        self._predicates[name] = Signature(NOWHERE, name, parameters)
        return Atom(NOWHERE, name, tuple(each.name for each in parameters))

    def counter(self, role: str) -> FunctionTerm:
        name = f"{role}/{len(self._functions)}"
        self._functions[name], self.values[name,] = Signature(NOWHERE, name, ()), Fraction(0)
        return FunctionTerm(NOWHERE, name, ())

    @cached_property
    def _may_fall(self) -> set[str]:
        """The predicates that are derived, or that something deletes."""
        domain, effects = self.plain.domain, [each.effect for each in self.plain.timed_effects]
        effects += [effect for action in domain.timeless_actions() for effect in action.effects]
        deleted = (each.atom for each in simple_effects(effects) if isinstance(each, Delete))
        return {atom.predicate for atom in deleted} | {axiom.predicate for axiom in domain.axioms}

    def stays_true(self, formula: Formula) -> bool:
        """Returns whether nothing can make the formula false again."""
        parts = conjuncts(formula)
        return all(isinstance(f, Atom) and f.predicate not in self._may_fall for f in parts)

    def uncopied(self, step: str) -> str:
        """Returns a step with the name of the action that its own is a copy of, if it is one."""
        name = action_of(step)
        return step.replace(name, self.copied.get(name, name), 1)

    def counting(self, metric: Metric | None, functions: tuple[str, ...]) -> Metric:
        """Returns the metric with a new counter for each term of these functions."""

        def counted(term: FunctionTerm) -> FunctionTerm:
            if term.function not in functions:
                return term
            if (key := (term.function, *term.terms)) not in self.counts:
                self.counts[key] = self.counter("-".join(key))
            return self.counts[key]

        assert metric is not None
        return replace(metric, expression=with_terms(metric.expression, counted))

    def paying(self, preference: Preference) -> Update:
        """Returns the effect that counts one violation."""
        return increasing(self.counts[IS_VIOLATED, preference.name])

    def two_valued(self, formula: Formula, parameters: tuple[TypedName, ...] = ()) -> Formula:
        """Returns an equivalent formula that is false, not undefined, if a fluent has no value."""
        return self._named(formula, parameters) if any(numeric_parts([formula])) else formula

    def _named(
        self, formula: Formula, parameters: tuple[TypedName, ...] = (), level: int = 0
    ) -> Atom:
        """Returns a new derived atom for the formula, which may read those of a lower level."""
        atom = self.atom("condition", parameters)
        self._axioms.append(
            Axiom(formula.span, atom.predicate, parameters, formula, self._stratum + level)
        )
        self._definitions[atom] = formula
        self._derived.add(subject(atom))
        return atom

    def is_long(self, formula: Formula) -> bool:
        """Returns whether the formula is too long for each action to have a copy of it."""
        return self.instances.size(formula) > _MOST_COPIED

    def monitor(self, constraint: Constraint, formulas: Sequence[Formula]) -> Monitor:
        """Returns the monitor of one instance. A time is a number of steps.

        A long condition that it must remember gets a derived atom, which all actions share.
        """
        may_name = constraint.operator not in ("", "at end", "always")
        short = [self._named(f) if may_name and self.is_long(f) else f for f in formulas]
        first, last = (*map(self.two_valued, short),) * (3 - len(short))
        match constraint.operator, constraint.times:
            case "" | "at end", _:
                return Monitor(final=first)
            case "always", _:
                return Monitor(safe=first)
            case "sometime", _:
                return self._sometime(first)
            case "within", (time,):
                return self._sometime(all_of(first, self._steps("<=", time)))
            case "hold-after", (time,):
                return Monitor(any_of(self._steps("<=", time - 1), first), first)
            case "hold-during", (start, end):
                final = any_of(self._steps(">=", end), first) if start < end else TRUE
                return Monitor(any_of(self._steps("<=", start - 1), final), final)
            case "at-most-once", _:
                seen, left = self.atom("has-held"), self.atom("has-stopped")
                updates = (first, adding(seen)), (all_of(seen, negated(first)), adding(left))
                return Monitor(any_of(negated(first), negated(left)), TRUE, updates)
            case "sometime-before", _:
                seen = self.atom("has-held")
                return Monitor(any_of(negated(first), seen), TRUE, ((last, adding(seen)),))
            case _:
                return self._sometime_after(first, last, constraint.times)

    def _sometime(self, formula: Formula) -> Monitor:
        seen = self.atom("has-held")
        return Monitor(TRUE, any_of(seen, formula), ((formula, adding(seen)),))

    def _sometime_after(
        self, first: Formula, last: Formula, times: tuple[Fraction, ...]
    ) -> Monitor:
        owed = self.atom("is-owed")
        waits = all_of(any_of(owed, first), negated(last))
        monitor = Monitor(TRUE, negated(waits), ((waits, adding(owed)), (last, deleting(owed))))
        if not times:
            return monitor
        waited = self.counter("waited")
        in_time = Comparison(NOWHERE, "<=", waited, times[0])
        reset = Update(NOWHERE, "assign", waited, Fraction(0))
        counting = (all_of(waits, in_time), increasing(waited)), (last, reset)
        return Monitor(in_time, monitor.final, monitor.updates + counting)

    def _steps(self, relation: str, time: Fraction) -> Comparison:
        """Returns a comparison of the step count with a time. Counting stops after the latest."""
        self._clock, self._horizon = self._clock or self.counter("steps"), max(self._horizon, time)
        return Comparison(NOWHERE, relation, self._clock, time)

    def is_immediate(self, monitor: Monitor) -> bool:
        """Returns whether `safe` can be regressed into preconditions: it has only basic atoms."""
        return all(
            is_atom and (is_atom, n) not in self._derived
            for is_atom, n in _subjects([monitor.safe])
        )

    def _watched(self, monitor: Monitor, is_exact: bool) -> _Watched:
        """Returns what the monitor depends on, or None if any step may matter to it.

        With `is_exact`, a new derived atom counts as what its formula reads.
        """
        formulas = [monitor.safe, *(condition for condition, _ in monitor.updates)]
        read = list(dict.fromkeys(reads(formulas)))
        is_counting = any(isinstance(each, FunctionTerm) for each in read)
        if is_exact:
            inner = [self._definitions[each] for each in read if each in self._definitions]
            read = [*(each for each in read if each not in self._definitions), *reads(inner)]
        if is_counting or not self._derived.isdisjoint(map(subject, read)):
            return None
        return read

    def include(self, monitor: Monitor) -> None:
        self._monitors.append(monitor)

    def index_monitors(self) -> None:
        """Prepares for `monitored` and `problem`, once all monitors are included."""
        self._watching = self._with_watched()
        self._readers: dict[tuple[bool, str] | None, list[int]] = {}  # None stands for any step
        for position, (_, read) in enumerate(self._watching):
            for each in [None] if read is None else set(map(subject, read)):
                self._readers.setdefault(each, []).append(position)

    def _with_watched(self) -> list[tuple[Monitor, _Watched]]:
        """Returns each monitor with what it watches.

        A monitor that any step may affect is tested by every action, which finds dead ends early.
        If there are too many of those, their dependencies are worked out more exactly, and the
        rest share one derived atom.
        """
        pairs = [(each, self._watched(each, False)) for each in self._monitors]
        if sum(read is None for _, read in pairs) <= _MOST_COPIED:
            return pairs
        pairs, shared = [], []
        for monitor in self._monitors:
            self.instances.poll()
            if (read := self._watched(monitor, True)) is None and not self.is_immediate(monitor):
                shared.append(monitor.safe)
                pairs += [(monitor._replace(safe=TRUE), None)] * bool(monitor.updates)
            else:
                pairs.append((monitor, read))
        if shared:
            pairs.append((Monitor(safe=self._named(all_of(*shared), level=1)), None))
        return pairs

    def monitored(self, action: Action) -> Action:
        """Returns the action with the conditions and the updates of the monitors."""
        conditions, effects = list[Formula](), list[Effect]()
        changed = {subject(what) for what, _ in changes(action.effects)}
        for number in sorted({n for each in (None, *changed) for n in self._readers.get(each, ())}):
            self.instances.poll()
            monitor, read = self._watching[number]
            own = [each for each in read or () if subject(each) in changed]
            if (matters := TRUE if read is None else touches(action.effects, own)) == FALSE:
                continue
            updates = [When(NOWHERE, condition, (effect,)) for condition, effect in monitor.updates]
            safe = monitor.safe
            if self.is_immediate(monitor):
                safe = regressed(safe, (*action.effects, *updates))
            conditions.append(any_of(negated(matters), safe))
            effects += [
                replace(each, condition=all_of(matters, each.condition)) for each in updates
            ]
        if self._clock is not None:
            effects.append(
                When(NOWHERE, self._steps("<=", self._horizon), (increasing(self._clock),))
            )
        precondition = And(action.precondition.span, (action.precondition, all_of(*conditions)))
        return replace(action, precondition=precondition, effects=(*action.effects, *effects))

    def problem(self, actions: Iterable[Action], goals: Iterable[Formula]) -> Problem:
        """Returns the problem with these actions, and with these goals beside its own."""
        plain = self.plain
        domain = replace(
            plain.domain,
            predicates=self._predicates,
            functions=self._functions,
            axioms=tuple(self._axioms),
            actions={each.name: each for each in actions},
        )
        goal = And(plain.goal.span, (plain.goal, all_of(*goals)))
        return replace(plain, domain=domain, init=tuple(self.init), values=self.values, goal=goal)


def _subjects(formulas: Iterable[Formula]) -> set[tuple[bool, str]]:
    return set(map(subject, reads(formulas)))
