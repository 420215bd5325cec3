"""From a problem of unified-planning to our model, with no PDDL in between."""

import operator
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from itertools import product
from math import floor, lcm, log10
from typing import Any

from planner.model.declarations import Signature, Type
from planner.model.definitions import Action, Amount, Domain, Problem
from planner.model.formulas import (
    EQUALS,
    ROOT_TYPE,
    Add,
    And,
    Atom,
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
    TypedName,
    When,
    parenthesised,
)
from planner.model.source import Source, Span
from planner.run.budget import Budget
from planner.run.diagnostics import InputError

_NOWHERE = Span(Source("<problem>", ""), 0, 0)
_ARITHMETIC = {
    "PLUS": operator.add,
    "MINUS": operator.sub,
    "TIMES": operator.mul,
    "DIV": operator.truediv,
}
_MOST_DIGITS = 12  # of a cost, in the unit that all share. With more, a long plan would overflow.


def _unsupported(what: str) -> InputError:
    return InputError([_NOWHERE.error(f"{what} is not supported")], "unsupported")


class Names:
    """Gives each thing a name of its own, in lower case and fit to stand in a plan."""

    def __init__(self, *reserved: str) -> None:
        self.named: dict[str, Any] = dict.fromkeys(reserved)
        self._names: dict[Hashable, str] = {}

    def of(self, item: Any, key: Hashable = None) -> str:
        """Returns the name of the item. It is known by `key`, or else by its own name."""
        key = item.name if key is None else key
        if key not in self._names:
            name = re.sub(r"[^a-z0-9_-]", "_", item.name.lower())
            name = name if name[:1].isalpha() else f"x{name}"
            if name in self.named:
                name += f"-{len(self.named)}"
            while name in self.named:
                name += "_"
            self._names[key], self.named[name] = name, item
        return self._names[key]


class Conversion:
    """Converts one problem. Afterwards `actions` and `objects` lead back from our names."""

    def __init__(self, source: Any) -> None:
        self.actions, self.objects = Names(), Names()
        self._source = source
        self._types, self._fluents, self._variables = Names(ROOT_TYPE), Names(), Names()
        self._budget = Budget()
        self._has_costs = False
        self._cost_expressions: dict[str, Any] = {}
        self._functions: dict[str, Signature] = {}
        self._values: dict[tuple[str, ...], Fraction] = {}
        self._numbers: dict[tuple[str, ...], Fraction] = {}  # the initial values that are given

    def problem(self, budget: Budget) -> Problem:
        """Returns the model, or raises InputError for what it cannot hold."""
        source, self._budget = self._source, budget
        self._check_is_classical()
        types = {ROOT_TYPE: Type(_NOWHERE, ROOT_TYPE, ())}
        for each in source.user_types:
            parent = ROOT_TYPE if each.father is None else self._type(each.father)
            types[self._type(each)] = Type(_NOWHERE, self._type(each), (parent,))
        objects = {}
        for each in source.all_objects:
            budget.poll()
            name = self.objects.of(each)
            objects[name] = TypedName(_NOWHERE, name, (self._type(each.type),))
        predicates = {
            (name := self._fluents.of(each)): Signature(_NOWHERE, name, self._typed(each.signature))
            for each in source.fluents
            if each.type.is_bool_type()
        }
        init = tuple(self._initial_atoms())
        metric = next((m for m in source.quality_metrics if m.is_minimize_action_costs()), None)
        actions = {self.actions.of(each): self._action(each, metric) for each in source.actions}
        domain = Domain(_NOWHERE, "domain", types, {}, predicates, self._functions, actions, ())
        goal, values = self._all_of(source.goals), _within_range(self._values)
        self._has_costs = has_costs = metric is not None
        return Problem(
            _NOWHERE, "problem", domain, objects, init, values, goal, has_costs, Fraction(0)
        )

    def step_text(self, step: Any) -> str:
        return parenthesised(self.actions.of(step.action), *map(self._term, step.actual_parameters))

    def cost_of(self, steps: Iterable[Any]) -> Fraction | int:
        """Returns the cost of a valid plan of unified-planning's, with no rounding."""
        total = Fraction(0)
        for step in steps:
            if not self._has_costs:
                total += 1
            elif (cost := self._cost_expressions[step.action.name]) is not None:
                variables = map(self._variable, step.action.parameters)
                terms = map(self._term, step.actual_parameters)
                total += self._value(cost, dict(zip(variables, terms, strict=True))) or 0
        return total.numerator if total.denominator == 1 else total

    def _check_is_classical(self) -> None:
        """Refuses what would otherwise be passed over, if the caller has skipped the checks."""
        source = self._source
        if type(source).__name__ != "Problem":
            raise _unsupported(f"a {type(source).__name__}")
        for part in (
            "timed_effects",
            "timed_goals",
            "trajectory_constraints",
            "processes",
            "events",
        ):
            if getattr(source, part):
                raise _unsupported(f"a problem with {part.replace('_', ' ')}")
        if len(source.quality_metrics) > 1:
            raise _unsupported("more than one metric")
        for each in source.quality_metrics:
            if not (each.is_minimize_action_costs() or each.is_minimize_sequential_plan_length()):
                raise _unsupported(f"the metric `{each}`")
        for action in source.actions:
            if type(action).__name__ != "InstantaneousAction":
                raise _unsupported(f"the {type(action).__name__} `{action.name}`")
            if action.simulated_effect is not None:
                raise _unsupported(f"the simulated effect of `{action.name}`")

    def _type(self, declared: Any) -> str:
        if not declared.is_user_type():
            raise _unsupported(f"a parameter of type `{declared}`")
        return self._types.of(declared)

    def _typed(self, variables: Iterable[Any]) -> tuple[TypedName, ...]:
        return tuple(
            TypedName(_NOWHERE, self._variable(v), (self._type(v.type),)) for v in variables
        )

    def _variable(self, variable: Any) -> str:
        """Returns the name of a parameter or a variable. Two of one name may be different ones."""
        return "?" + self._variables.of(
            variable, (type(variable).__name__, variable.name, variable.type)
        )

    def _initial_atoms(self) -> Iterator[Atom]:
        """Yields the true atoms, and notes the numbers. Only a default of true is spelt out."""
        given = set()
        for fluent, value in self._source.explicit_initial_values.items():
            self._budget.poll()
            atom = self._atom(fluent)
            given.add(key := (atom.predicate, *atom.terms))
            if value.is_true():
                yield atom
            elif value.is_int_constant() or value.is_real_constant():
                self._numbers[key] = Fraction(value.constant_value())
        for fluent in self._source.fluents:
            name, default = self._fluents.of(fluent), self._source.fluents_defaults.get(fluent)
            if not fluent.type.is_bool_type() or (default is not None and default.is_false()):
                continue
            for terms in self._tuples(fluent.signature):
                if (name, *terms) in given:
                    continue
                if default is None:
                    raise _unsupported(f"a value of `{fluent.name}` that is undefined at the start")
                yield Atom(_NOWHERE, name, terms)

    def _tuples(self, parameters: Iterable[Any]) -> Iterator[tuple[str, ...]]:
        ranges = [map(self.objects.of, self._source.objects(each.type)) for each in parameters]
        for terms in product(*ranges):
            self._budget.poll()
            yield terms

    def _action(self, action: Any, metric: Any) -> Action:
        self._budget.poll()
        name, parameters = self.actions.of(action), self._typed(action.parameters)
        effects = tuple(part for effect in action.effects for part in self._effects(effect))
        costs = () if metric is None else self._costs(action, metric.get_action_cost(action))
        return Action(
            _NOWHERE, name, parameters, self._all_of(action.preconditions), effects, costs
        )

    def _effects(self, effect: Any) -> tuple[Effect, ...]:
        if not effect.fluent.type.is_bool_type():
            raise _unsupported(f"the effect `{effect}`, on a fluent that is not Boolean,")
        atom = self._atom(effect.fluent)
        add, delete = Add(_NOWHERE, atom), Delete(_NOWHERE, atom)
        effects: tuple[Effect, ...] = (add if effect.value.is_true() else delete,)
        if not effect.value.is_bool_constant():
            value = self._formula(effect.value)
            effects = When(_NOWHERE, value, (add,)), When(_NOWHERE, Not(_NOWHERE, value), (delete,))
        if effect.is_conditional():
            effects = (When(_NOWHERE, self._formula(effect.condition), effects),)
        if effect.is_forall():
            effects = (ForEach(_NOWHERE, self._typed(effect.forall), effects),)
        return effects

    def _all_of(self, nodes: Iterable[Any]) -> Formula:
        return And(_NOWHERE, tuple(map(self._formula, nodes)))

    def _formula(self, node: Any) -> Formula:
        self._budget.poll()
        match node.node_type.name:
            case "BOOL_CONSTANT":
                return And(_NOWHERE, ()) if node.is_true() else Or(_NOWHERE, ())
            case "FLUENT_EXP":
                return self._atom(node)
            case "EQUALS" if node.arg(0).type.is_user_type():
                return Atom(_NOWHERE, EQUALS, tuple(map(self._term, node.args)))
            case "NOT":
                return Not(_NOWHERE, self._formula(node.arg(0)))
            case "AND":
                return self._all_of(node.args)
            case "OR":
                return Or(_NOWHERE, tuple(map(self._formula, node.args)))
            case "IMPLIES":
                return Imply(_NOWHERE, *map(self._formula, node.args))
            case "IFF":
                left, right = map(self._formula, node.args)
                return And(_NOWHERE, (Imply(_NOWHERE, left, right), Imply(_NOWHERE, right, left)))
            case "EXISTS" | "FORALL":
                quantifier = Exists if node.is_exists() else Forall
                return quantifier(
                    _NOWHERE, self._typed(node.variables()), self._formula(node.arg(0))
                )
            case _:
                if (simpler := node.simplify()).is_bool_constant():
                    return self._formula(simpler)
                raise _unsupported(f"the condition `{node}`")

    def _atom(self, node: Any) -> Atom:
        return Atom(_NOWHERE, self._fluents.of(node.fluent()), tuple(map(self._term, node.args)))

    def _term(self, node: Any) -> str:
        if node.is_object_exp():
            return self.objects.of(node.object())
        if node.is_parameter_exp() or node.is_variable_exp():
            return self._variable(node.parameter() if node.is_parameter_exp() else node.variable())
        raise _unsupported(f"the argument `{node}`")

    def _costs(self, action: Any, cost: Any) -> tuple[Amount, ...]:
        """Returns the cost as a table, over the parameters that it depends on.

        An action that the metric gives no cost is free, as it is in PDDL.
        """
        self._cost_expressions[action.name] = cost
        if cost is None:
            return ()
        used = list(dict.fromkeys(_parameters_in(cost)))
        function, variables = f"cost-of-{self.actions.of(action)}", tuple(map(self._variable, used))
        self._functions[function] = Signature(_NOWHERE, function, self._typed(used))
        for terms in self._tuples(used):
            value = self._value(cost, dict(zip(variables, terms, strict=True)))
            if value is not None and value < 0:
                raise _unsupported(f"the negative cost of `{action.name}`")
            if value is not None:
                self._values[function, *terms] = value
        return (FunctionTerm(_NOWHERE, function, variables),)

    def _value(self, node: Any, binding: Mapping[str, str]) -> Fraction | None:
        """Returns the value of a numeric expression, or None if it has none."""
        if node.is_int_constant() or node.is_real_constant():
            return Fraction(node.constant_value())
        if node.is_fluent_exp():
            atom = self._atom(node)
            key = (atom.predicate, *(binding.get(term, term) for term in atom.terms))
            default = self._source.fluents_defaults.get(node.fluent())
            return self._numbers.get(key, None if default is None else self._value(default, {}))
        if node.node_type.name not in _ARITHMETIC:
            raise _unsupported(f"the cost `{node}`")
        values = [self._value(part, binding) for part in node.args]
        if None in values or (node.is_div() and values[1] == 0):
            return None
        return reduce(_ARITHMETIC[node.node_type.name], values)


def _parameters_in(node: Any) -> Iterator[Any]:
    if node.is_parameter_exp():
        yield node.parameter()
    for part in node.args:
        yield from _parameters_in(part)


def _within_range(costs: dict[tuple[str, ...], Fraction]) -> dict[tuple[str, ...], Fraction]:
    """Returns the costs, rounded to twelve digits of the largest if they need more.

    A float such as 0.1 arrives as a fraction over 2^55, and costs are added up as integers.
    """
    largest, steps = max(costs.values(), default=Fraction(0)), 1
    for cost in costs.values():
        steps = lcm(steps, cost.denominator)
        if steps > 1 and largest * steps >= 10**_MOST_DIGITS:
            places = max(0, _MOST_DIGITS - 1 - floor(log10(largest)))
            return {key: round(value, places) for key, value in costs.items()}
    return costs
