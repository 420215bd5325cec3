"""Computes the value of a temporal plan, where lower is better."""

from fractions import Fraction

from planner.grounding.datalog.conditions import Scope
from planner.grounding.expressions.fluents import TIME, NumericFluents
from planner.grounding.expressions.forms import Form, Linear, fluent_form, fluents_in, value_of
from planner.grounding.task.task import State, Task
from planner.model.definitions import Problem
from planner.solvers.time.constants import TICKS_PER_UNIT
from planner.solvers.time.network import TemporalNetwork
from planner.support.numbers import Rational, approximate

_WORST = 1e305


def metric_form(problem: Problem, fluents: NumericFluents, objects: dict[str, int]) -> Form:
    if problem.metric is None:
        return fluent_form(TIME)
    return fluents.form(Scope(objects, {}, {}).quantity(problem.metric.expression), {})


def fluents_to_keep(form: Form, task: Task) -> list[int]:
    """Returns the fluents of the metric, unless the costs of the task account for them."""
    has_costs = isinstance(form, Linear) and not task.objective.why_no_costs
    return [] if has_costs else [fluent for fluent in fluents_in(form) if fluent != TIME]


class Valuation:
    """Evaluates the metric, or its negative if it is maximised.

    `lower_bound` is (a, b, c) such that a plan's value is at least a * makespan + b * cost + c, for
    the makespan in ticks and the cost of any prefix of it.
    """

    def __init__(self, problem: Problem, form: Form, task: Task, in_state: bool) -> None:
        self._sign = -1 if problem.metric and problem.metric.maximises else 1
        self._form, self._task = form, task
        self._has_costs = not in_state and any(fluent != TIME for fluent in fluents_in(form))
        self.lower_bound = 0.0, float(self._has_costs), -_WORST
        self.is_linear = False  # whether that sum is the value
        if isinstance(form, Linear) and not in_state:
            per_tick = self._sign * approximate(dict(form.terms).get(TIME, 0)) / TICKS_PER_UNIT
            if per_tick >= 0:
                per_cost = 1 / task.cost_scale if self._has_costs else 0.0
                self.is_linear = True
                self.lower_bound = per_tick, per_cost, self._value(0, 0, None)

    def of(self, network: TemporalNetwork, cost: int, state: State) -> float:
        if not network.minds_deadlines:
            return network.lateness() + cost  # which is then the sum of all the misses
        return self._value(Fraction(network.makespan(), TICKS_PER_UNIT), cost, state)

    def _value(self, makespan: Rational, cost: int, state: State | None) -> float:
        task, form = self._task, self._form
        value: Rational | None
        if self._has_costs:
            assert isinstance(form, Linear)
            timeless = task.objective.metric(Fraction(cost, task.cost_scale))  # at a makespan of 1
            value = timeless + dict(form.terms).get(TIME, 0) * (makespan - 1)
        else:
            value = value_of(
                form, lambda f: makespan if f == TIME else task.numbers.exact.value(state, f)
            )
        return _WORST if value is None else self._sign * approximate(value)
