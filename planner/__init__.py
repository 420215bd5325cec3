"""A PDDL planner and plan validator. What `__all__` lists is public, and the rest is not."""

from planner.api import LoadedTask, load, solve, validate
from planner.run.diagnostics import Diagnostic, InputError
from planner.run.results import (
    DecomposedTask,
    Decomposition,
    PlanResult,
    Progress,
    Repair,
    Statistics,
    ValidationResult,
)

__all__ = [
    "DecomposedTask",
    "Decomposition",
    "Diagnostic",
    "InputError",
    "LoadedTask",
    "PlanResult",
    "Progress",
    "Repair",
    "Statistics",
    "ValidationResult",
    "load",
    "solve",
    "validate",
]
