"""Adds the numbers to a finite-domain task."""

from collections.abc import Iterable
from fractions import Fraction
from math import ceil, floor, lcm

from planner.grounding.expressions.fluents import FluentUpdate
from planner.grounding.expressions.forms import ZERO, Form, Linear, fluents_in, linear_sum
from planner.grounding.finite_domain.encoding import Encoder
from planner.grounding.numeric.exact import ExactArithmetic
from planner.grounding.numeric.metric import MetricCosts, NoCosts, metric_costs
from planner.grounding.numeric.relevance import NumericOperators
from planner.grounding.numeric.saturation import saturation_ranges
from planner.grounding.numeric.scales import denominator_of, in_steps, scales_of
from planner.grounding.propositional.comparisons import Comparisons, Inequality
from planner.grounding.propositional.task import PropositionalTask
from planner.grounding.task.constants import ALWAYS, MAX_COST, MAX_NUMBER, NEVER, NumberOverflow
from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import Objective, Task


class NumericEncoder:
    """Encodes the numbers. Create it before the classical encoder runs, and `encode` after.

    It raises NumberOverflow if a number does not fit into an integer. With `boxed`, none has to.
    """

    def __init__(
        self,
        propositional: PropositionalTask,
        comparisons: Comparisons,
        prune: bool,
        boxed: bool,
        assume_signs: bool,
        keep: Iterable[int],
    ) -> None:
        """Marks all that is relevant through the numbers."""
        self._meter, self._metric = propositional.database.meter, propositional.problem.metric
        self._operators = operators = NumericOperators(propositional, comparisons)
        self._costs: MetricCosts | None = None
        self._why_no_costs = ""
        try:
            self._costs = (
                metric_costs(self._metric, operators, assume_signs) if self._metric else None
            )
        except NoCosts as reason:
            self._why_no_costs = str(reason)
        varying = self._costs.varying if self._costs else {}
        for operator in self._costs.fixed if self._costs else ():
            if operators.owner[operator] != operator or (self._costs and self._costs.doubt):
                propositional.pruning.require(operator)
        propositional.pruning.regress(())
        initial = comparisons.fluents.initial
        wanted = [*keep, *(fluent for form in varying.values() for fluent in fluents_in(form))]
        self._fluents = operators.mark_relevant(wanted if prune else range(len(initial)))
        kept = set(self._fluents)
        updates = {u: None for each in operators.updates.values() for u in each if u.fluent in kept}
        self._updates = updates
        self._may_saturate = kept - set(wanted) if prune and not self._meter.trace.is_on else ()
        self._scales = {} if boxed else scales_of(initial, self._fluents, updates)
        if any(in_steps(form, self._scales) is None for form in varying.values()):
            self._costs, self._why_no_costs = None, "a cost depends on numbers with no common unit"

    def encode(self, task: Task, encoder: Encoder) -> None:
        """Gives the task its costs, and its numbers unless grounding has left none."""
        fluents, sources = self._operators.fluents, encoder.sources.tolist()
        self._task, self._encoder = task, encoder
        task.facts_of = encoder.facts_of
        self._set_costs(sources)
        has_conditional_costs = self._costs is not None and any(
            self._operators.owner[operator] != operator for operator in self._costs.fixed
        )
        if not (self._fluents or has_conditional_costs):
            return
        self._exact = exact = ExactArithmetic(
            self._fluents, fluents.names, self._scales, self._meter
        )
        task.numbers = self._numbers = numbers = Numbers(task, exact, self._meter)
        self._forms: dict[tuple[Form, int], int] = {}
        for fluent in self._fluents:
            numbers.add_fluent(
                exact.stored(fluent, fluents.initial[fluent]), fluent not in self._scales
            )
        for atom, inequality in self._operators.comparisons.inequality_of.items():
            for fact in encoder.facts_of([2 * atom]):
                self._add_comparison(fact, inequality)
        ranges = saturation_ranges(
            self._may_saturate, self._scales, self._updates, exact.inequalities
        )
        for fluent, (lowest, highest) in ranges.items():
            exact.stored(fluent, 0)  # so that even a boxed fluent has a value at position 0
            numbers.saturate(exact.slot_of[fluent], lowest, highest)
        for action in sources:
            self._meter.spend(500)
            for operator in self._operators.parts.get(action, ()):
                self._add_operator(operator, action)
            numbers.end_action(any(True for _ in self._operators.fragile(action)))
        numbers.finish()

    def _set_costs(self, sources: list[int]) -> None:
        task, costs = self._task, self._costs
        if self._metric is None:
            return
        task.objective = Objective(self._metric.maximises, why_no_costs=self._why_no_costs)
        if costs is None:
            return
        varying = [in_steps(form, self._scales) for form in costs.varying.values()]
        task.cost_scale = lcm(
            costs.per_step.denominator,
            *{cost.denominator for cost in costs.fixed.values()},
            *{denominator_of(form) for form in varying if form},
        )
        for number, action in enumerate(sources):
            cost = (costs.per_step + costs.fixed.get(action, 0)) * task.cost_scale
            task.cost.items[number] = min(int(cost), MAX_COST + 1)
        task.objective = task.objective._replace(start=Fraction(costs.start), doubt=costs.doubt)

    def _add_comparison(self, fact: int, inequality: Inequality) -> None:
        """Adds an inequality. Over integers, a strict one needs a margin of just 1."""
        self._exact.inequalities.append(inequality)
        if linear := in_steps(inequality.form, self._scales):
            terms, constant = linear.reduced()
            linear = Linear(terms, ceil(constant) - 1 if inequality.is_strict else floor(constant))
        self._add_form(linear, inequality.form)
        self._numbers.add_comparison(fact)

    def _add_operator(self, operator: int, action: int) -> None:
        condition = self._operators.propositional.operators.condition
        facts = self._encoder.facts_of(condition.row(operator)) if operator != action else []
        for update in self._operators.updates[operator]:
            if update.fluent in self._exact.slot_of:
                self._exact.updates.append(update)
                form = self._form(update.amount, self._scales.get(update.fluent, 0))
                slot, rates = self._exact.slot_of[update.fluent], self._rates(update)
                self._numbers.add_update(slot, update.is_additive, form, facts, *rates)
        if self._costs is not None and operator in self._costs.fixed:
            fixed = Linear((), self._costs.fixed[operator] if operator != action else 0)
            cost = linear_sum([self._costs.varying.get(operator, ZERO), fixed])
            if cost != ZERO:
                self._exact.updates.append(None)
                self._numbers.add_cost(self._form(cost, self._task.cost_scale), facts)

    def _rates(self, update: FluentUpdate) -> list[int]:
        """Returns the facts under which the update raises and lowers its fluent."""
        if not update.is_additive:
            return [ALWAYS, ALWAYS]
        rates = [self._operators.comparisons.rate_literals(update, way) for way in (True, False)]
        return [
            NEVER if each is None else [*self._encoder.facts_of(each), ALWAYS][0] for each in rates
        ]

    def _form(self, form: Form, scale: int) -> int:
        """Returns the number of a form that is multiplied by `scale`, or is boxed if that is 0."""
        if (form, scale) not in self._forms:
            linear = in_steps(form, self._scales) if scale else None
            self._forms[form, scale] = self._add_form(linear and linear.times(scale), form)
        return self._forms[form, scale]

    def _add_form(self, linear: Linear | None, form: Form) -> int:
        slot_of = self._exact.slot_of
        if linear is None:
            return self._numbers.add_form([(slot_of[f], 0) for f in {*fluents_in(form)}], 0, False)
        terms = [(slot_of[fluent], int(weight)) for fluent, weight in linear.terms]
        constant = int(linear.constant)
        if abs(constant) + sum(abs(weight) for _, weight in terms) > MAX_NUMBER:
            raise NumberOverflow
        return self._numbers.add_form(terms, constant, True)
