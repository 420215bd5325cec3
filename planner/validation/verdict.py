"""What the checker finds out about a plan, beyond the `ValidationResult`."""

from enum import Enum, auto
from typing import NamedTuple

from planner.model.formulas import Formula
from planner.model.plan import Step
from planner.run.numbers import Rational
from planner.run.results import ValidationResult
from planner.validation.semantics.arithmetic import Values
from planner.validation.semantics.facts import Fact
from planner.validation.semantics.operators import GroundAction
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.unmet import Unmet


class NumberedStep(NamedTuple):
    """A step, counted from 1, that names an action of the domain and objects that fit it."""

    number: int
    step: Step
    action: GroundAction


class Transition(NamedTuple):
    """A step that was applied. `removed` and `added` are the facts whose truth it changed."""

    number: int
    step: Step
    preconditions: list[Formula]
    removed: list[Fact]
    added: list[Fact]
    values: Values  # the new ones, where they differ from the old


class Cause(Enum):
    MALFORMED_STEP = auto()
    PRECONDITION = auto()
    UNDEFINED_VALUE = auto()
    INTERFERENCE = auto()
    GOAL = auto()
    DECOMPOSITION = auto()


class Fault(NamedTuple):
    """Why a plan is invalid. `number` is that of the step, or None if no step is at fault."""

    cause: Cause
    number: int | None
    message: str
    unmet: tuple[Unmet, ...] = ()


class Verdict(NamedTuple):
    """The result of a check in full.

    `state` is the final state, or the one in which a step failed. `later` are the faults after the
    first, if the check was told to go on. `value` is the cost of a valid plan, with no rounding.
    """

    result: ValidationResult
    fault: Fault | None
    state: CheckerState
    later: tuple[Fault, ...] = ()
    value: Rational = 0


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def name_step(number: int, step: Step) -> str:
    return f"step {number}, {step}"


def heading(number: int, step: Step) -> str:
    return f"Step {number}, {step} on line {step.span.line},"
