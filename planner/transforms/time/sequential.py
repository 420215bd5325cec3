"""Turns a temporal problem into a sequential one, with no notion of time.

A durative action is either *compressed* into one step, or *split* into its start and its end, which
are called snap actions. Each timed literal is a step too, after the earlier ones on its atom.
"""

from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Literal, NamedTuple

from planner.model.actions import Action
from planner.model.declarations import Signature
from planner.model.definitions import Metric, Problem
from planner.model.formulas import (
    EQUALS,
    TOTAL_TIME,
    Add,
    And,
    Atom,
    Comparison,
    Delete,
    Effect,
    Forall,
    ForEach,
    Formula,
    FunctionTerm,
    Not,
    SimpleEffect,
    TypedName,
    When,
    conjuncts,
)
from planner.model.source import Span
from planner.model.subtypes import TypeHierarchy
from planner.model.time import DurationBound, DurativeAction, TimedEffect
from planner.model.traversal import function_terms, has_value, target_of
from planner.support.numbers import time_text
from planner.transforms.time import overlap
from planner.transforms.time.compression import NotCompressible, Regression, Unifier, compressed
from planner.transforms.time.durations import variants, without_duration
from planner.transforms.time.polarity import Needs, Way, both, moves
from planner.transforms.time.ranges import Ranges

Splitting = Literal["few", "envelopes", "all"]
StepKind = Literal["whole", "start", "end", "guard", "instant", "timed"]


class StepSchema(NamedTuple):
    """What an action of the sequential problem stands for.

    A *guard* changes nothing. It applies just when a split action runs and its invariant holds.
    `bounds` are those on the duration that this step fixes, to be read in the state before it.
    `variant` has the same value for the start, the end and the guard of one action.
    """

    kind: StepKind
    origin: DurativeAction | Action | TimedEffect
    bounds: tuple[DurationBound, ...] = ()
    variant: str = ""


class SequentialProblem:
    """Builds the sequential `problem`, the `schemas` of its actions and the set that is `split`.

    With "few", it splits only what cannot be compressed. Up to `copies` instances of one split
    action can overlap. With `ranges`, a duration that a condition or an effect uses stays
    undecided. `is_faithful` means that every valid plan that needs no more copies is kept, which a
    proof of unsolvability requires.
    """

    def __init__(
        self, temporal: Problem, splitting: Splitting, copies: int = 1, ranges: Ranges | None = None
    ) -> None:
        self.temporal, self.splitting = temporal, splitting
        self._copies, self._ranges = copies, ranges
        temporal = ranges.problem() if ranges else temporal
        domain = temporal.domain
        self.schemas: dict[str, StepSchema] = {}
        self.split: set[str] = set()
        self.running: set[str] = set()  # the predicates that say that a split action runs
        self._needs, self._unifier = Needs(self.temporal.domain.axioms), Unifier(temporal)
        effects = [e for action in self.temporal.domain.timeless_actions() for e in action.effects]
        effects += [each.effect for each in temporal.timed_effects]
        self._moved = both(moves(effects))
        if ranges:
            self._needs = Needs([*self.temporal.domain.axioms, *domain.axioms])
            self._moved |= {Way(name, True, up) for name in ranges.sides for up in (False, True)}
        self._changing = {way.name for way in self._moved if way.is_function}
        self._predicates = dict(domain.predicates)
        self._actions: dict[str, Action] = {}
        self._init, self._goals = list(temporal.init), [temporal.goal]
        self._upkeep: list[Effect] = []  # the effects that every step has
        for name, instant in domain.actions.items():
            self._add(name, instant, StepSchema("instant", self.temporal.domain.actions[name]))
        self._add_durative_actions()
        self._add_timed_effects()
        actions = {
            name: replace(action, effects=(*action.effects, *self._upkeep))
            for name, action in self._actions.items()
        }
        self.problem = replace(
            temporal,
            domain=replace(
                domain, predicates=self._predicates, actions=actions, durative_actions={}
            ),
            init=tuple(self._init),
            goal=And(temporal.goal.span, tuple(self._goals)),
            metric=_timeless(temporal.metric),
            timed_effects=(),
        )

    @property
    def is_faithful(self) -> bool:
        actions = self.temporal.domain.durative_actions.values()
        is_lossy = any(conjuncts(each.over_all) for action in actions for each in action.spanning)
        is_relaxation = self._ranges is not None and self._ranges.is_relaxation
        return self.splitting == "all" and is_relaxation and not is_lossy

    @property
    def may_need_ties(self) -> bool:
        """Whether some plan may keep an invariant only since two events come at the same time."""
        derived = {axiom.predicate for axiom in self.temporal.domain.axioms}
        actions = self.temporal.domain.durative_actions.values()
        for part in (part for action in actions for part in conjuncts(action.invariant)):
            atom = part.body if isinstance(part, Not) else part
            is_literal = isinstance(atom, Atom) and atom.predicate not in derived
            if not is_literal and self._needs.of(part) & self._moved:
                return True
        return bool(self._joint_starts or self._joint_ends)

    def _add_durative_actions(self) -> None:
        domain = self.temporal.domain
        wanted: Container[str] = domain.durative_actions
        self._joint_starts, self._joint_ends = set[str](), set[str]()
        if self.splitting == "all":
            self._joint_starts = overlap.starting_together(domain, self._needs)
            self._joint_ends = overlap.ending_together(domain, self._needs)
        elif self.splitting == "envelopes":
            outlasting = overlap.outlasting_timed_fluents(self.temporal, self._needs)
            wanted = overlap.envelopes(domain, self._needs) | outlasting
        else:
            wanted = ()
        for declared in domain.durative_actions.values():
            for number, (origin, copies) in enumerate(self._variants(declared), 1):
                name = origin.name if number == 1 else f"{origin.name} {number}"
                if origin.name in wanted or not self._add_whole(name, copies[0], origin):
                    self._add_copies(name, copies, origin)

    def _variants(
        self, action: DurativeAction
    ) -> Iterator[tuple[DurativeAction, list[DurativeAction]]]:
        """Yields the origin and the copies of each form of an action that does not use `?duration`.

        Each copy has its own function to remember the duration in.
        """
        ranges, count = self._ranges, self._copies
        instant = without_duration(action) if ranges and ranges.slack else None
        for origin in filter(None, (action, instant)):
            named = (replace(origin, name=f"{origin.name}{' again' * n}") for n in range(count))
            forms = [[ranges.durative(a)] if ranges else variants(a, self._changing) for a in named]
            for copies in zip(*forms, strict=True):
                usable = map(self._with_usable_duration, copies)
                yield origin, [replace(each, name=origin.name) for each in usable]

    def _add_copies(self, name: str, copies: list[DurativeAction], origin: DurativeAction) -> None:
        """Splits each copy. Only the first idle copy can start, or the last if all others run."""
        span, busy = origin.span, list[Formula]()
        for number, action in enumerate(copies):
            own = name + " again" * number
            running = self._declared(f"running {own}", action.parameters, span)
            is_idle = [Not(span, running)] * (number + 1 < len(copies))
            self._add_split(own, action, origin, running, [*busy, *is_idle])
            busy.append(running)

    def _add(self, name: str, action: Action, schema: StepSchema) -> None:
        precondition = And(action.span, (action.precondition, *self._as_val_types(action)))
        self._actions[name] = replace(action, name=name, precondition=precondition)
        self.schemas[name] = schema

    def _as_val_types(self, action: Action) -> Iterator[Formula]:
        """Yields conditions that allow an object only its last declared type, as VAL does.

        It yields none if all actions are split, since then no plan may be lost.
        """
        span = action.span
        for name, types in self.temporal.last_types.items() if self.splitting != "all" else ():
            for parameter in action.parameters:
                if (
                    TypeHierarchy(self.temporal.domain.types)
                    .ancestors(types)
                    .isdisjoint(parameter.types)
                ):
                    yield Not(span, Atom(span, EQUALS, (parameter.name, name)))

    def _declared(self, name: str, parameters: tuple[TypedName, ...], span: Span) -> Atom:
        self._predicates[name] = Signature(span, name, parameters)
        return Atom(span, name, tuple(each.name for each in parameters))

    def _with_usable_duration(self, action: DurativeAction) -> DurativeAction:
        """Adds the conditions that the duration has a value, and is not negative.

        Where it can, it uses a static predicate, which is far quicker to ground.
        """
        conditions: list[Formula] = []
        for bound in (each for each in action.bounds if not each.at_end):
            span, value, terms = (
                bound.span,
                bound.expression,
                list(function_terms(bound.expression)),
            )
            if self.splitting == "all" or any(term.function in self._changing for term in terms):
                least = value if bound.relation == ">=" else Fraction(0)
                is_plain = isinstance(value, Fraction) and value >= 0
                conditions += [] if is_plain else [Comparison(span, ">=", value, least)]
            else:
                conditions += map(self._has_value, terms)
        precondition = And(action.span, (action.start.precondition, *conditions))
        return replace(action, start=replace(action.start, precondition=precondition))

    def _has_value(self, term: FunctionTerm) -> Atom:
        name, span = f"has a value {term.function}", term.span
        if name not in self._predicates:
            self._declared(name, self.temporal.domain.functions[term.function].parameters, span)
            given = (key[1:] for key in self.temporal.values if key[0] == term.function)
            self._init += [Atom(span, name, objects) for objects in given]
        return Atom(span, name, term.terms)

    def _add_whole(self, name: str, action: DurativeAction, origin: DurativeAction) -> bool:
        """Adds the compressed action, and returns whether there is one."""
        regression = Regression(action, self._unifier, self._needs)
        with suppress(NotCompressible):
            bounds = tuple(
                replace(each, expression=regression.expression(each.expression, regression.types))
                if each.at_end
                else each
                for each in action.bounds
            )
            self._add(
                name, compressed(action, regression), StepSchema("whole", origin, bounds, name)
            )
        return name in self._actions

    def _add_split(
        self,
        name: str,
        action: DurativeAction,
        origin: DurativeAction,
        running: Atom,
        turn: list[Formula],
    ) -> None:
        span, start, end, invariant = action.span, action.start, action.end, action.invariant
        self.split.add(origin.name)
        self.running.add(running.predicate)
        self._goals.append(Forall(span, action.parameters, Not(span, running)))
        first, last = self._spanning_effects(name, action)
        held = () if origin.name in self._joint_ends else (invariant,)
        steps: list[tuple[StepKind, list[Formula], list[Effect]]] = [
            (
                "start",
                [start.precondition, *self._before_start(action), *turn],
                [*start.effects, *first, Add(span, running)],
            ),
            (
                "end",
                [running, *held, end.precondition],
                [*end.effects, *last, Delete(span, running)],
            ),
        ]
        if conjuncts(invariant):
            steps.append(("guard", [running, invariant], [Add(span, running)]))
        for kind, conditions, effects in steps:
            bounds = tuple(
                each for each in action.bounds if kind == ("end" if each.at_end else "start")
            )
            step = replace(start, precondition=And(span, tuple(conditions)), effects=tuple(effects))
            self._add(f"{kind} of {name}", step, StepSchema(kind, origin, bounds, name))

    def _before_start(self, action: DurativeAction) -> Iterator[Formula]:
        """Yields what must hold before the start, for the invariant to hold after it."""
        for part in conjuncts(action.invariant):
            regression = Regression(action, self._unifier, self._needs)
            if not self._needs.of(part) & self._moved:
                yield part
            elif action.name not in self._joint_starts:
                with suppress(NotCompressible):
                    regressed = regression.formula(part, regression.types)
                    yield from () if regression.assumed else (regressed,)

    def _spanning_effects(
        self, name: str, action: DurativeAction
    ) -> tuple[list[Effect], list[Effect]]:
        """Returns effects for the start and the end. A new predicate carries the condition over."""
        first, last = list[Effect](), list[Effect]()
        for number, each in enumerate(action.spanning, 1):
            span, variables = each.span, action.parameters + each.variables
            memory = self._declared(f"condition {number} of {name}", variables, span)
            first.append(
                ForEach(span, each.variables, (When(span, each.at_start, (Add(span, memory),)),))
            )
            happens = When(span, And(span, (memory, each.over_all, each.at_end)), each.effects)
            last.append(ForEach(span, each.variables, (happens, Delete(span, memory))))
            if conjuncts(each.over_all):
                forget = When(
                    span, And(span, (memory, Not(span, each.over_all))), (Delete(span, memory),)
                )
                self._upkeep.append(ForEach(span, variables, (forget,)))
        return first, last

    def _add_timed_effects(self) -> None:
        """Adds a step for each. The goal needs them all done, if it can depend on them."""
        in_goal = both(self._needs.of(self.temporal.goal))
        for subject, chain in chains(self.temporal).items():
            span = subject.span
            turns = [
                self._declared(f"{subject} set {n} times", (), span) for n in range(len(chain) + 1)
            ]
            self._init.append(turns[0])
            for timed, before, after in zip(chain, turns, turns[1:], strict=False):
                own = self._ranges.effects([timed.effect]) if self._ranges else [timed.effect]
                effects = (*own, Delete(span, before), Add(span, after))
                name = f"change of {subject} at {time_text(timed.time)}"
                self._add(
                    name,
                    Action(timed.span, name, (), before, effects, ()),
                    StepSchema("timed", timed),
                )
            if moves([chain[0].effect]) & in_goal:
                self._goals.append(turns[-1])


def chains(problem: Problem) -> dict[Atom | FunctionTerm, list[TimedEffect]]:
    """Returns the timed effects on each atom and fluent, in order of time."""
    found: dict[Atom | FunctionTerm, list[TimedEffect]] = {}
    for timed in problem.timed_effects:
        assert isinstance(timed.effect, SimpleEffect)
        found.setdefault(target_of(timed.effect), []).append(timed)
    return found


def _timeless(metric: Metric | None) -> Metric | None:
    """Returns the metric at a makespan of 1, or None if it depends on nothing else."""
    if metric is None or all(t.function == TOTAL_TIME for t in function_terms(metric.expression)):
        return None
    return replace(metric, expression=has_value(metric).left)
