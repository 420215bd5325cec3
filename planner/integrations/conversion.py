"""From a problem of unified-planning to our model, with no PDDL in between."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import floor, lcm, log10
from typing import Any

from planner.integrations.constraints import constraints_of, with_soft_goals
from planner.integrations.terms import NOWHERE, Names, Terms, unsupported
from planner.integrations.time import durative_action, timed_effects
from planner.model.actions import Action
from planner.model.declarations import Signature, Type
from planner.model.definitions import Domain, Metric, Problem
from planner.model.formulas import (
    ROOT_TYPE,
    TOTAL_COST,
    And,
    Atom,
    Expression,
    FunctionTerm,
    TypedName,
    Update,
    parenthesised,
)
from planner.model.plan import Plan, Step
from planner.model.subtypes import TypeHierarchy
from planner.model.traversal import changed_functions, function_terms
from planner.run.budget import Budget
from planner.validation.semantics.arithmetic import evaluator

_MOST_DIGITS = 12  # of a cost, in the unit that all share. With more, a long plan would overflow.


class Conversion:
    """Converts one problem. Afterwards `actions` and `objects` lead back from our names."""

    def __init__(self, source: Any) -> None:
        self._source = source
        self._terms = Terms()
        self.actions, self.objects = Names(), self._terms.objects
        self._budget = Budget()
        self._values: dict[tuple[str, ...], Fraction] = {}
        self._costs: dict[str, Expression] = {}

    def problem(self, budget: Budget) -> Problem:
        """Returns the model, or raises InputError for what it cannot hold."""
        source, terms, self._budget = self._source, self._terms, budget
        self._check_parts()
        types = {ROOT_TYPE: Type(NOWHERE, ROOT_TYPE, ())}
        for each in source.user_types:
            parent = ROOT_TYPE if each.father is None else terms.type_name(each.father)
            types[terms.type_name(each)] = Type(NOWHERE, terms.type_name(each), (parent,))
        objects = {}
        for each in source.all_objects:
            budget.poll()
            name = self.objects.of(each)
            objects[name] = TypedName(NOWHERE, name, (terms.type_name(each.type),))
        predicates: dict[str, Signature] = {}
        functions: dict[str, Signature] = {}
        for each in source.fluents:
            name, declared = (
                terms.fluents.of(each),
                predicates if each.type.is_bool_type() else functions,
            )
            declared[name] = Signature(NOWHERE, name, terms.typed(each.signature))
        init = tuple(self._initial_atoms())
        actions, durative = {}, {}
        for each in source.actions:
            if type(each).__name__ == "DurativeAction":
                durative[self.actions.of(each)] = durative_action(
                    self.actions.of(each), each, terms
                )
            else:
                actions[self.actions.of(each)] = self._action(each)
        domain = Domain(
            NOWHERE, "domain", types, {}, predicates, functions, actions, (), None, durative
        )
        goal = terms.all_of(source.goals)
        problem = Problem(
            NOWHERE, "problem", domain, objects, init, self._values, goal, False, Fraction(0)
        )
        constraints = [
            c for node in source.trajectory_constraints for c in constraints_of(node, terms)
        ]
        problem = replace(
            problem, timed_effects=timed_effects(source, terms), constraints=tuple(constraints)
        )
        return (
            self._with_metric(problem, *source.quality_metrics)
            if source.quality_metrics
            else problem
        )

    def step_text(self, step: Any) -> str:
        objects = map(self._terms.term, step.actual_parameters)
        return parenthesised(self.actions.of(step.action), *objects)

    def timed_plan(self, timed_actions: Iterable[tuple[Any, Any, Any]]) -> Plan:
        """Returns the plan of these triples, which are in order of time."""
        steps = []
        for time, instance, duration in timed_actions:
            name, *objects = self.step_text(instance)[1:-1].split()
            length = None if duration is None else Fraction(duration)
            steps.append(Step(name, tuple(objects), NOWHERE, Fraction(time), length))
        return Plan(tuple(steps))

    def tabled_cost(self, steps: Iterable[Any]) -> Fraction:
        """Returns the cost of a valid plan with no rounding, if the costs are static."""
        total = Fraction(0)
        for step in steps:
            variables = map(self._terms.variable, step.action.parameters)
            binding = dict(
                zip(variables, map(self._terms.term, step.actual_parameters), strict=True)
            )
            total += (
                evaluator(self._costs[self.actions.of(step.action)])(self._values, binding) or 0
            )
        return total

    def _check_parts(self) -> None:
        """Refuses what would otherwise be passed over, if the caller has skipped the checks."""
        source = self._source
        if type(source).__name__ != "Problem":
            raise unsupported(f"a {type(source).__name__}")
        for part in (
            "timed_goals",
            "processes",
            "events",
        ):
            if getattr(source, part):
                raise unsupported(f"a problem with {part.replace('_', ' ')}")
        if len(source.quality_metrics) > 1:
            raise unsupported("more than one metric")
        if source.discrete_time and (source.timed_effects or any(source.durative_actions)):
            raise unsupported("discrete time")
        for action in source.actions:
            if type(action).__name__ == "DurativeAction":
                continue
            if type(action).__name__ != "InstantaneousAction":
                raise unsupported(f"the {type(action).__name__} `{action.name}`")
            if action.simulated_effect is not None:
                raise unsupported(f"the simulated effect of `{action.name}`")

    def _initial_atoms(self) -> Iterator[Atom]:
        """Yields the true atoms, and notes the numbers. A default of false is not spelt out."""
        given = set()
        for fluent, value in self._source.explicit_initial_values.items():
            self._budget.poll()
            atom = self._terms.atom(fluent)
            given.add((atom.predicate, *atom.terms))
            yield from self._set(atom, value)
        for fluent in self._source.fluents:
            name, default = (
                self._terms.fluents.of(fluent),
                self._source.fluents_defaults.get(fluent),
            )
            if fluent.type.is_user_type():
                raise unsupported(f"the object fluent `{fluent.name}`")
            if default.is_false() if default is not None else not fluent.type.is_bool_type():
                continue
            ranges = [map(self.objects.of, self._source.objects(p.type)) for p in fluent.signature]
            for objects in product(*ranges):
                self._budget.poll()
                if (name, *objects) in given:
                    continue
                if default is None:
                    raise unsupported(f"a value of `{fluent.name}` that is undefined at the start")
                yield from self._set(Atom(NOWHERE, name, objects), default)

    def _set(self, atom: Atom, value: Any) -> Iterator[Atom]:
        if value.is_true():
            yield atom
        elif value.is_int_constant() or value.is_real_constant():
            self._values[atom.predicate, *atom.terms] = Fraction(value.constant_value())

    def _action(self, action: Any) -> Action:
        self._budget.poll()
        terms = self._terms
        conditions = (
            *map(terms.formula, action.preconditions),
            *terms.within_bounds(action.effects),
        )
        effects = tuple(part for effect in action.effects for part in terms.effects(effect))
        name, parameters = self.actions.of(action), terms.typed(action.parameters)
        return Action(NOWHERE, name, parameters, And(NOWHERE, conditions), effects, ())

    def _with_metric(self, problem: Problem, metric: Any) -> Problem:
        """Adds the metric. An action that it gives no cost is free, as it is in PDDL."""
        if metric.is_oversubscription():
            return with_soft_goals(problem, metric.goals, self._terms)
        maximises = metric.is_maximize_expression_on_final_state()
        if maximises or metric.is_minimize_expression_on_final_state():
            expression = self._terms.expression(metric.expression)
            return replace(problem, metric=Metric(NOWHERE, maximises, expression))
        counts_steps = metric.is_minimize_sequential_plan_length()
        if metric.is_minimize_makespan() if problem.is_temporal else counts_steps:
            return problem
        if not (counts_steps or metric.is_minimize_action_costs()):
            raise unsupported(f"the metric `{metric}`")
        for action in self._source.actions:
            amount: Expression = Fraction(counts_steps)
            if not counts_steps and (cost := metric.get_action_cost(action)) is not None:
                amount = self._terms.expression(cost)
            self._costs[self.actions.of(action)] = amount
        tabled = None if problem.is_temporal else self._with_cost_tables(problem)
        return tabled or self._with_cost_fluent(problem)

    def _with_cost_tables(self, problem: Problem) -> Problem | None:
        """Makes each cost a table over the parameters that it depends on.

        Returns None if a cost depends on the state, or is negative.
        """
        changed, hierarchy = changed_functions(problem.domain), TypeHierarchy(problem.domain.types)
        actions, functions, table = {}, dict(problem.domain.functions), {}
        for name, action in problem.domain.actions.items():
            read = list(function_terms(self._costs[name]))
            if any(term.function in changed for term in read):
                return None
            used = tuple(p for p in action.parameters if any(p.name in t.terms for t in read))
            function, variables = f"cost of {name}", tuple(each.name for each in used)
            functions[function] = Signature(NOWHERE, function, used)
            actions[name] = replace(action, costs=(FunctionTerm(NOWHERE, function, variables),))
            kinds = [hierarchy.descendants(each.types) for each in used]
            ranges = [[n for n, o in problem.objects.items() if o.types[0] in k] for k in kinds]
            amount = evaluator(self._costs[name])
            for objects in product(*ranges):
                self._budget.poll()
                value = amount(self._values, dict(zip(variables, objects, strict=True)))
                if value is not None:
                    table[function, *objects] = Fraction(value)
        if min(table.values(), default=0) < 0:
            return None
        domain = replace(problem.domain, actions=actions, functions=functions)
        values = self._values | _within_range(table)
        return replace(problem, domain=domain, values=values, minimises_cost=True)

    def _with_cost_fluent(self, problem: Problem) -> Problem:
        total, domain = FunctionTerm(NOWHERE, TOTAL_COST, ()), problem.domain

        def charged(action: Action) -> Action:
            charge = Update(NOWHERE, "increase", total, self._costs[action.name])
            return replace(action, effects=(*action.effects, charge))

        actions = {name: charged(action) for name, action in domain.actions.items()}
        durative = {
            n: replace(a, start=charged(a.start)) for n, a in domain.durative_actions.items()
        }
        domain = replace(domain, actions=actions, durative_actions=durative)
        values = self._values | {(TOTAL_COST,): Fraction(0)}
        return replace(problem, domain=domain, values=values, metric=Metric(NOWHERE, False, total))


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
