"""Turns "do these two models ever differ?" into a planning problem.

Until they first differ, both are in the same state. So the problem is the reference, with a few
more actions that each reach the goal: one for each way in which the two could then part. Parts that
are written alike get none, so two equal models agree at once.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from math import prod

from planner.comparison.canonical import Side, Write
from planner.model.actions import Action
from planner.model.declarations import Signature, Type
from planner.model.definitions import Problem
from planner.model.formulas import (
    EQUALS,
    ROOT_TYPE,
    Add,
    And,
    Arithmetic,
    Atom,
    Comparison,
    Delete,
    Exists,
    Expression,
    Formula,
    Not,
    Or,
    TypedName,
    Update,
    conjuncts,
)
from planner.model.traversal import numeric_parts, numeric_parts_of
from planner.validation.semantics.arithmetic import renamed
from planner.validation.semantics.objects import ObjectsByType

WITNESS = "!"  # a step of a witness is (! NUMBER ACTION OBJECT ...), with no ACTION for the goal

_OPERATORS = {"increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/"}


class Witnesses:
    """`problem` has a plan if the two differ, or is None if they are written alike.

    The converse fails only for unusual numeric effects. Then a witness is a mere suspicion.
    """

    def __init__(self, reference: Problem, model: Problem) -> None:
        self._span = reference.span
        self._ranges: dict[frozenset[str], str] = {}
        self._actions: dict[str, Action] = {}
        self._done = Atom(self._span, "! done", ())
        first, second = Side(reference, self._ranges, ""), Side(model, self._ranges, "")
        if set(first.rules()) != set(second.rules()):
            second = Side(model, self._ranges, "model ")
        self._sides = first, second
        goals = [side.formula(side.problem.goal, {}) for side in self._sides]
        if goals[0] != goals[1]:
            self._add("", (), self._differ(*goals))
        for name in {**reference.domain.actions, **model.domain.actions}:
            self._compare(name)
        self.problem = self._assembled() if self._actions else None

    def _add(self, name: str, parameters: tuple[TypedName, ...], *conditions: Formula) -> None:
        step, effect = f"{WITNESS} {len(self._actions)} {name}".strip(), Add(self._span, self._done)
        self._actions[step] = Action(
            self._span, step, parameters, self._all(conditions), (effect,), ()
        )

    def _all(self, parts: Iterable[Formula]) -> Formula:
        return And(self._span, tuple(parts))

    def _not(self, formula: Formula) -> Formula:
        return Not(self._span, formula)

    def _differ(self, one: Formula, other: Formula) -> Formula:
        return Or(
            self._span, (self._all([one, self._not(other)]), self._all([other, self._not(one)]))
        )

    def _compare(self, name: str) -> None:
        actions = [side.problem.domain.actions.get(name) for side in self._sides]
        heads = [
            side.declared(a.parameters if a else (), {})
            for side, a in zip(self._sides, actions, strict=True)
        ]
        needs = [
            conjuncts(side.formula(action.precondition, scope)) if action else []
            for side, action, (_, scope) in zip(self._sides, actions, heads, strict=True)
        ]
        is_shared = all(actions) and len(heads[0][0]) == len(heads[1][0])
        for own, other in ((0, 1), (1, 0)):
            parameters = heads[own][0]
            if actions[own] is not None and not is_shared:
                self._add(name, parameters, *needs[own])
            elif is_shared:
                narrower = [self._has_type(p) for p in heads[other][0] if p not in parameters]
                for part in [*narrower, *(p for p in needs[other] if p not in needs[own])]:
                    self._add(name, parameters, *needs[own], *self._fails(part))
        if is_shared and actions[0] is not None and actions[1] is not None:
            scopes = heads[0][1], heads[1][1]
            for variables, condition in self._effects_differ((actions[0], actions[1]), scopes):
                self._add(name, heads[0][0] + variables, *needs[0], condition)

    def _fails(self, part: Formula) -> list[Formula]:
        """Returns what shows that a condition fails.

        A comparison may also fail by being undefined.
        """
        return [] if any(numeric_parts([part])) and self._may_be_undefined else [self._not(part)]

    @cached_property
    def _may_be_undefined(self) -> bool:
        """Whether a comparison and its negation could both be false."""
        for side in self._sides:
            problem, objects = side.problem, ObjectsByType(side.problem)
            given = Counter(term[0] for term in problem.values)
            for name, declared in problem.domain.functions.items():
                if given[name] < prod(len(objects.of_type(p.types)) for p in declared.parameters):
                    return True
            if any("(/ " in str(part) for part in numeric_parts_of(problem.domain, problem)):
                return True
        return False

    def _has_type(self, variable: TypedName) -> Formula:
        same = Atom(self._span, EQUALS, ("? same", variable.name))
        return Exists(self._span, (replace(variable, name="? same"),), same)

    def _effects_differ(
        self, actions: tuple[Action, Action], scopes: tuple[dict[str, str], dict[str, str]]
    ) -> Iterator[tuple[tuple[TypedName, ...], Formula]]:
        def writes(stem: str) -> list[list[Write]]:
            triples = zip(self._sides, actions, scopes, strict=True)
            return [
                list(side.writes(action.effects, scope, stem)) for side, action, scope in triples
            ]

        outer, inner = writes("? outer"), writes("? inner")
        counts = [Counter(each) for each in outer]
        for write in {**(counts[0] - counts[1]), **(counts[1] - counts[0])}:
            conditions = sorted(write.conditions, key=str)
            rivals = [[w for w in each if w.subject == write.subject] for each in inner]
            if isinstance(write.effect, Update):
                conditions += self._values_differ(write.effect, rivals)
            else:
                atom = write.effect.atom
                conditions.append(self._differ(*(self._afterwards(atom, each) for each in rivals)))
            yield write.variables, self._all(conditions)
        costs = [
            sorted((renamed(cost, scope) for cost in action.costs), key=str)
            if side.problem.minimises_cost
            else [Fraction(1)]
            for side, action, scope in zip(self._sides, actions, scopes, strict=True)
        ]
        if costs[0] != costs[1]:
            sums = [
                Arithmetic(self._span, "+", (Fraction(0), Fraction(0), *each)) for each in costs
            ]
            yield (), self._all(self._fails(Comparison(self._span, "=", *sums)))

    def _afterwards(self, atom: Atom, writes: list[Write]) -> Formula:
        """Returns the condition under which the atom holds after these effects."""
        happen: dict[type, list[Formula]] = {Add: [], Delete: []}
        for variables, conditions, effect in writes:
            assert not isinstance(effect, Update)
            pairs = zip(effect.atom.terms, atom.terms, strict=True)
            same = [Atom(self._span, EQUALS, pair) for pair in pairs if pair[0] != pair[1]]
            body = self._all([*same, *sorted(conditions, key=str)])
            happen[type(effect)].append(Exists(self._span, variables, body) if variables else body)
        stays = self._all([atom, *map(self._not, happen[Delete])])
        return Or(self._span, (*happen[Add], stays))

    def _values_differ(self, update: Update, rivals: list[list[Write]]) -> list[Formula]:
        """Compares the new values, if each side has one plain update of that fluent at most."""
        values: list[Expression] = []
        for writes in rivals:
            if len(writes) > 1 or any(w.variables or w.conditions for w in writes):
                return []
            value: Expression = update.target
            for own in (w.effect for w in writes):
                if not isinstance(own, Update) or own.target != update.target:
                    return []
                operator = _OPERATORS.get(own.operation)
                value = (
                    Arithmetic(self._span, operator, (value, own.value)) if operator else own.value
                )
            values.append(value)
        return self._fails(Comparison(self._span, "=", *values))

    def _assembled(self) -> Problem:
        reference, model = (side.problem for side in self._sides)
        span, domain = self._span, reference.domain
        extra = [rule for rule in self._sides[1].rules() if rule.predicate.startswith("model ")]
        predicates = {**model.domain.predicates, **domain.predicates}
        predicates |= {r.predicate: Signature(span, r.predicate, r.parameters) for r in extra}
        predicates[self._done.predicate] = Signature(span, self._done.predicate, ())
        objects = {
            name: replace(
                each,
                types=(*each.types, *(t for members, t in self._ranges.items() if name in members)),
            )
            for name, each in reference.objects.items()
        }
        domain = replace(
            domain,
            types={
                **domain.types,
                **{t: Type(span, t, (ROOT_TYPE,)) for t in self._ranges.values()},
            },
            predicates=predicates,
            functions={**model.domain.functions, **domain.functions},
            actions={**domain.actions, **self._actions},
            axioms=(*domain.axioms, *extra),
        )
        return replace(
            reference,
            domain=domain,
            objects=objects,
            goal=self._done,
            minimises_cost=False,
            initial_cost=Fraction(0),
            metric=None,
        )
