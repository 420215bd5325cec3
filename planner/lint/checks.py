"""All that `planner check` does."""

from planner.lint.classical import lint_domain, lint_problem
from planner.lint.hierarchy import lint_hierarchy
from planner.parsing.reader import Input, read_domain, read_problem
from planner.run.budget import Budget
from planner.run.diagnostics import Diagnostic
from planner.run.meter import Meter


def check_files(domain: Input, problem: Input | None, budget: Budget) -> tuple[Diagnostic, ...]:
    """Returns the warnings, or raises InputError."""
    if problem is None:
        read, warnings = read_domain(domain, budget)
        return (*warnings, *lint_domain(read), *lint_hierarchy(read, None))
    task, warnings = read_problem(domain, problem, budget)
    lints = lint_problem(task, Meter(budget))
    return (*warnings, *lints, *lint_hierarchy(task.domain, task.network))
