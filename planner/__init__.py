"""A PDDL planner and plan validator. What `__all__` lists is public, and the rest is not."""

from planner.api import LoadedTask, load, solve, validate
from planner.run.diagnostics import Diagnostic, InputError
from planner.run.results import PlanResult, Statistics, ValidationResult

__all__ = [
    "Diagnostic",
    "InputError",
    "LoadedTask",
    "PlanResult",
    "Statistics",
    "ValidationResult",
    "load",
    "solve",
    "validate",
]
