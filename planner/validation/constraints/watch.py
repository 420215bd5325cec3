"""Watches one run of a plan for all the constraints and preferences of its problem."""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import product

from planner.model.constraints import Constraint, Preference
from planner.model.definitions import Metric
from planner.model.formulas import IS_VIOLATED, TypedName
from planner.run.diagnostics import InputError
from planner.run.numbers import Rational, exact_cost
from planner.run.validation_results import Violation
from planner.validation.constraints.faults import Moment, breach_fault, instance_text
from planner.validation.constraints.monitor import Monitor
from planner.validation.semantics.arithmetic import Values
from planner.validation.semantics.facts import Substitution
from planner.validation.semantics.prepared import PreparedProblem
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.unmet import compile_test
from planner.validation.verdict import Fault, metric_value

_MOST_INSTANCES = 1_000_000
_MOST_NAMED = 20

# One binding of a preference, with a monitor for each of its parts.
_Instance = tuple[Preference, Substitution, list[Monitor]]


class Watch:
    """It is shown each state in turn, and each step before that happens."""

    def __init__(self, prepared: PreparedProblem, poll: Callable[[], None]) -> None:
        problem = prepared.problem
        self._prepared, self._poll, self._instances = prepared, poll, 0
        self._test = cache(lambda formula: compile_test(formula, prepared.objects))
        self._hard = [m for each in problem.all_constraints for m in self._monitors(each, {})]
        self._soft = list(self._preferences("", {}))
        self._running: dict[int, tuple[str, list[_Instance]]] = {}  # by the number of a step
        self._counts = Counter(dict.fromkeys((each.name for each in problem.all_preferences), 0))
        self._named: dict[str, list[str]] = {}

    def _bindings(
        self, variables: tuple[TypedName, ...], outer: Substitution
    ) -> Iterator[Substitution]:
        names = [each.name for each in variables]
        for objects in product(*(self._prepared.objects.of_type(each.types) for each in variables)):
            self._poll()
            self._instances += 1
            if self._instances > _MOST_INSTANCES and variables:
                message = f"the constraints and preferences have over {_MOST_INSTANCES:,} instances"
                raise InputError([variables[0].span.error(message)], "unsupported")
            yield {**outer, **dict(zip(names, objects, strict=True))}

    def _monitors(self, constraint: Constraint, outer: Substitution) -> list[Monitor]:
        tests = list(map(self._test, constraint.formulas))
        return [Monitor(constraint, tests, b) for b in self._bindings(constraint.variables, outer)]

    def _preferences(self, action: str, outer: Substitution) -> Iterator[_Instance]:
        self._instances *= not action
        for each in self._prepared.problem.all_preferences:
            for binding in self._bindings(each.variables, outer) if each.action == action else ():
                yield (
                    each,
                    binding,
                    [m for c in each.constraints for m in self._monitors(c, binding)],
                )

    def observe(self, state: CheckerState, moment: Moment) -> Fault | None:
        """Returns the fault of the first hard constraint that this state breaks, if any."""
        for monitor in self._hard:
            self._poll()
            if breach := monitor.observe(state, moment.time, moment.until):
                return breach_fault(monitor, breach, state, moment, self._prepared)
        self._soft = self._kept(
            self._soft, lambda m: m.observe(state, moment.time, moment.until), ""
        )
        for number in self._running:
            self._test_step(number, "over all", state)
        return None

    def begin(self, number: int, action: str, binding: Substitution, state: CheckerState) -> None:
        """Takes the state just before a step, or before the start of a durative one."""
        if instances := list(self._preferences(action, binding)):
            self._running[number] = f" at step {number}", instances
            self._test_step(number, "at start", state)

    def end(self, number: int, state: CheckerState) -> None:
        """Takes the state just before the end of a step."""
        if number in self._running:
            self._test_step(number, "at end", state)
            del self._running[number]

    def _test_step(self, number: int, time: str, state: CheckerState) -> None:
        def fails(monitor: Monitor) -> bool:
            return (monitor.constraint.operator or "at start") == time and not monitor.holds(
                0, state
            )

        where, instances = self._running[number]
        self._running[number] = where, self._kept(instances, fails, where)

    def _kept(
        self, instances: list[_Instance], fails: Callable[[Monitor], object], where: str
    ) -> list[_Instance]:
        """Counts the instances that fail, and returns the others."""
        kept = []
        for instance in instances:
            self._poll()
            preference, binding, monitors = instance
            if not any(map(fails, monitors)):
                kept.append(instance)
                continue
            self._counts[preference.name] += 1
            if len(named := self._named.setdefault(preference.name, [])) < _MOST_NAMED:
                texts = (instance_text(each, binding) for each in preference.constraints)
                named.append(" ".join(texts) + where)
        return kept

    def with_counts(self, values: Values) -> Values:
        """Returns the values that the metric reads."""
        return {**values, **{(IS_VIOLATED, name): count for name, count in self._counts.items()}}

    def violations(
        self, metric: Metric | None, values: Values, makespan: Rational
    ) -> list[Violation] | None:
        """Takes the result of `with_counts`. A weight is what the metric would gain, per time."""
        found = []
        for name, times in (+self._counts).items():
            self._poll()
            weight: Fraction | None = Fraction(0)
            if metric is not None:
                real = metric_value(metric, values, makespan)
                ideal = metric_value(metric, {**values, (IS_VIOLATED, name): 0}, makespan)
                weight = None
                if not (isinstance(real, Fault) or isinstance(ideal, Fault)):
                    weight = Fraction(ideal - real if metric.maximises else real - ideal) / times
            cost = None if weight is None else exact_cost(weight)
            found.append(Violation(name, times, cost, self._named[name]))
        return found if self._counts else None


def breach_at_start(prepared: PreparedProblem, poll: Callable[[], None]) -> str | None:
    """Returns how the initial state breaks a constraint, if it does."""
    moment = Moment(Fraction(0), 0, (), lambda _: (0, ""))
    fault = Watch(prepared, poll).observe(prepared.start(poll), moment)
    return fault and fault.message.replace("The plan breaks", "Every plan breaks", 1)
