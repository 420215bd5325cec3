"""Finds what each event reads and writes, so that only events that interfere are ordered.

A *resource* is a ground atom or fluent. It has several *slots*, and each holds the earliest time at
which a later event may use the resource in one way. An event *waits for* a slot if it cannot come
before that time. It *marks* a slot if it raises that time to its own, perhaps plus a gap.

For example, an event that reads `(open door)` waits for that atom's TO_READ. It marks TO_ADD and
TO_DELETE with a gap, so a later step that closes the door is scheduled after it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from planner.grounding.datalog.conditions import (
    Compared,
    Condition,
    Literal,
    Operation,
    Quantified,
    Quantity,
    Scope,
    Types,
    parts_of,
)
from planner.grounding.datalog.database import Binding, Database, Objects, bind
from planner.model.actions import Action
from planner.model.definitions import Problem
from planner.model.formulas import DURATION, Add, Effect, ForEach, Formula, Update, When
from planner.model.time import DurativeAction
from planner.model.traversal import ADDITIVE, all_effects
from planner.solvers.time.constants import FIRST_SLOT
from planner.transforms.time.polarity import moves

Resource = tuple[str, bool, Objects]  # a predicate or a function, whether it is the latter, objects

# Each resource has six slots. They hold the earliest time to read it, to add to it, to make it
# true, to delete from it, to make it false, and to rely on it in an invariant.
TO_READ, TO_ADD, TO_MAKE, TO_DELETE, TO_BREAK, TO_HOLD, SLOTS_PER_RESOURCE = range(7)

# The ways to use it. An increase is an ADD, and an assignment is an ADD and a DELETE. An effect on
# an atom also MAKEs or BREAKs it, except for a delete that the same event undoes.
READ, ADD, MAKE, DELETE, BREAK, HOLD, KEEP_TRUE, KEEP_FALSE = range(8)

# For each way: the slot that it waits for, those that it marks with a gap, and those without.
_RULES = {
    READ: (TO_READ, (TO_ADD, TO_DELETE), ()),
    ADD: (TO_ADD, (TO_READ, TO_DELETE), (TO_HOLD,)),
    MAKE: (TO_MAKE, (), ()),
    DELETE: (TO_DELETE, (TO_READ, TO_ADD), (TO_HOLD,)),
    BREAK: (TO_BREAK, (), ()),
    HOLD: (TO_HOLD, (), (TO_ADD, TO_DELETE)),
    KEEP_TRUE: (TO_HOLD, (), (TO_BREAK,)),
    KEEP_FALSE: (TO_HOLD, (), (TO_MAKE,)),
}


class Use(NamedTuple):
    """Says how an action uses an atom or a fluent, for all values of the `quantified` variables."""

    way: int
    literal: Literal
    is_function: bool
    quantified: dict[str, Types]
    is_conditional: bool = False


@dataclass
class Footprint:
    """The uses of an action at its start, in between, and at its end."""

    first: list[Use] = field(default_factory=list)
    during: list[Use] = field(default_factory=list)
    last: list[Use] = field(default_factory=list)


class Footprints:
    """Finds the footprint of an action schema, without the static atoms and fluents.

    If `effects_commute` is false, two adds of one atom interfere, and so do two deletes.
    """

    def __init__(self, problem: Problem, objects: dict[str, int], effects_commute: bool) -> None:
        self._effects_commute = effects_commute
        self.derived = {axiom.predicate for axiom in problem.domain.axioms}
        self._changing = {(way.name, way.is_function) for way in moves(all_effects(problem))}
        self._changing.update((name, False) for name in self.derived)
        self._objects = objects

    def of(self, action: Action | DurativeAction) -> Footprint:
        scope, footprint = Scope(self._objects, {}, {}).declare(action.parameters)[0], Footprint()
        if isinstance(action, Action):
            footprint.first += self._of_event(action, scope)
            return footprint
        footprint.first += self._of_event(action.start, scope)
        footprint.last += self._of_event(action.end, scope)
        for bound in action.bounds:
            uses = footprint.last if bound.at_end else footprint.first
            uses += self._in_quantity(scope.quantity(bound.expression), READ, {})
        for part in parts_of(scope.condition(action.invariant), conjunctive=True):
            way = HOLD
            if isinstance(part, Literal) and part.predicate not in self.derived:
                way = KEEP_TRUE if part.positive else KEEP_FALSE
            footprint.during += self.in_condition(part, way, {})
        for each in action.spanning:
            inner, variables = scope.declare(each.variables)
            footprint.first += self._read(each.at_start, inner, variables)
            footprint.during += self._read(each.over_all, inner, variables)
            footprint.last += self._read(each.at_end, inner, variables)
            footprint.last += self._of_effects(each.effects, inner, variables, True)
        return footprint

    def _of_event(self, event: Action, scope: Scope) -> list[Use]:
        return [
            *self._read(event.precondition, scope, {}),
            *self._of_effects(event.effects, scope, {}, False),
        ]

    def _read(self, formula: Formula, scope: Scope, quantified: dict[str, Types]) -> Iterator[Use]:
        return self.in_condition(scope.condition(formula), READ, quantified)

    def in_condition(
        self, condition: Condition, way: int, quantified: dict[str, Types]
    ) -> Iterator[Use]:
        if isinstance(condition, Literal):
            yield from self._use(way, condition, False, quantified)
        elif isinstance(condition, Compared):
            for side in (condition.left, condition.right):
                yield from self._in_quantity(side, way, quantified)
        else:
            inner = (
                {**quantified, **condition.variables}
                if isinstance(condition, Quantified)
                else quantified
            )
            for part in condition.parts:
                yield from self.in_condition(part, way, inner)

    def _in_quantity(
        self, quantity: Quantity, way: int, quantified: dict[str, Types]
    ) -> Iterator[Use]:
        if isinstance(quantity, Literal) and quantity.predicate != DURATION:
            yield from self._use(way, quantity, True, quantified)
        elif isinstance(quantity, Operation):
            for operand in quantity.operands:
                yield from self._in_quantity(operand, way, quantified)

    def _of_effects(
        self,
        effects: Iterable[Effect],
        scope: Scope,
        quantified: dict[str, Types],
        is_conditional: bool,
    ) -> Iterator[Use]:
        for effect in effects:
            if isinstance(effect, When):
                yield from self._read(effect.condition, scope, quantified)
                yield from self._of_effects(effect.effects, scope, quantified, True)
            elif isinstance(effect, ForEach):
                inner, variables = scope.declare(effect.variables)
                yield from self._of_effects(
                    effect.effects, inner, quantified | variables, is_conditional
                )
            elif isinstance(effect, Update):
                yield from self._in_quantity(scope.quantity(effect.value), READ, quantified)
                target = Literal(effect.target.function, scope.terms(effect.target.terms))
                for way in (ADD,) if effect.operation in ADDITIVE else (ADD, DELETE):
                    yield from self._use(way, target, True, quantified, is_conditional)
            else:
                own = (ADD, MAKE) if isinstance(effect, Add) else (DELETE, BREAK)
                for way in own if self._effects_commute else (ADD, DELETE, own[1]):
                    yield from self._use(
                        way, scope.literal(effect.atom), False, quantified, is_conditional
                    )

    def _use(
        self,
        way: int,
        literal: Literal,
        is_function: bool,
        quantified: dict[str, Types],
        is_conditional: bool = False,
    ) -> Iterator[Use]:
        if (literal.predicate, is_function) in self._changing:
            own = {name: quantified[name] for name in literal.free if name in quantified}
            yield Use(way, literal, is_function, own, is_conditional)


class Slots:
    """Numbers the slots of each resource, as the resources come up. `count` is the next number."""

    def __init__(self, problem: Problem, footprints: Footprints, database: Database) -> None:
        self.count = FIRST_SLOT
        self.first_slot: dict[Resource, int] = {}
        self.new: list[Resource] = []
        self._problem, self._footprints, self._database = problem, footprints, database

    def of(self, resource: Resource) -> int:
        if resource not in self.first_slot:
            self.first_slot[resource] = self.count
            self.count += SLOTS_PER_RESOURCE
            self.new.append(resource)
        return self.first_slot[resource]

    def ground(self, uses: Iterable[Use], binding: Binding) -> set[tuple[int, int]]:
        """Grounds uses to pairs of a way and a first slot. A derived atom uses its rules too."""
        found: dict[tuple[int, Resource], None] = {}
        waiting, made = [(uses, binding)], set[Resource]()
        for uses, binding in waiting:
            for way, literal, is_function, quantified, is_conditional in uses:
                self._database.meter.spend(300)
                for inner in self._database.instances(quantified, (), binding):
                    objects = bind(literal.terms, inner)
                    key = way, (literal.predicate, is_function, objects)
                    if key not in found and not is_function:
                        for variables, body in self._rules.get((literal.predicate, way), ()):
                            waiting.append((body, dict(zip(variables, objects, strict=True))))
                    found[key] = None
                    made.update([key[1]] if way == MAKE and not is_conditional else ())
        return {(way, self.of(each)) for way, each in found if way != BREAK or each not in made}

    @cached_property
    def _rules(self) -> dict[tuple[str, int], list[tuple[list[str], list[Use]]]]:
        rules: dict[tuple[str, int], list[tuple[list[str], list[Use]]]] = {}
        numbers = {name: number for number, name in enumerate(self._database.object_names)}
        for axiom in self._problem.domain.axioms:
            scope, variables = Scope(numbers, {}, {}).declare(axiom.parameters)
            body = scope.condition(axiom.body)
            for way in (READ, HOLD):
                uses = list(self._footprints.in_condition(body, way, {}))
                rules.setdefault((axiom.predicate, way), []).append((list(variables), uses))
        return rules


def waits_of(uses: Iterable[tuple[int, int]]) -> set[int]:
    return {first + _RULES[way][0] for way, first in uses}


def marks_of(uses: Iterable[tuple[int, int]]) -> set[int]:
    return {
        2 * (first + slot) + has_gap
        for way, first in uses
        for has_gap, slots in ((1, _RULES[way][1]), (0, _RULES[way][2]))
        for slot in slots
    }
