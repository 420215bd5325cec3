"""What the tools of the MCP server do. They take text, and give short answers as plain data."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import Any

from planner.analysis.inspection.progression import entries_of
from planner.analysis.inspection.simulation import SIMULATOR, Simulation
from planner.analysis.lint.checks import check_files
from planner.improvement.repair import search
from planner.parsing.reader import read_problem
from planner.parsing.text import read_source
from planner.solvers.selection import choose
from planner.solving.run import Run
from planner.support.budget import Budget
from planner.support.diagnostics import Diagnostic
from planner.support.meter import Meter
from planner.validation.checker import Checker
from planner.validation.semantics.facts import as_pddl

Answer = dict[str, Any]

_MOST_DIAGNOSTICS = 10
_MOST_ITEMS = 200
_MOST_LINES = 20


def _checker(domain: str, problem: str, budget: Budget) -> tuple[Checker, tuple[Diagnostic, ...]]:
    model, warnings = read_problem(
        read_source(domain, "domain"), read_source(problem, "problem"), budget
    )
    return Checker(model), warnings


def brief(diagnostics: Iterable[Diagnostic], **fields: Any) -> Answer:
    """Returns the fields that say something, with the first diagnostics, errors before warnings."""
    ordered = sorted(diagnostics, key=lambda each: each.severity != "error")
    fields["diagnostics"] = _first(list(map(str, ordered)), _MOST_DIAGNOSTICS) or None
    fields["message"] = "\n".join(_first(fields.get("message", "").splitlines(), _MOST_LINES))
    return {
        key: float(value) if isinstance(value, Decimal) else value
        for key, value in fields.items()
        if value is not None and value != ""
    }


def _first(items: Sequence[str], most: int = _MOST_ITEMS) -> list[str]:
    return [*islice(items, most), *[f"... and {len(items) - most:,} more"] * (len(items) > most)]


def check(domain: str, problem: str | None, budget: Budget) -> Answer:
    sources = read_source(domain, "domain"), read_source(problem, "problem") if problem else None
    return brief(check_files(*sources, budget), status="valid")


def plan(domain: str, problem: str, optimal: bool, budget: Budget) -> Answer:
    sources = read_source(domain, "domain"), read_source(problem, "problem")
    result = Run(choose(optimal=optimal), Meter(budget)).solve(lambda b: read_problem(*sources, b))
    return brief(
        result.diagnostics,
        status=result.status,
        plan=None if result.plan is None else result.text.splitlines(),
        cost=result.cost,
        optimal=result.optimal or None,
        message=result.message,
    )


def validate(domain: str, problem: str, steps: str, answer: bool, budget: Budget) -> Answer:
    checker, warnings = _checker(domain, problem, budget)
    read = (checker.read_answer if answer else checker.read)(read_source(steps, "plan"))
    result = checker.check(read, budget)
    names = "status reason cost failed_step steps valid_steps goals_met goals_total message"
    fields = {name: getattr(result, name) for name in names.split()}
    steps_read = _first(list(map(str, read.steps))) if answer else None
    return brief(warnings + result.diagnostics, **fields, plan=steps_read)


def repair(domain: str, problem: str, steps: str, budget: Budget) -> Answer:
    checker, warnings = _checker(domain, problem, budget)
    mended = search.repair(checker, checker.read(read_source(steps, "plan")), Meter(budget))
    return brief(warnings, **mended._asdict())


def simulate(domain: str, problem: str, steps: str, budget: Budget) -> Answer:
    checker, warnings = _checker(domain, problem, budget)
    SIMULATOR.require(checker.features.values())
    model = replace(checker.problem, network=None)
    checker, simulation = Checker(model), Simulation(model, budget)
    verdict = checker.examine(checker.read(read_source(steps, "steps")), budget)
    state, result = verdict.state, verdict.result
    static = set(map(as_pddl, state.static.facts))
    return brief(
        warnings + result.diagnostics,
        status="stopped" if result.failed_step else "applied",
        valid_steps=result.valid_steps,
        message=result.message if result.failed_step else "",
        state=_first([entry for entry in entries_of(state) if entry not in static]),
        applicable=_first(list(map(as_pddl, simulation.applicable(state)))),
        is_goal=checker.prepared.goal.holds(state),
    )
