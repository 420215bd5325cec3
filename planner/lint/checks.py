"""All that `planner check` does."""

from collections.abc import Collection, Iterator

from planner.lint.classical import lint_domain, lint_problem
from planner.lint.forgotten import Forgotten
from planner.lint.hierarchy import lint_hierarchy
from planner.lint.meaning import lint_meaning
from planner.lint.names import ignored_in, warning
from planner.model.definitions import Domain, Problem
from planner.model.traversal import formulas_of, unconstrained
from planner.parsing.reader import Input, read_domain, read_problem
from planner.portfolio.probe import Probe
from planner.run.budget import Budget
from planner.run.diagnostics import Diagnostic
from planner.run.meter import Meter
from planner.validation.checker import Checker


def check_files(
    domain: Input, problem: Input | None, budget: Budget, ignored: Collection[str] = ()
) -> tuple[Diagnostic, ...]:
    """Returns the warnings, or raises InputError."""
    if problem is None:
        read, warnings = read_domain(domain, budget)
        return (*warnings, *lint(read, None, budget, ignored))
    task, warnings = read_problem(domain, problem, budget)
    return (*warnings, *lint(task.domain, task, budget, ignored))


def lint(
    domain: Domain,
    problem: Problem | None,
    budget: Budget,
    ignored: Collection[str] = (),
    is_quick: bool = False,
) -> Iterator[Diagnostic]:
    """Yields the warnings that neither the caller nor a comment has switched off.

    If it `is_quick`, it looks for no invariants, and does not ground or search.
    """
    off = {
        *ignored,
        *ignored_in(domain.span.source),
        *(ignored_in(problem.span.source) if problem else ()),
    }
    return (each for each in _warnings(domain, problem, budget, is_quick) if each.name not in off)


def _warnings(
    domain: Domain, problem: Problem | None, budget: Budget, is_quick: bool
) -> Iterator[Diagnostic]:
    meter, probe = Meter(budget), None
    yield from lint_domain(
        domain, [*([problem.goal] if problem else []), *formulas_of(domain, problem)]
    )
    yield from lint_hierarchy(domain, problem.network if problem else None)
    yield from lint_meaning(domain, problem, budget)
    if problem is not None and problem.all_constraints and not is_quick:
        from planner.validation.constraints.watch import breach_at_start

        if breach := breach_at_start(Checker(problem).prepared, budget.poll):
            message = " ".join(breach.split())
            yield warning("no-plan", problem.span, f"there is no plan. {message}")
    problem = problem and unconstrained(problem)  # what is out of reach without them stays so
    if problem is not None and not is_quick:
        yield from lint_problem(problem, meter)
        probe = None if problem.is_temporal else Probe(meter, *meter.tuning.lint_work)
    # The methods of a hierarchy may keep true what its actions do not.
    if domain.hierarchy is None and not is_quick:
        yield from Forgotten(domain, problem, probe, budget).warnings()
