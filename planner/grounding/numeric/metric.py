"""Turns a metric into action costs: what each action adds to it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from planner.grounding.datalog.conditions import Scope
from planner.grounding.expressions.fluents import TIME, FluentUpdate
from planner.grounding.expressions.forms import ZERO, Linear, fluent_form, linear_sum, value_of
from planner.grounding.numeric.relevance import NumericOperators
from planner.model.actions import HelperAction
from planner.model.definitions import Metric
from planner.model.formulas import parenthesised
from planner.support.numbers import Rational

_DEEPEST_PROOF = 3


class NoCosts(Exception):
    """The metric is no sum of costs that are never negative. The message is a clause on why."""


class MetricCosts(NamedTuple):
    """The metric, or its negative if it is maximised, as a sum.

    It is `start`, plus `per_step` for each action, plus the cost of each operator that takes place.
    That cost has a `fixed` part and a `varying` one. None of them is ever negative, unless there
    is a `doubt`: that is a clause on a varying cost which is only assumed not to be.
    """

    start: Rational
    per_step: Rational
    fixed: dict[int, Rational]
    varying: dict[int, Linear]
    doubt: str = ""


def metric_costs(metric: Metric, operators: NumericOperators, assume_signs: bool) -> MetricCosts:
    """Returns the costs, or raises NoCosts."""
    if not metric.as_costs:
        raise NoCosts("the metric is not to be taken as costs")
    fluents, scope = operators.fluents, Scope(operators.propositional.program.objects, {}, {})
    form = fluents.form(scope.quantity(metric.expression), {})
    if not isinstance(form, Linear):
        raise NoCosts("the metric is not linear")
    form = form.times(-1) if metric.maximises else form
    start = value_of(form, lambda fluent: 0 if fluent == TIME else fluents.initial[fluent])
    if start is None:
        raise NoCosts("the metric has no value at the start")
    weights = dict(form.terms)
    costs = MetricCosts(start, weights.pop(TIME, 0), {}, {})
    if costs.per_step < 0:
        raise NoCosts("each further step improves the metric")
    signs = _Signs(operators)
    for operator in sorted({each for fluent in weights for each in operators.writers[fluent]}):
        operators.propositional.database.meter.spend(1000)
        cost = signs.change_in(weights, operators.updates[operator])
        if cost is None:
            raise NoCosts(f"the cost of {_name(operators, operator)} is not linear")
        least = -costs.per_step if operators.owner[operator] == operator else 0
        for fixed in (cost.constant, least):
            varying = Linear(cost.terms, cost.constant - fixed)
            if fixed >= least and signs.is_never_negative(varying, operator):
                costs.fixed[operator] = fixed
                costs.varying.update({operator: varying} if varying.terms else {})
                break
        else:
            verb = "may improve" if cost.terms else "improves"
            reason = f"{_name(operators, operator)} {verb} the metric, so a cost can be negative"
            if not (cost.terms and assume_signs):
                raise NoCosts(reason)
            costs.fixed[operator] = least
            costs.varying[operator] = Linear(cost.terms, cost.constant - least)
            costs = costs._replace(doubt=costs.doubt or reason)
    return costs


def _name(operators: NumericOperators, operator: int) -> str:
    propositional, action = operators.propositional, operators.owner[operator]
    if isinstance(origin := propositional.schema_of(action).origin, HelperAction):
        return origin.meaning
    objects = propositional.binding_of(action).values()
    names = (propositional.database.object_names[each] for each in objects)
    return f"`{parenthesised(propositional.schema_of(action).action_name, *names)}`"


class _Signs:
    """Proves that linear forms are never negative, from preconditions and by induction."""

    def __init__(self, operators: NumericOperators) -> None:
        self._operators = operators
        self._invariants: dict[tuple[Linear, int], bool] = {}

    def change_in(
        self, weights: dict[int, Rational], updates: Iterable[FluentUpdate]
    ) -> Linear | None:
        """Returns what the updates add to a weighted sum, or None if that is not linear."""
        parts = [ZERO]
        for fluent, is_additive, amount in updates:
            if weight := weights.get(fluent):
                if not isinstance(amount, Linear):
                    return None
                parts.append(amount.times(weight))
                parts += [] if is_additive else [fluent_form(fluent).times(-weight)]
        terms, constant = linear_sum(parts)
        return Linear(tuple(term for term in terms if term[1]), constant)

    def is_never_negative(self, form: Linear, operator: int, depth: int = _DEEPEST_PROOF) -> bool:
        """Returns True only if the form is at least 0 wherever the operator takes place."""
        form = Linear(tuple(term for term in form.terms if term[1]), form.constant).reduced()
        if not form.terms:
            return form.constant >= 0
        for known, _ in self._operators.known_to_hold(operator):
            if (
                isinstance(known, Linear)
                and known.terms == form.terms
                and known.constant <= form.constant
            ):
                return True
        if depth and self._is_invariant(form, depth - 1):
            return True
        terms = [Linear((term,), 0) for term in form.terms]
        if form.constant < 0 or terms == [form]:
            return False
        return all(self.is_never_negative(term, operator, depth) for term in terms)

    def _is_invariant(self, form: Linear, depth: int) -> bool:
        if (form, depth) not in self._invariants:
            start = value_of(form, self._operators.fluents.initial.__getitem__)
            holds = start is not None and start >= 0 and all(self._is_kept(form, depth))
            self._invariants[form, depth] = holds
        return self._invariants[form, depth]

    def _is_kept(self, form: Linear, depth: int) -> Iterator[bool]:
        """Yields for each operator whether it leaves the form at 0 or above, given that it was."""
        operators, weights = self._operators, dict(form.terms)
        writers = {each for fluent in weights for each in operators.writers[fluent]}
        for operator in sorted(writers):
            operators.propositional.database.meter.spend(2000)
            change = self.change_in(weights, operators.updates[operator])
            is_alone = len(writers.intersection(operators.parts[operators.owner[operator]])) == 1
            yield change is not None and (
                self.is_never_negative(change, operator, depth)
                or (
                    is_alone and self.is_never_negative(linear_sum([form, change]), operator, depth)
                )
            )
