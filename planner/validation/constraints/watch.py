"""Watches one run of a plan for all the constraints and preferences of its problem."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache, partial
from heapq import heappop, heappush
from itertools import product

from planner.model.constraints import Constraint, Preference
from planner.model.definitions import Metric
from planner.model.formulas import IS_VIOLATED, TOTAL_TIME, Formula, TypedName
from planner.model.validation_results import Violation
from planner.support.diagnostics import InputError
from planner.support.numbers import Rational, exact_cost
from planner.validation.constraints.conditions import Condition, Readers, Shape
from planner.validation.constraints.faults import Moment, breach_fault, instance_text
from planner.validation.constraints.monitor import Monitor
from planner.validation.constraints.weights import with_each_kept
from planner.validation.semantics.arithmetic import Values
from planner.validation.semantics.facts import Substitution
from planner.validation.semantics.joins import StateTest
from planner.validation.semantics.normal_form import Normaliser
from planner.validation.semantics.prepared import PreparedProblem
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.unmet import compile_test
from planner.validation.verdict import Fault

_MOST_INSTANCES = 1_000_000
_MOST_NAMED = 20

# One binding of a preference, with a monitor for each of its parts.
_Instance = tuple[Preference, Substitution, list[Monitor]]


class Watch:
    """Runs the monitors. The caller shows it each state in turn, and each step beforehand.

    All monitors see the first state and the last. In between, a monitor sees a state only if
    something that it has read has changed, or if one of its times has come.
    """

    def __init__(self, prepared: PreparedProblem, poll: Callable[[], None]) -> None:
        problem = prepared.problem
        self._prepared, self._poll, self._instances = prepared, poll, 0
        self._test = cache(lambda formula: compile_test(formula, prepared.objects))
        self._shape, self._readers = cache(self._shape_of), Readers()
        self._of_action: dict[str, list[Preference]] = {}
        for preference in problem.all_preferences:
            self._of_action.setdefault(preference.action, []).append(preference)
        self._watching: list[Monitor] = []  # those of whole plans, and the hard ones first
        for constraint in problem.all_constraints:
            self._monitors(constraint, {}, "")
        self._hard = len(self._watching)
        self._soft = {m: each for each in self._preferences("", {}) for m in each[2]}
        self._alarms: list[tuple[Rational, int]] = []  # a heap of times, each with a monitor
        self._has_begun = False
        self._running: dict[int, tuple[str, list[_Instance]]] = {}  # by the number of a step
        self._counts = Counter(dict.fromkeys((each.name for each in problem.all_preferences), 0))
        self._named: dict[str, list[str]] = {}

    def _shape_of(self, formula: Formula) -> Shape:
        normaliser = Normaliser(self._prepared.objects)
        return Shape(normaliser.node(formula, {}), normaliser.ranges, self._readers)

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

    def _monitors(self, constraint: Constraint, outer: Substitution, action: str) -> list[Monitor]:
        is_tested_once = bool(action) or constraint.operator in ("", "at end")
        plain = list(map(self._test, constraint.formulas)) if is_tested_once else []
        shapes = [] if is_tested_once else list(map(self._shape, constraint.formulas))
        monitors = []
        for binding in self._bindings(constraint.variables, outer):
            tests = [Condition(shape, binding, len(self._watching)).holds for shape in shapes]
            tests += [partial(_passes, test, binding) for test in plain]
            monitors.append(Monitor(constraint, tests, binding))
            self._watching += [] if action else monitors[-1:]
        return monitors

    def _preferences(self, action: str, outer: Substitution) -> Iterator[_Instance]:
        self._instances *= not action
        for each in self._of_action.get(action, ()):
            for binding in self._bindings(each.variables, outer):
                monitors = [m for c in each.constraints for m in self._monitors(c, binding, action)]
                yield each, binding, monitors

    def _due(self, state: CheckerState, until: Rational | float) -> Iterable[int]:
        """Returns the numbers of the monitors that must see this state, in order."""
        due = set(self._readers.outdated(state))
        while self._alarms and self._alarms[0][0] <= until:
            due.add(heappop(self._alarms)[1])
        is_between, self._has_begun = self._has_begun and until != math.inf, True
        return sorted(due) if is_between else range(len(self._watching))

    def observe(self, state: CheckerState, moment: Moment) -> Fault | None:
        """Returns the fault of the first hard constraint that this state breaks, if any."""
        for number in self._due(state, moment.until):
            self._poll()
            monitor = self._watching[number]
            if number >= self._hard and monitor not in self._soft:
                continue
            if breach := monitor.observe(state, moment.time, moment.until):
                if number < self._hard:
                    return breach_fault(monitor, breach, state, moment, self._prepared)
                self._count(instance := self._soft[monitor], "")
                for each in instance[2]:
                    del self._soft[each]
            elif (alarm := monitor.alarm(moment.time)) is not None:
                heappush(self._alarms, (alarm, number))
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
        """Counts the instances of a step's preferences that fail now, and keeps the others."""
        where, instances = self._running[number]
        kept = []
        for instance in instances:
            self._poll()
            due = (m for m in instance[2] if (m.constraint.operator or "at start") == time)
            if all(monitor.holds(0, state) for monitor in due):
                kept.append(instance)
            else:
                self._count(instance, where)
        self._running[number] = where, kept

    def _count(self, violated: _Instance, where: str) -> None:
        preference, binding, _ = violated
        self._counts[preference.name] += 1
        if len(named := self._named.setdefault(preference.name, [])) < _MOST_NAMED:
            texts = (instance_text(each, binding) for each in preference.constraints)
            named.append(" ".join(texts) + where)

    def with_counts(self, values: Values) -> Values:
        """Returns the values that the metric reads."""
        return {**values, **{(IS_VIOLATED, name): count for name, count in self._counts.items()}}

    def violations(
        self, metric: Metric | None, values: Values, makespan: Rational
    ) -> list[Violation] | None:
        """Returns the violated preferences, each with what one violation costs in the metric.

        `values` must come from `with_counts`.
        """
        expression = Fraction(0) if metric is None else metric.expression
        sign = -1 if metric is not None and metric.maximises else 1
        real, ideals = with_each_kept(expression, {**values, (TOTAL_TIME,): makespan}) or (None, {})
        found = []
        for name, times in (+self._counts).items():
            self._poll()
            cost = None
            if real is not None and (ideal := ideals.get(name, real)) is not None:
                cost = exact_cost(sign * Fraction(real - ideal) / times)
            found.append(Violation(name, times, cost, self._named[name]))
        return found if self._counts else None


def _passes(test: StateTest, binding: Substitution, state: CheckerState) -> bool:
    return test(state, binding)


def breach_at_start(prepared: PreparedProblem, poll: Callable[[], None]) -> str | None:
    """Returns how the initial state breaks a constraint, if it does."""
    moment = Moment(prepared.problem.now, prepared.problem.now, (), lambda _: (0, ""))
    fault = Watch(prepared, poll).observe(prepared.start(poll), moment)
    return fault and fault.message.replace("The plan breaks", "Every plan breaks", 1)
