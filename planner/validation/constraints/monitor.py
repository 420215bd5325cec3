"""Evaluates the trajectory operators of PDDL 3 (Gerevini et al. 2009), one state at a time."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

from planner.model.constraints import Constraint
from planner.support.numbers import Rational
from planner.support.records import NamedTuple
from planner.validation.semantics.facts import Substitution
from planner.validation.semantics.state import CheckerState

# The state is wrong in itself, or something that it waits for comes too late or never.
Breach = Literal["state", "late", "never"]


class Memory(NamedTuple):
    """All that a monitor keeps of the states so far."""

    since: Rational | None = None
    is_met: bool = False
    has_stopped: bool = False


class Monitor:
    """Watches one ground instance of a constraint.

    `since` is the time at which its first condition held, if that still matters.
    """

    def __init__(
        self,
        constraint: Constraint,
        tests: Sequence[Callable[[CheckerState], bool]],
        binding: Substitution,
    ) -> None:
        self.constraint, self.binding = constraint, binding
        self.since: Rational | None = None
        self._tests = tests
        self._is_met = self._has_stopped = False

    @property
    def memory(self) -> Memory:
        return Memory(self.since, self._is_met, self._has_stopped)

    @memory.setter
    def memory(self, given: Memory) -> None:
        self.since, self._is_met, self._has_stopped = given

    def observe(
        self, state: CheckerState, time: Rational, until: Rational | float
    ) -> Breach | None:
        """Takes the state that lasts from `time` to `until`, which is infinite for the last."""
        if self._is_met:
            return None
        operator, times = self.constraint.operator, self.constraint.times
        is_last = until == math.inf
        match operator:
            case "" | "at end":
                return "never" if is_last and not self.holds(0, state) else None
            case "always":
                return None if self.holds(0, state) else "state"
            case "hold-during" | "hold-after":
                start, end = times[0], times[1] if times[1:] else math.inf
                is_covered = max(time, start) < end and (time >= start or until > start)
                return "state" if is_covered and not self.holds(0, state) else None
            case "sometime" | "within":
                self._is_met = self.holds(0, state)
                if self._is_met:
                    return None
                return "never" if is_last else "late" if times and until > times[0] else None
            case "at-most-once":
                if not self.holds(0, state):
                    self._has_stopped = self.since is not None
                    return None
                self.since = time if self.since is None else self.since
                return "state" if self._has_stopped else None
            case "sometime-before":
                if self.holds(0, state):
                    return "state"
                self._is_met = self.holds(1, state)
                return None
            case _:
                return self._after(state, time, until)

    def alarm(self, time: Rational) -> Rational | None:
        """Returns the next time bound of the constraint, after the state that began at `time`.

        Until then, a state in which the conditions are as they were need not be observed.
        """
        times = self.constraint.times
        if self._is_met or not times:
            return None
        if self.constraint.operator == "always-within":
            return None if self.since is None else self.since + times[0]
        return times[0] if self.constraint.operator == "within" or time < times[0] else None

    def _after(self, state: CheckerState, time: Rational, until: Rational | float) -> Breach | None:
        """Takes a state for "sometime-after" or "always-within"."""
        times, is_last = self.constraint.times, until == math.inf
        if self.holds(1, state):
            self.since = None
        elif self.since is None and self.holds(0, state):
            self.since = time
        if self.since is None:
            return None
        return "never" if is_last else "late" if times and until - self.since > times[0] else None

    def holds(self, number: int, state: CheckerState) -> bool:
        return self._tests[number](state)
