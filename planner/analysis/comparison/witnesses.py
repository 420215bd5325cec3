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

from planner.analysis.comparison.canonical import Side, Write
from planner.analysis.comparison.objectives import are_judged_alike, value_in_state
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
from planner.model.subtypes import ObjectsByType
from planner.model.traversal import (
    numeric_parts,
    numeric_parts_of,
    renamed,
    result_of,
    signed_leaves,
)
from planner.support.budget import Budget

WITNESS = "!"  # a step of a witness is (! NUMBER ACTION OBJECT ...), with no ACTION for an end

_ONE_STEP = (Fraction(1),)


class Witnesses:
    """Builds a `problem` that has a plan if the models differ, or None if they are written alike.

    A plan may exist though they agree, but only with unusual numeric effects, undefined numbers, or
    metrics that depend on the steps taken. So each plan has to be confirmed.
    """

    def __init__(self, reference: Problem, model: Problem, budget: Budget) -> None:
        self._span, self._budget = reference.span, budget
        self._ranges: dict[frozenset[str], str] = {}
        self._actions: dict[str, Action] = {}
        self._done = Atom(self._span, "! done", ())
        first, second = (Side(each, self._ranges, "", budget) for each in (reference, model))
        if set(first.rules()) != set(second.rules()):
            second = Side(model, self._ranges, "model ", budget)
        self._sides = first, second
        goals = [side.formula(side.problem.goal, {}) for side in self._sides]
        if goals[0] != goals[1]:
            self._add("", (), self._differ(*goals))
        if not are_judged_alike(reference, model):
            one, other = value_in_state(reference), value_in_state(model)
            if one is None or other is None:
                self._add("", ())
            else:
                self._add("", (), *self._fails(Comparison(self._span, "=", one, other)))
        for name in {**reference.domain.actions, **model.domain.actions}:
            self._compare(name)
        self.problem = self._assembled() if self._actions else None

    def _add(self, name: str, parameters: tuple[TypedName, ...], *conditions: Formula) -> None:
        self._budget.poll()
        step, effect = f"{WITNESS} {len(self._actions)} {name}".strip(), Add(self._span, self._done)
        costs = _ONE_STEP if name else ()  # the goal and the metric differ with no further step
        self._actions[step] = Action(
            self._span, step, parameters, self._all(conditions), (effect,), costs
        )

    def _all(self, parts: Iterable[Formula]) -> Formula:
        return And(self._span, tuple(parts))

    def _not(self, formula: Formula) -> Formula:
        return Not(self._span, formula)

    def _differ(self, one: Formula, other: Formula) -> Formula:
        if self._may_be_undecided(one) or self._may_be_undecided(other):
            return self._all([])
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
                known = set(needs[own])
                for part in [*narrower, *(p for p in needs[other] if p not in known)]:
                    self._add(name, parameters, *needs[own], *self._fails(part))
        if is_shared and actions[0] is not None and actions[1] is not None:
            scopes = heads[0][1], heads[1][1]
            for variables, condition in self._effects_differ((actions[0], actions[1]), scopes):
                self._add(name, heads[0][0] + variables, *needs[0], condition)

    def _fails(self, part: Formula) -> list[Formula]:
        """Returns the negation of a condition, or no condition if both could be false."""
        return [] if self._may_be_undecided(part) else [self._not(part)]

    def _may_be_undecided(self, formula: Formula) -> bool:
        """Returns whether a condition and its negation could both be false."""
        is_numeric = any(
            isinstance(leaf, Comparison) or leaf.predicate in self._derived_from_numbers
            for leaf, _ in signed_leaves(formula)
        )
        return is_numeric and self._may_be_undefined

    @cached_property
    def _derived_from_numbers(self) -> set[str]:
        """The derived predicates that may rest on a comparison."""
        rules = [rule for side in self._sides for rule in side.rules()]
        has_numbers = any(numeric_parts(rule.body for rule in rules))
        return {rule.predicate for rule in rules if has_numbers}

    @cached_property
    def _may_be_undefined(self) -> bool:
        """Whether some number may lack a value, or be divided by zero."""
        for side in self._sides:
            problem, objects = side.problem, ObjectsByType(side.problem)
            given = Counter(term[0] for term in problem.values)
            for name, declared in problem.domain.functions.items():
                self._budget.poll()
                if given[name] < prod(len(objects.of_type(p.types)) for p in declared.parameters):
                    return True
            parts = [*numeric_parts_of(problem.domain, problem), value_in_state(problem)]
            if any(text.startswith("(scale-down ") or "(/ " in text for text in map(str, parts)):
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
            self._budget.poll()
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
                value = result_of(own, value)
            values.append(value)
        return self._fails(Comparison(self._span, "=", *values))

    def _assembled(self) -> Problem:
        reference, model = (side.problem for side in self._sides)
        span, domain = self._span, reference.domain
        extra = [rule for rule in self._sides[1].rules() if rule.predicate.startswith("model ")]
        predicates = {**model.domain.predicates, **domain.predicates}
        predicates |= {r.predicate: Signature(span, r.predicate, r.parameters) for r in extra}
        predicates[self._done.predicate] = Signature(span, self._done.predicate, ())
        ranges_of: dict[str, list[str]] = {name: [] for name in reference.objects}
        for members, kind in self._ranges.items():
            self._budget.poll()
            for name in members:
                ranges_of[name].append(kind)
        objects = {
            name: replace(each, types=(*each.types, *ranges_of[name]))
            for name, each in reference.objects.items()
        }
        steps = {name: replace(each, costs=_ONE_STEP) for name, each in domain.actions.items()}
        domain = replace(
            domain,
            types={
                **domain.types,
                **{t: Type(span, t, (ROOT_TYPE,)) for t in self._ranges.values()},
            },
            predicates=predicates,
            functions={**model.domain.functions, **domain.functions},
            actions={**steps, **self._actions},
            axioms=(*domain.axioms, *extra),
        )
        return replace(
            reference,
            domain=domain,
            objects=objects,
            goal=self._done,
            minimises_cost=True,
            initial_cost=Fraction(0),
            metric=None,
        )
