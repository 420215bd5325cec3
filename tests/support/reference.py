"""The meaning of a task, written as plainly as possible, for tests to compare against.

A state is a frozenset of tuples (predicate, object, ...): every true basic atom, static ones too.
Every variable is tried with every object, so this is for tiny tasks only. The methods that match on
the model are annotated, so that mypy names them when the model gains a kind of formula or effect.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import assert_never

from planner.model.actions import Amount
from planner.model.formulas import (
    Add,
    And,
    Atom,
    Comparison,
    Delete,
    Effect,
    Exists,
    Forall,
    ForEach,
    Formula,
    FunctionTerm,
    Imply,
    Not,
    Or,
    Update,
    When,
)


def ground(name, terms, binding):
    return (name, *(binding.get(term, term) for term in terms))


class Reference:
    def __init__(self, problem):
        self.problem = problem
        self.initial = frozenset((atom.predicate, *atom.terms) for atom in problem.init)
        self._objects = {}
        self._graph = None

    def objects(self, types):
        if types not in self._objects:
            self._objects[types] = [
                name
                for name, thing in self.problem.objects.items()
                if any(self.is_among(own, types) for own in thing.types)
            ]
        return self._objects[types]

    def is_among(self, name, types):
        parents = self.problem.domain.types[name].parents
        return name in types or any(self.is_among(parent, types) for parent in parents)

    def bindings(self, variables, outer):
        names = [variable.name for variable in variables]
        for values in product(*(self.objects(variable.types) for variable in variables)):
            yield outer | dict(zip(names, values, strict=True))

    def holds(self, formula: Formula, facts, binding):
        """`facts` is a state with its derived atoms."""
        match formula:
            case Atom():
                atom = ground(formula.predicate, formula.terms, binding)
                return atom[1] == atom[2] if atom[0] == "=" else atom in facts
            case Comparison():
                raise NotImplementedError("see `NumericReference`")
            case Not():
                return not self.holds(formula.body, facts, binding)
            case And():
                return all(self.holds(part, facts, binding) for part in formula.parts)
            case Or():
                return any(self.holds(part, facts, binding) for part in formula.parts)
            case Imply():
                premise = self.holds(formula.premise, facts, binding)
                return not premise or self.holds(formula.conclusion, facts, binding)
            case Exists() | Forall():
                quantifier = any if isinstance(formula, Exists) else all
                inner = self.bindings(formula.variables, binding)
                return quantifier(self.holds(formula.body, facts, each) for each in inner)
            case _:
                assert_never(formula)

    def with_derived(self, state):
        facts = set(state)
        axioms = self.problem.domain.axioms
        for stratum in sorted({axiom.stratum for axiom in axioms}):
            while True:
                found = {
                    (axiom.predicate, *binding.values())
                    for axiom in axioms
                    if axiom.stratum == stratum
                    for binding in self.bindings(axiom.parameters, {})
                    if self.holds(axiom.body, facts, binding)
                }
                if found <= facts:
                    break
                facts |= found
        return facts

    def changes(self, effects: Iterable[Effect], facts, binding):
        """Returns the atoms that the effects add, and those that they delete."""
        adds, deletes, nested = set(), set(), []
        for effect in effects:
            match effect:
                case Add():
                    adds.add(ground(effect.atom.predicate, effect.atom.terms, binding))
                case Delete():
                    deletes.add(ground(effect.atom.predicate, effect.atom.terms, binding))
                case Update():
                    raise NotImplementedError("see `NumericReference`")
                case When():
                    if self.holds(effect.condition, facts, binding):
                        nested.append((effect.effects, binding))
                case ForEach():
                    each_binding = self.bindings(effect.variables, binding)
                    nested += [(effect.effects, each) for each in each_binding]
                case _:
                    assert_never(effect)
        for inner_effects, inner_binding in nested:
            more_adds, more_deletes = self.changes(inner_effects, facts, inner_binding)
            adds |= more_adds
            deletes |= more_deletes
        return adds, deletes

    def amount(self, amount: Amount, binding):
        match amount:
            case Fraction():
                return amount
            case FunctionTerm():
                return self.problem.values.get(ground(amount.function, amount.terms, binding))
            case _:
                assert_never(amount)

    def cost(self, action, binding):
        """Returns the action's cost, or None if the problem lacks a value that it needs."""
        if not self.problem.minimises_cost:
            return Fraction(1)
        amounts = [self.amount(amount, binding) for amount in action.costs]
        return None if None in amounts else sum(amounts, Fraction(0))

    @cached_property
    def instances(self):
        """Each ground action that has a cost: its name, to (schema, binding, cost)."""
        return {
            f"({' '.join([action.name, *binding.values()])})": (action, binding, cost)
            for action in self.problem.domain.actions.values()
            for binding in self.bindings(action.parameters, {})
            if (cost := self.cost(action, binding)) is not None
        }

    def successors(self, state):
        """(name, cost, next state) for each action that applies."""
        facts = self.with_derived(state)
        result = []
        for name, (action, binding, cost) in self.instances.items():
            if self.holds(action.precondition, facts, binding):
                adds, deletes = self.changes(action.effects, facts, binding)
                result.append((name, cost, (state - deletes) | adds))
        return result

    def is_goal(self, state):
        return self.holds(self.problem.goal, self.with_derived(state), {})

    def reachable(self, limit=math.inf):
        """Each reachable state with its successors, breadth first. None if over `limit`."""
        if self._graph is None:
            graph = {self.initial: None}
            queue = [self.initial]
            for state in queue:
                graph[state] = self.successors(state)
                for _, _, successor in graph[state]:
                    if successor not in graph:
                        graph[successor] = None
                        queue.append(successor)
                if len(graph) > limit:
                    return None
            self._graph = graph
        return self._graph

    def distances(self):
        """The least cost from each reachable state to a goal, without the initial cost."""
        graph = self.reachable()
        distance = {state: Fraction(0) if self.is_goal(state) else math.inf for state in graph}
        changed = True
        while changed:
            changed = False
            for state in reversed(graph):
                for _, cost, successor in graph[state]:
                    if cost + distance[successor] < distance[state]:
                        distance[state] = cost + distance[successor]
                        changed = True
        return distance

    def verdict(self, steps):
        """(valid, failed step from 1 or None, cost or None) for names such as "(move a b)"."""
        state, total = self.initial, self.problem.initial_cost
        for number, step in enumerate(steps, 1):
            options = {name: (cost, after) for name, cost, after in self.successors(state)}
            if step not in options:
                return False, number, None
            cost, state = options[step]
            total += cost
        return (True, None, total) if self.is_goal(state) else (False, None, None)

    def h_max(self, state):
        return self._relaxed_cost(state, lambda costs: max(costs, default=Fraction(0)))

    def h_add(self, state):
        return self._relaxed_cost(state, lambda costs: sum(costs, Fraction(0)))

    def literals(self, formula, binding):
        """A conjunction as a set of (atom, truth)."""
        if isinstance(formula, And):
            return set().union(*(self.literals(part, binding) for part in formula.parts))
        if isinstance(formula, Not):
            return {(ground(formula.body.predicate, formula.body.terms, binding), False)}
        return {(ground(formula.predicate, formula.terms, binding), True)}

    @cached_property
    def _relaxed_actions(self):
        """(literals needed, literals given, cost). A negative literal is a fact of its own."""
        result = []
        for action, binding, cost in self.instances.values():
            adds, deletes = self.changes(action.effects, set(), binding)
            effects = {(atom, True) for atom in adds} | {(atom, False) for atom in deletes - adds}
            result.append((self.literals(action.precondition, binding), effects, cost))
        return result

    def _relaxed_cost(self, state, combine):
        reached = {}

        def cost_of(literal):
            atom, truth = literal
            if (atom[1] == atom[2] if atom[0] == "=" else atom in state) == truth:
                return Fraction(0)
            return reached.get(literal, math.inf)

        changed = True
        while changed:
            changed = False
            for preconditions, effects, cost in self._relaxed_actions:
                total = cost + combine(map(cost_of, preconditions))
                for literal in effects:
                    if total < cost_of(literal):
                        reached[literal] = total
                        changed = True
        return combine(map(cost_of, self.literals(self.problem.goal, {})))
