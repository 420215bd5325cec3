"""Represents a problem as lists of literals over numbered objects and free variables."""

from collections.abc import Iterable, Iterator
from math import inf

from planner.grounding.datalog.conditions import (
    Literal,
    Scope,
    parts_of,
)
from planner.model.actions import Action
from planner.model.definitions import Axiom, Problem
from planner.model.features import STRIPS, features_of
from planner.model.formulas import (
    EQUALS,
    Add,
    Effect,
    ForEach,
    FunctionTerm,
    Update,
    When,
)
from planner.model.traversal import (
    ADDITIVE,
    has_value,
    nested,
    numeric_parts_of,
    terms_in_divisors,
    terms_read,
)
from planner.solvers.lifted.conditions import FALSE, Conditions, Place, Schema
from planner.support.meter import Meter


class LiftedProblem:
    """A sequential problem as schemas.

    `goal` has the ground literals that actions change directly, and `goal_tests` the others. The
    `achievers` are the actions, and then each once more with the condition of one of its effects.
    `rules` has a list for each stratum.
    """

    def __init__(self, problem: Problem, meter: Meter) -> None:
        self.problem, self._meter = problem, meter
        self.objects = {name: number for number, name in enumerate(problem.objects)}
        self.is_strips = features_of(problem).keys() <= STRIPS
        self.conditions = Conditions(problem, meter)
        self.members = self.conditions.members
        limits: tuple[float, float] = (inf, inf) if self.is_strips else meter.tuning.most_spelt_out
        self._most, self._most_goals = limits
        groups = [list(self._schemas(each)) for each in problem.domain.actions.values()]
        groups = [each for each in groups if FALSE not in each[0].precondition]
        self.actions = [each[0] for each in groups]
        self.achievers = self.actions + [schema for each in groups for schema in each[1:]]
        self.rules: list[list[Schema]] = []
        for axiom in problem.domain.axioms:
            self.rules += [[] for _ in range(axiom.stratum + 1 - len(self.rules))]
            self.rules[axiom.stratum] += self._rules(axiom)
        self.writers: dict[tuple[str, bool], list[tuple[Schema, Literal]]] = {}
        for action in self.achievers:
            for effect in (
                e for e in action.effects if e.predicate not in self.conditions.formulas
            ):
                way = effect.predicate, effect.positive
                self.writers.setdefault(way, []).append((action, effect))
        self.fluents = {predicate for predicate, _ in self.writers}
        self.goal, self.goal_tests = self._goals()

    def initial_atoms(self) -> Iterator[tuple[str, Iterable[int]]]:
        number = self.objects.__getitem__
        for atom in self.problem.init:
            yield atom.predicate, map(number, atom.terms)
        for function, *objects in self.problem.values if self.problem.minimises_cost else ():
            yield f"(cost {function})", map(number, objects)
        for name, types in self.conditions.types.items():
            yield from ((name, (member,)) for member in self.members(types))
        yield from ((EQUALS, (each, each)) for each in range(len(self.objects)))

    def counters(self) -> set[str]:
        """Returns the functions that are only added to, and whose values no plan depends on."""
        problem, needed = self.problem, set[str]()
        for part in numeric_parts_of(problem.domain, problem):
            needed.update(each.function for each in terms_read(part))
            if isinstance(part, Update) and part.operation not in ADDITIVE:
                needed.add(part.target.function)
        if problem.metric is not None:
            needed.update(each.function for each in terms_in_divisors(problem.metric.expression))
        return set(problem.domain.functions) - needed

    def _schemas(self, action: Action) -> Iterator[Schema]:
        """Yields an action, and then its other forms as an achiever."""
        self._meter.budget.poll()
        conditions = self.conditions
        scope, variables = Scope(self.objects, {}, {}).declare(action.parameters)
        place, condition = Place(scope.types, self._most), scope.condition(action.precondition)
        static = [
            Literal(f"(cost {cost.function})", scope.terms(cost.terms))
            for cost in (action.costs if self.problem.minimises_cost else ())
            if isinstance(cost, FunctionTerm)
        ]
        static += conditions.typed(variables)
        precondition = tuple(dict.fromkeys([*conditions.literals(condition, place), *static]))
        conditional: list[Schema] = []
        outer = Schema(action.name, variables, len(variables), ())
        effects = tuple(dict.fromkeys(self._effects(action.effects, scope, outer, conditional)))
        whole = outer._replace(
            precondition=precondition, effects=effects, conditional=tuple(conditional)
        )
        yield whole
        formulas = conditions.formulas
        for part in conditional:
            literals = tuple(each for each in part.effects if each.predicate not in formulas)
            yield whole._replace(
                variables=part.variables,
                precondition=precondition + part.precondition,
                effects=effects + literals,
            )

    def _effects(
        self, effects: Iterable[Effect], scope: Scope, outer: Schema, conditional: list[Schema]
    ) -> Iterator[Literal]:
        """Yields the effects that the `outer` schema has. Any others go into `conditional`."""
        conditions = self.conditions
        for effect in effects:
            if isinstance(effect, When):
                place = Place(scope.types, self._most)
                more = conditions.literals(scope.condition(effect.condition), place)
                inner = outer._replace(precondition=(*outer.precondition, *more))
                self._add_conditional(effect.effects, scope, inner, conditional)
            elif isinstance(effect, ForEach):
                within, variables = scope.declare(effect.variables)
                inner = outer._replace(
                    variables={**outer.variables, **variables},
                    precondition=(*outer.precondition, *conditions.typed(variables)),
                )
                is_plain = not any(isinstance(e, When | Update) for e in nested(effect.effects))
                if is_plain and conditions.size(variables) <= self._most:
                    literals = list(self._effects(effect.effects, within, inner, conditional))
                    yield from conditions.spelt_out(literals, variables)
                else:
                    self._add_conditional(effect.effects, within, inner, conditional)
            elif isinstance(effect, Update):
                sides = scope.quantity(effect.target), scope.quantity(effect.value)
                yield conditions.formula(effect.operation, *sides, True)
            else:
                yield scope.literal(effect.atom, isinstance(effect, Add))

    def _add_conditional(
        self, effects: Iterable[Effect], scope: Scope, schema: Schema, conditional: list[Schema]
    ) -> None:
        if own := tuple(self._effects(effects, scope, schema, conditional)):
            conditional.append(schema._replace(effects=own))

    def _rules(self, axiom: Axiom) -> Iterator[Schema]:
        scope, variables = Scope(self.objects, {}, {}).declare(axiom.parameters)
        head = Literal(axiom.predicate, tuple(variables))
        first = head._replace(positive=False), *self.conditions.typed(variables)
        for body in parts_of(scope.condition(axiom.body), False):
            rule = self.conditions.schema(body, Place(scope.types, self._most), variables)
            yield rule._replace(precondition=first + rule.precondition, effects=(head,))

    def _goals(self) -> tuple[list[Literal], list[Literal]]:
        problem, scope = self.problem, Scope(self.objects, {}, {})
        formulas, place = [problem.goal], Place(scope.types, self._most_goals, True)
        if problem.metric is not None:
            value = has_value(problem.metric)
            formulas += [value] * (
                not self.conditions.is_defined(scope.quantity(value.left), place)
            )
        parts = (self.conditions.literals(scope.condition(each), place) for each in formulas)
        literals = dict.fromkeys(literal for each in parts for literal in each)
        derived = {each.predicate for each in problem.domain.axioms}
        tested = {*derived, *self.conditions.tests, *self.conditions.formulas}
        goal = [each for each in literals if each.predicate not in tested]
        tests = [each for each in literals if each.predicate in tested]
        return goal, tests + list(self._last_step(*goal) if len(goal) == 1 else ())

    def _last_step(self, goal: Literal) -> Iterator[Literal]:
        """Yields "the goal or this" for each precondition, if one ground action ends all plans.

        The goal implies these. To count them guides a search where the goal only says "done".
        """
        writers = self.writers.get((goal.predicate, goal.positive), [])
        if len(writers) != 1 or self.is_strips:
            return
        [(schema, effect)] = writers
        pairs = zip(effect.terms, goal.terms, strict=True)
        values = {term: value for term, value in pairs if isinstance(term, str)}
        if values.keys() == schema.variables.keys():
            tests = self.conditions.tests
            for each in (e.substituted(values) for e in schema.precondition):
                name = f"(test {len(tests)})"
                tests[name] = [Schema("", {}, 0, (one,)) for one in (goal, each)]
                yield Literal(name, ())

    def may_be_same(self, one: Literal, of_one: Schema, other: Literal, of_other: Schema) -> bool:
        """Returns whether two literals of two actions can be about one atom, by their types."""
        if one.predicate != other.predicate:
            return False
        for left, right in zip(one.terms, other.terms, strict=True):
            objects = (
                self.members(of_one.variables[left]) if isinstance(left, str) else {left: None}
            )
            others = self.members(of_other.variables[right]) if isinstance(right, str) else (right,)
            if objects.keys().isdisjoint(others):
                return False
        return True

    def may_be_achieved(self, literal: Literal, action: Schema) -> bool:
        """Returns False only if no action has an effect that could be this literal."""
        writers = self.writers.get((literal.predicate, literal.positive), [])
        return len(writers) > self._meter.tuning.most_effects_compared or any(
            self.may_be_same(literal, action, effect, writer) for writer, effect in writers
        )
