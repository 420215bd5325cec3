"""The relaxed planning graph of the start state, and what the heuristics read from it."""

from collections.abc import Callable
from fractions import Fraction
from typing import TypedDict

from planner.grounding.grounder import Unsolvable, ground
from planner.grounding.propositional.task import PropositionalTask
from planner.heuristics.relaxation.hff import HFF
from planner.heuristics.relaxation.relaxed_costs import RelaxedCosts, RelaxedRule
from planner.model.formulas import parenthesised
from planner.run.numbers import Cost, exact_cost
from planner.search.context import SearchContext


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

    def layers(self) -> list[Layer]:
        propositional, owner = self._propositional, self._propositional.operators.owner.tolist()
        steps = [rule._replace(cost=int(owner[each] >= 0)) for each, rule in self._rules.items()]
        level = RelaxedCosts(steps, self._meter).starting_from(self._start, _highest)
        needed = {literal for rule in steps for literal in rule.preconditions}
        needed.update(propositional.goal or ())
        layers = [Layer(atoms=[], actions=[]) for _ in range(max(level.values(), default=0) + 1)]
        for literal, depth in level.items():
            if (not literal & 1 or literal in needed) and (
                name := propositional.atoms.name(literal)
            ):
                layers[depth]["atoms"].append(name)
        first_layer: dict[str, int] = {}
        for operator, rule in self._rules.items():
            if owner[operator] == operator:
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
