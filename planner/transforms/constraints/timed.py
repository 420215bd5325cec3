"""Turns a temporal problem with hard constraints into one without.

Each start and each end keeps the monitors, as an action of a sequential problem does. For a
constraint with a time, a helper step that the plan leaves out must fit in before a timed literal.
Events that a monitor reads can no longer share a time, so a few plans are lost.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from planner.model.actions import Action
from planner.model.constraints import Constraint
from planner.model.definitions import Problem
from planner.model.formulas import Atom, Formula
from planner.model.time import TimedEffect
from planner.run.diagnostics import Diagnostic, InputError
from planner.transforms.constraints.formulas import (
    FALSE,
    TRUE,
    Instances,
    all_of,
    any_of,
    negated,
    touches,
)
from planner.transforms.constraints.monitors import Compilation, Monitor, adding, deleting, helper
from planner.transforms.constraints.sequential import ground_constraints

# With preferences, these are what the planner refuses on a temporal task.
REFUSED_OPERATORS = ("always-within",)


def compiled_with_time(problem: Problem, gap: Fraction, poll: Callable[[], None]) -> Problem:
    """Takes the `gap` between events that interfere. The initial state must break no constraint."""
    for preference in problem.all_preferences:
        raise _refusal(preference.span.error, f"preferences, such as `{preference.name}`")
    instances = Instances(problem, poll)
    compiler = _TimedCompiler(problem, instances, gap)
    for constraint, binding in ground_constraints(problem, instances):
        compiler.add(constraint, [instances.of(each, binding) for each in constraint.formulas])
    return compiler.result()


def _refusal(error: Callable[[str], Diagnostic], what: str) -> InputError:
    message = f"on a temporal task, the planner cannot honour {what}; `validate` can check a plan"
    return InputError([error(message)], "unsupported")


class _TimedCompiler(Compilation):
    def __init__(self, problem: Problem, instances: Instances, gap: Fraction) -> None:
        super().__init__(problem, instances)
        self._gap, self._timed = gap, list(problem.timed_effects)
        self._helpers, self._goals = list[Action](), list[Formula]()
        spanning = (each for a in problem.domain.durative_actions.values() for each in a.spanning)
        self._unwatched = [
            *(each.effect for each in self._timed),
            *(e.timeless() for e in spanning),
        ]

    def add(self, constraint: Constraint, formulas: list[Formula]) -> None:
        operator, times, holds = constraint.operator, constraint.times, formulas[0]
        if operator in REFUSED_OPERATORS:
            raise _refusal(constraint.span.error, f"`{operator}`")
        if operator in ("sometime", "within"):
            self._witness(holds, self._until(times[0] + self._gap, constraint) if times else TRUE)
            return
        if operator == "hold-during" and times[0] >= times[1]:
            return
        if operator in ("hold-during", "hold-after"):
            monitor = self._holding(constraint, holds)
        else:
            monitor = self.monitor(constraint, formulas)
        read = self.watched(monitor)
        if self._unwatched and (read is None or touches(self._unwatched, read) != FALSE):
            what = f"`{operator}` over what a timed literal or an effect across times may change"
            raise _refusal(constraint.span.error, what)
        self.monitors.append(monitor)
        self._goals += [monitor.final, TRUE if self.is_immediate(monitor) else monitor.safe]

    def _until(self, time: Fraction, constraint: Constraint) -> Atom:
        """Returns an atom that a step can use up to this time, and no later."""
        self.init.append(atom := self.atom(f"in-time-for-line-{constraint.span.line}"))
        self._timed.append(TimedEffect(constraint.span, time + self._gap, deleting(atom)))
        return atom

    def _witness(self, holds: Formula, in_time: Formula) -> Atom:
        """Adds a helper step that the goal needs, and that needs both of these."""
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

    def result(self) -> Problem:
        domain = self.plain.domain
        problem = self.problem(
            [*map(self.monitored, domain.actions.values()), *self._helpers], self._goals
        )
        durative = {
            name: replace(each, start=self.monitored(each.start), end=self.monitored(each.end))
            for name, each in domain.durative_actions.items()
        }
        timed = tuple(sorted(self._timed, key=lambda each: each.time))
        return replace(
            problem, domain=replace(problem.domain, durative_actions=durative), timed_effects=timed
        )
