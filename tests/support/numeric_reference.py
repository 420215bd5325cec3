"""The naive semantics of numbers. A state also has an entry ("=", term, number) for each value."""

import math
import operator
from fractions import Fraction

from planner.model.formulas import (
    Add,
    And,
    Arithmetic,
    Atom,
    Comparison,
    Delete,
    Exists,
    Forall,
    ForEach,
    FunctionTerm,
    Imply,
    Not,
    Or,
    Update,
    When,
)
from tests.support.reference import Reference, ground

UNKNOWN = 0.5  # Kleene's third truth value, between 0 and 1
RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}

UPDATES = {
    "increase": operator.add,
    "decrease": operator.sub,
    "scale-up": operator.mul,
    "scale-down": operator.truediv,
}

# Only the metric reads these. They are set back after each step, which keeps the graph finite.
METERS = [("spent",), ("total-cost",)]


def values_in(state):
    return {entry[1]: entry[2] for entry in state if entry[0] == "="}


def entries(values):
    return {("=", term, value) for term, value in values.items()}


def value(expression, values, binding):
    """Raises KeyError or ZeroDivisionError if there is none."""
    match expression:
        case FunctionTerm():
            return values[ground(expression.function, expression.terms, binding)]
        case Arithmetic(operator=sign):
            first, *rest = (value(each, values, binding) for each in expression.operands)
            if sign == "-":
                return first - rest[0] if rest else -first
            return (
                first / rest[0] if sign == "/" else {"+": sum, "*": math.prod}[sign]([first, *rest])
            )
        case _:
            return expression


class NumericReference(Reference):
    """The cost of a step is by how much it makes the metric worse."""

    def __init__(self, problem):
        super().__init__(problem)
        self.initial |= entries(problem.values)
        self.sign = -1 if problem.metric and problem.metric.maximises else 1

    def holds(self, formula, facts, binding):
        return self.truth(formula, facts, binding) == 1

    def truth(self, formula, facts, binding):
        match formula:
            case Atom():
                return int(super().holds(formula, facts, binding))
            case Comparison():
                try:
                    sides = [
                        value(e, values_in(facts), binding) for e in (formula.left, formula.right)
                    ]
                except (KeyError, ZeroDivisionError):
                    return UNKNOWN
                return int(RELATIONS[formula.relation](*sides))
            case Not():
                return 1 - self.truth(formula.body, facts, binding)
            case Imply():
                premise = self.truth(formula.premise, facts, binding)
                return max(1 - premise, self.truth(formula.conclusion, facts, binding))
            case And() | Or():
                truths = [self.truth(part, facts, binding) for part in formula.parts]
            case Exists() | Forall():
                each = self.bindings(formula.variables, binding)
                truths = [self.truth(formula.body, facts, inner) for inner in each]
        return min([1, *truths]) if isinstance(formula, And | Forall) else max([0, *truths])

    def active(self, effects, facts, binding):
        for effect in effects:
            if isinstance(effect, When):
                if self.holds(effect.condition, facts, binding):
                    yield from self.active(effect.effects, facts, binding)
            elif isinstance(effect, ForEach):
                for inner in self.bindings(effect.variables, binding):
                    yield from self.active(effect.effects, facts, inner)
            else:
                yield effect, binding

    def after(self, state, name):
        """The next state, or None if the step is invalid."""
        action, binding, _ = self.instances[name]
        facts, old = self.with_derived(state), values_in(state)
        if not self.holds(action.precondition, facts, binding):
            return None
        new, operations, atoms = dict(old), {}, {Add: set(), Delete: set()}
        for effect, inner in self.active(action.effects, facts, binding):
            if not isinstance(effect, Update):
                atoms[type(effect)].add(ground(effect.atom.predicate, effect.atom.terms, inner))
                continue
            term = ground(effect.target.function, effect.target.terms, inner)
            operations.setdefault(term, []).append(effect.operation)
            try:
                amount = value(effect.value, old, inner)
                new[term] = (
                    amount
                    if effect.operation == "assign"
                    else UPDATES[effect.operation](new[term], amount)
                )
            except (KeyError, ZeroDivisionError):
                return None
        if any(
            len(each) > 1 and {*each} - {"increase", "decrease"} for each in operations.values()
        ):
            return None
        return state - entries(old) - atoms[Delete] | atoms[Add] | entries(new)

    def metric(self, state, steps):
        """None if it is undefined."""
        try:
            values = values_in(state) | {("total-time",): Fraction(steps)}
            return value(self.problem.metric.expression, values, {})
        except (KeyError, ZeroDivisionError):
            return None

    def successors(self, state):
        result, start = [], self.problem.values
        for name, (_, _, cost) in self.instances.items():
            if (after := self.after(state, name)) is None:
                continue
            if self.problem.metric:
                cost = self.sign * ((self.metric(after, 1) or 0) - (self.metric(state, 0) or 0))
            values = values_in(after)
            values_after = values | {meter: start[meter] for meter in METERS if meter in start}
            result.append((name, cost, after - entries(values) | entries(values_after)))
        return result

    def is_goal(self, state):
        has_value = self.problem.metric is None or self.metric(state, 1) is not None
        return has_value and super().is_goal(state)

    def verdict(self, steps):
        state, total = self.initial, self.problem.initial_cost
        for number, step in enumerate(steps, 1):
            if step not in self.instances or (state := self.after(state, step)) is None:
                return False, number, None
            total += self.instances[step][2]
        if not self.is_goal(state):
            return False, None, None
        return True, None, self.metric(state, len(steps)) if self.problem.metric else total
