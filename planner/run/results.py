"""What `solve` and `validate` return."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from planner.run.diagnostics import Diagnostic

Cost = int | Decimal

PlanStatus = Literal["solved", "unsolvable", "gave-up", "timeout", "out-of-memory", "interrupted"]


def exact_cost(value: Fraction | int) -> Cost:
    """A sum of decimal numbers as an int if it is whole, and otherwise as an unrounded Decimal."""
    if value.denominator == 1:
        return int(value)
    places = next(
        n for n in range(value.denominator.bit_length()) if 10**n % value.denominator == 0
    )
    return Decimal(f"{int(value * 10**places)}e-{places}")


def stamped(plan: list[str], times: list[int] | None) -> list[str]:
    """The lines of a plan, with its time stamps if it has any."""
    return plan if times is None else [f"{t}: {step}" for t, step in zip(times, plan, strict=True)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Statistics:
    """The size of the ground task and the work done. What a run did not get to is 0 or None."""

    atoms: int = 0
    actions: int = 0
    initial_h: Cost | None = None
    expanded: int = 0
    evaluated: int = 0
    generated: int = 0
    parse_seconds: float = 0.0
    ground_seconds: float = 0.0
    search_seconds: float = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class PlanResult:
    """The outcome of planning. `plan`, `cost` and `makespan` are None unless it is "solved"."""

    status: PlanStatus
    plan: list[str] | None = None
    cost: Cost | None = None
    optimal: bool = False
    lower_bound: Cost | None = None  # no plan costs less
    makespan: int | None = None
    times: list[int] | None = None  # of the steps of a parallel plan
    message: str = ""
    diagnostics: tuple[Diagnostic, ...] = ()
    stats: Statistics


@dataclass(frozen=True, slots=True, kw_only=True)
class ValidationResult:
    """The verdict on a plan. `cost` and `makespan` are None unless it is "valid".

    `failed_step` counts actions from 1. It is None if the plan is valid or only the goal fails.
    """

    status: Literal["valid", "invalid"]
    cost: Cost | None = None
    makespan: int | None = None
    failed_step: int | None = None
    unsatisfied: list[str]
    message: str = ""
    diagnostics: tuple[Diagnostic, ...] = ()
