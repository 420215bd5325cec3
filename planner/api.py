"""The library. It never prints or exits.

A domain, a problem or a plan is a `Path` to a file or a `str` of text. Bad input raises
`InputError`, and bad options raise `ValueError`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from planner.model.definitions import Problem
from planner.parsing.reader import read_problem
from planner.parsing.text import read_source
from planner.run.budget import Budget
from planner.run.diagnostics import Diagnostic
from planner.run.limits import byte_count, seconds
from planner.run.results import PlanResult, ValidationResult
from planner.validation.checker import Checker


class SolveOptions(TypedDict, total=False):
    """The options of `solve`, named as those of the `plan` command."""

    search: str
    heuristic: str | None
    optimal: bool
    anytime: bool
    parallel: bool
    jobs: int
    seed: int
    time_limit: float | str | None
    memory_limit: int | str | None


@dataclass(frozen=True, eq=False)
class LoadedTask:
    """A domain and a problem, read once for repeated use. `diagnostics` holds their warnings."""

    diagnostics: tuple[Diagnostic, ...]
    _problem: Problem = field(repr=False)
    _checker: Checker = field(repr=False)

    def solve(self, **options: Unpack[SolveOptions]) -> PlanResult:
        """Search for a plan."""
        return _solve(lambda _: (self._problem, self.diagnostics), **options)

    def validate(self, plan: Path | str) -> ValidationResult:
        """Check a plan."""
        steps = self._checker.read(read_source(plan, "<plan>"))
        result = self._checker.check(steps, Budget())
        if not self.diagnostics:
            return result
        return replace(result, diagnostics=self.diagnostics + result.diagnostics)


def load(domain: Path | str, problem: Path | str) -> LoadedTask:
    """Read a domain and a problem."""
    parsed, warnings = read_problem(domain, problem, Budget())
    return LoadedTask(warnings, parsed, Checker(parsed))


def solve(domain: Path | str, problem: Path | str, **options: Unpack[SolveOptions]) -> PlanResult:
    """Search for a plan. The limits cover reading the task too."""
    return _solve(lambda budget: read_problem(domain, problem, budget), **options)


def validate(domain: Path | str, problem: Path | str, plan: Path | str) -> ValidationResult:
    """Check a plan."""
    return load(domain, problem).validate(plan)


def _solve(
    read: Callable[[Budget], tuple[Problem, tuple[Diagnostic, ...]]],
    **options: Unpack[SolveOptions],
) -> PlanResult:
    # Imported here, so that a program that only validates never loads the planner.
    from planner.search.registry import Method
    from planner.solving import Run

    for name in options:
        if name not in SolveOptions.__annotations__:
            raise TypeError(f"solve() got an unexpected keyword argument {name!r}")
    given: dict[str, Any] = dict(options)
    budget = Budget(
        seconds(given.pop("time_limit", None)), byte_count(given.pop("memory_limit", None))
    )
    return Run(Method.choose(**given), budget).solve(read)
