"""The relaxed planning graph of the start state, and what the heuristics read from it."""

from collections.abc import Callable
from fractions import Fraction
from typing import TypedDict

from planner.grounding.datalog.conditions import DEFINED, Compared
from planner.grounding.expressions.forms import value_of
from planner.grounding.grounder import ground
from planner.grounding.numeric.relevance import NumericOperators
from planner.grounding.propositional.task import PropositionalTask
from planner.grounding.task.constants import DEAD_END
from planner.heuristics.registry import HEURISTICS
from planner.heuristics.relaxation.hff import HFF
from planner.heuristics.relaxation.hmax_hadd import HAdd, HMax
from planner.heuristics.relaxation.relaxed_costs import RelaxedCosts, RelaxedRule
from planner.model.formulas import parenthesised
from planner.model.solutions import Unsolvable
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList
from planner.support.numbers import Cost, exact_cost


class Layer(TypedDict):
    """The atoms that first appear in a layer, and the actions that first apply in it."""

    atoms: list[str]
    actions: list[str]


class GoalCost(TypedDict):
    goal: str
    hmax: Cost | None
    hadd: Cost | None


class RelaxedPlan(TypedDict):
    layers: list[Layer]
    goals: list[GoalCost]
    plan: list[str] | None
    hff: Cost | None


def relaxed_plan(propositional: PropositionalTask, start: list[str]) -> RelaxedPlan:
    """Returns the view for the atoms of the `start` state.

    The layers end when nothing new appears.
    """
    graph = _Graph(propositional)
    layers = graph.layers()
    layers[0]["atoms"] = sorted({*start, *layers[0]["atoms"]})
    if propositional.comparisons is not None:
        return _with_repetitions(propositional, layers)
    by_max, by_sum = graph.goal_costs(_highest), graph.goal_costs(sum)
    goals = [GoalCost(goal=goal, hmax=by_max[goal], hadd=by_sum[goal]) for goal in by_max]
    try:
        task = ground(propositional, prune=False, refute=False)
    except Unsolvable:
        return RelaxedPlan(layers=layers, goals=goals, plan=None, hff=None)
    heuristic = HFF(task, propositional.database.meter)
    heuristic.evaluate(SearchContext(task, heuristic.meter).initial_state())
    actions = [action for action in range(task.actions) if heuristic.in_plan[action]]
    chosen = set(map(task.action_name, actions))
    value = sum(task.cost.items[action] for action in actions)
    plan = [action for layer in layers for action in layer["actions"] if action in chosen]
    return RelaxedPlan(layers=layers, goals=goals, plan=plan, hff=graph.unscaled(value))


def _with_repetitions(propositional: PropositionalTask, layers: list[Layer]) -> RelaxedPlan:
    """Returns the view of a numeric task, whose costs come from the heuristics themselves."""
    reached, parts = propositional.pruning.reached, propositional.goals()
    possible = {p: own for p, own in parts if own is not None and all(reached[n] for n in own)}
    propositional.goal = tuple({literal: None for own in possible.values() for literal in own})
    task, meter = ground(propositional, prune=False, refute=False), propositional.database.meter
    state, hmax, hadd = (
        SearchContext(task, meter).initial_state(),
        HMax(task, meter),
        HAdd(task, meter),
    )

    def unscaled(h: int) -> Cost | None:
        return None if h == DEAD_END else exact_cost(Fraction(h, task.cost_scale))

    goals = []
    for part, _ in parts:
        meter.budget.poll()
        costs: list[Cost | None] = [None, None]
        if part in possible:
            facts = IntList(task.facts_of(possible[part]))
            costs = [unscaled(each.evaluate_for(state, facts)) for each in (hmax, hadd)]
        if not (isinstance(part, Compared) and part.relation == DEFINED and costs[0] == 0):
            goals.append(GoalCost(goal=propositional.show(part, {}), hmax=costs[0], hadd=costs[1]))
    hff = HEURISTICS["hff"].create(task, meter)
    assert isinstance(hff, HFF)
    value = unscaled(hff.evaluate(state)) if len(possible) == len(dict(parts)) else None
    chosen = {task.action_name(action) for action in range(task.actions) if hff.in_plan[action]}
    plan = [action for layer in layers for action in layer["actions"] if action in chosen]
    return RelaxedPlan(layers=layers, goals=goals, plan=None if value is None else plan, hff=value)


def _highest(costs: list[int]) -> int:
    return max(costs, default=0)


class _Graph:
    """A rule for each action, conditional effect and axiom. Axioms are free, and take no layer."""

    def __init__(self, propositional: PropositionalTask) -> None:
        self._propositional = propositional
        self._meter = propositional.database.meter
        atoms, operators = propositional.atoms, propositional.operators
        self._start = [
            2 * atom + 1 - is_true for atom, is_true in enumerate(atoms.initial.tolist())
        ]
        self._rules: dict[int, RelaxedRule] = {}
        for operator, owner in enumerate(operators.owner.tolist()):
            self._meter.spend(1000)
            if propositional.pruning.fires[operator]:
                preconditions = {*operators.condition.row(operator)}
                preconditions.update(operators.condition.row(owner) if owner >= 0 else ())
                written = operators.effect.row(operator)
                effects = [each for each in written if not (each & 1 and each - 1 in written)]
                self._rules[operator] = RelaxedRule(
                    preconditions, effects, operators.cost.items[owner] if owner >= 0 else 0
                )
        if propositional.comparisons is not None:
            self._add_achievers(NumericOperators(propositional, propositional.comparisons))

    def _add_achievers(self, numeric: NumericOperators) -> None:
        """Has a comparison that fails at the start come from the operators that can help it."""
        inequalities, fluents = numeric.comparisons.inequality_of, numeric.fluents
        for axiom, rule in list(self._rules.items()):
            if numeric.owner[axiom] >= 0 or (atom := min(rule.effects) >> 1) not in inequalities:
                continue
            form, is_strict = inequalities[atom]
            start = value_of(form, fluents.initial.__getitem__)
            if start is None or start < 0 or (start == 0 and is_strict):
                del self._rules[axiom]
                for operator in numeric.achievers(form):
                    self._meter.spend(200)
                    effects = [*self._rules[operator].effects, 2 * atom]
                    self._rules[operator] = self._rules[operator]._replace(effects=effects)

    def layers(self) -> list[Layer]:
        propositional, owner = self._propositional, self._propositional.operators.owner.tolist()
        steps = [rule._replace(cost=int(owner[each] >= 0)) for each, rule in self._rules.items()]
        level = RelaxedCosts(steps, self._meter).starting_from(self._start, _highest)
        needed = {literal for rule in steps for literal in rule.preconditions}
        needed.update(propositional.goal or ())
        layers = [Layer(atoms=[], actions=[]) for _ in range(max(level.values(), default=0) + 1)]
        for literal, depth in level.items():
            self._meter.budget.poll()
            if (not literal & 1 or literal in needed) and (
                name := propositional.atoms.name(literal)
            ):
                layers[depth]["atoms"].append(name)
        first_layer: dict[str, int] = {}
        for operator, rule in self._rules.items():
            self._meter.budget.poll()
            if owner[operator] == operator and level.keys() >= set(rule.preconditions):
                name, depth = (
                    self._action_name(operator),
                    _highest([level[n] for n in rule.preconditions]),
                )
                first_layer[name] = min(depth, first_layer.get(name, depth))
        for name, depth in first_layer.items():
            layers[depth]["actions"].append(name)
        for layer in layers:
            layer["atoms"].sort()
            layer["actions"].sort()
        return layers

    def goal_costs(self, combine: Callable[[list[int]], int]) -> dict[str, Cost | None]:
        rules = RelaxedCosts(list(self._rules.values()), self._meter)
        cost = rules.starting_from(self._start, combine)
        return {
            self._propositional.show(part, {}): self.unscaled(combine([cost[n] for n in literals]))
            if literals is not None and all(each in cost for each in literals)
            else None
            for part, literals in self._propositional.goals()
        }

    def unscaled(self, cost: int) -> Cost:
        return exact_cost(Fraction(cost, self._propositional.cost_scale))

    def _action_name(self, operator: int) -> str:
        names = self._propositional.database.object_names
        objects = [names[each] for each in self._propositional.binding_of(operator).values()]
        return parenthesised(self._propositional.schema_of(operator).action_name, *objects)
