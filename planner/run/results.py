"""What `solve` and `validate` return."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple

from planner.run.diagnostics import Diagnostic

Cost = int | Decimal

Phase = Literal["parse", "ground", "search"]
PlanStatus = Literal["solved", "unsolvable", "gave-up", "timeout", "out-of-memory", "interrupted"]


def exact_cost(value: Fraction | int) -> Cost:
    """Returns a sum of decimal numbers exactly: as an int if it is whole, or else as a Decimal."""
    if value.denominator == 1:
        return int(value)
    places = next(
        n for n in range(value.denominator.bit_length()) if 10**n % value.denominator == 0
    )
    return Decimal(f"{int(value * 10**places)}e-{places}")


def digits(cost: Cost) -> str:
    """Returns a cost in plain digits, never with an exponent."""
    return f"{Decimal(cost):f}"


class DecomposedTask(NamedTuple):
    """A compound task such as "(get-to home)", its method, and the ids of its subtasks."""

    id: int
    task: str
    method: str
    subtasks: list[int]


class Decomposition(NamedTuple):
    """How a plan comes from the initial network, whose tasks have the ids `root`. The id of an
    action is its position in the plan, from 0. Those of `tasks` count on from there."""

    root: list[int]
    tasks: list[DecomposedTask]


def plan_text(plan: list[str], times: list[int] | None, tree: Decomposition | None) -> str:
    """Returns a plan in the competition's format for its kind."""
    lines = plan
    if times is not None:
        lines = [f"{time}: {step}" for time, step in zip(times, plan, strict=True)]
    if tree is not None:
        rows: list[tuple[object, ...]] = [(n, step[1:-1]) for n, step in enumerate(plan)]
        rows.append(("root", *tree.root))
        rows += [(n, task[1:-1], "->", method, *ids) for n, task, method, ids in tree.tasks]
        lines = ["==>", *(" ".join(map(str, row)) for row in rows), "<=="]
    return "".join(f"{line}\n" for line in lines)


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


class Progress(NamedTuple):
    """How far a run has come. `best_cost` is that of the best plan so far."""

    phase: Phase
    seconds: float
    stats: Statistics
    lower_bound: Cost | None
    best_cost: Cost | None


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
    decomposition: Decomposition | None = None  # of a hierarchical plan
    message: str = ""
    diagnostics: tuple[Diagnostic, ...] = ()
    stats: Statistics

    @property
    def text(self) -> str:
        """The plan as `validate` reads it. It is empty if there is none."""
        return plan_text(self.plan or [], self.times, self.decomposition)


@dataclass(frozen=True, slots=True, kw_only=True)
class ValidationResult:
    """The verdict on a plan. `cost` and `makespan` are None unless it is "valid".

    `failed_step` counts actions from 1. It is None if the plan is valid or no step is at fault.
    """

    status: Literal["valid", "invalid"]
    cost: Cost | None = None
    makespan: int | None = None
    failed_step: int | None = None
    unsatisfied: list[str]
    message: str = ""
    diagnostics: tuple[Diagnostic, ...] = ()


class Repair(NamedTuple):
    """A mended plan, if it is "solved". `origins` has for each of its steps the number, from 1, of
    the old step that it keeps, or None if it is new."""

    status: PlanStatus
    plan: list[str] | None = None
    cost: Cost | None = None
    origins: list[int | None] | None = None
    message: str = ""
