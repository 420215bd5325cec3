"""Turns a temporal problem with hard constraints into one without.

Each start and each end updates the monitors, as an action of a sequential problem does. A
constraint with a time gets a helper step that must happen before a new timed literal. Helper steps
are removed from the plan. Events that affect one monitor can no longer be simultaneous, so a few
plans are lost.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import compress

from planner.model.actions import Action, HelperAction
from planner.model.constraints import Constraint
from planner.model.definitions import Problem
from planner.model.formulas import Atom, Formula, FunctionTerm
from planner.model.solutions import Schedule, Solution, action_of
from planner.model.time import DurationBound, DurativeAction, TimedEffect
from planner.support.diagnostics import Diagnostic, InputError
from planner.transforms.constraints.formulas import (
    FALSE,
    TRUE,
    Instances,
    all_of,
    any_of,
    negated,
    reads,
    subject,
    touches,
)
from planner.transforms.constraints.monitors import Compilation, Monitor, adding, deleting, helper
from planner.transforms.constraints.sequential import ground_constraints
from planner.transforms.transformed import Transformed


def compiled_with_time(problem: Problem, gap: Fraction, poll: Callable[[], None]) -> Transformed:
    """Compiles the constraints away. The initial state must not break any.

    `gap` is the least time between two events that interfere.
    """
    for preference in problem.all_preferences:
        raise _refusal(preference.span.error, f"preferences, such as `{preference.name}`")
    instances = Instances(problem, poll)
    compiler = _TimedCompiler(problem, instances, gap)
    for constraint, binding in ground_constraints(problem, instances):
        compiler.add(constraint, [instances.of(each, binding) for each in constraint.formulas])
    easier = compiler.result()
    steps = [
        *easier.domain.actions.values(),
        *(a.start for a in easier.domain.durative_actions.values()),
    ]
    helpers = {each.name for each in steps if isinstance(each, HelperAction)}

    def real_plan(plan: Solution) -> Schedule:
        assert isinstance(plan, Schedule)
        real = [action_of(step) not in helpers for step in plan.steps]
        times, durations = (list(compress(each, real)) for each in (plan.times, plan.durations))
        return Schedule(list(compress(plan.steps, real)), times, durations)

    return Transformed(easier, real_plan, keeps_no_plan=False)


def _refusal(error: Callable[[str], Diagnostic], what: str) -> InputError:
    message = f"on a temporal task, the planner cannot honour {what}; `validate` can check a plan"
    return InputError([error(message)], "unsupported")


class _TimedCompiler(Compilation):
    def __init__(self, problem: Problem, instances: Instances, gap: Fraction) -> None:
        super().__init__(problem, instances)
        self._gap, self._timed = gap, list(problem.timed_effects)
        self._helpers, self._goals = list[Action](), list[Formula]()
        self._timers: list[DurativeAction] = []
        spanning = (each for a in problem.domain.durative_actions.values() for each in a.spanning)
        self._unwatched = [
            *(each.effect for each in self._timed),
            *(e.timeless() for e in spanning),
        ]

    def add(self, constraint: Constraint, formulas: list[Formula]) -> None:
        operator, times, holds = constraint.operator, constraint.times, formulas[0]
        if operator in ("sometime", "within"):
            self._witness(holds, self._until(times[0] + self._gap, constraint) if times else TRUE)
            return
        if operator == "hold-during" and times[0] >= times[1]:
            return
        if operator in ("hold-during", "hold-after"):
            monitor = self._holding(constraint, holds)
        elif operator == "always-within":
            monitor = self._answering(constraint, formulas)
        else:
            monitor = self.monitor(constraint, formulas)
        if operator != "at end" and touches(self._unwatched, self._basis(formulas)) != FALSE:
            what = f"`{operator}` over what a timed literal or an effect across times may change"
            raise _refusal(constraint.span.error, what)
        self.include(monitor)
        self._goals += [monitor.final, TRUE if self.is_immediate(monitor) else monitor.safe]

    def _basis(self, formulas: list[Formula]) -> list[Atom | FunctionTerm]:
        """Returns what the formulas read. For a derived atom, that is whatever any rule reads."""
        read, axioms = list(reads(formulas)), self.plain.domain.axioms
        derived = {(True, axiom.predicate) for axiom in axioms}
        if derived.isdisjoint(map(subject, read)):
            return read
        return [*read, *reads(axiom.body for axiom in axioms)]

    def _until(self, time: Fraction, constraint: Constraint) -> Atom:
        """Returns an atom that a step can use up to this time, and no later."""
        self.init.append(atom := self.atom(f"in-time-for-line-{constraint.span.line}"))
        self._timed.append(TimedEffect(constraint.span, time + self._gap, deleting(atom)))
        return atom

    def _witness(self, holds: Formula, in_time: Formula) -> Atom:
        """Adds a helper step that needs both conditions, and a goal that only it achieves."""
        self._goals.append(seen := self.atom("has-held"))
        self._helpers.append(
            helper(f"see{len(self._helpers)}", all_of(holds, in_time), adding(seen))
        )
        return seen

    def _holding(self, constraint: Constraint, holds: Formula) -> Monitor:
        """Makes the condition hold from a step at the first time until one at the second."""
        start, *ends = constraint.times
        is_free = negated(self._witness(holds, self._until(start, constraint)))
        for end in ends:
            is_late, is_over = self.atom("is-late"), self.atom("is-over")
            self._timed.append(
                TimedEffect(constraint.span, max(end - self._gap, end / 2), adding(is_late))
            )
            needs = all_of(is_late, negated(is_free), holds)
            self._helpers.append(helper(f"release{len(self._helpers)}", needs, adding(is_over)))
            is_free = any_of(is_free, is_over)
        return Monitor(safe=any_of(is_free, self.two_valued(holds)))

    def _answering(self, constraint: Constraint, formulas: list[Formula]) -> Monitor:
        """Compiles `always-within`. A wait is allowed only at the start, or while a timer runs.

        The timer is a durative helper action. It starts one gap before the wait, and ends one gap
        after it.
        """
        (delay,), gap = constraint.times, self._gap
        monitor = self.monitor(replace(constraint, operator="sometime-after", times=()), formulas)
        has_begun = self._witness(monitor.final, self._until(delay + gap, constraint))
        is_timed, name = self.atom("is-timed"), f"time{len(self._timers)}"
        start = helper(name, all_of(has_begun, negated(is_timed)), adding(is_timed))
        end = helper(name, TRUE, deleting(is_timed))
        bounds = (DurationBound(constraint.span, "<=", delay + 2 * gap, False),)
        self._timers.append(
            DurativeAction(constraint.span, start.name, (), bounds, start, TRUE, end, ())
        )
        return monitor._replace(safe=any_of(monitor.final, negated(has_begun), is_timed))

    def result(self) -> Problem:
        self.index_monitors()
        domain = self.plain.domain
        problem = self.problem(
            [*map(self.monitored, domain.actions.values()), *self._helpers], self._goals
        )
        durative = {
            each.name: replace(each, start=self.monitored(each.start), end=self.monitored(each.end))
            for each in (*domain.durative_actions.values(), *self._timers)
        }
        timed = tuple(sorted(self._timed, key=lambda each: each.time))
        return replace(
            problem, domain=replace(problem.domain, durative_actions=durative), timed_effects=timed
        )
