"""What the tools of the MCP server do. They take text, and give short answers as plain data."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from math import inf
from typing import Any

from planner.analysis.inspection.progression import entries_of
from planner.analysis.inspection.simulation import Simulation
from planner.analysis.lint.checks import check_files
from planner.execution.results import ScheduledStep
from planner.library.api import LoadedTask
from planner.parsing.reader import read_problem
from planner.parsing.text import read_source
from planner.solvers.selection import choose
from planner.solving.repair import repair as repair_plan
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
_REPORTS = (
    "started",
    "delayed",
    "ended",
    "failed",
    "advance",
    "observe",
    "add",
    "withdraw",
    "replan",
)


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
        plan=result.text.splitlines() if result.status == "solved" else None,
        guarantee=result.guarantee,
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
    mended = repair_plan(checker, checker.read(read_source(steps, "plan")), Meter(budget))
    lines = None if mended.plan is None else mended.text.splitlines()
    return brief(warnings, **mended._asdict() | {"plan": lines, "times": None, "durations": None})


def execute(
    domain: str, problem: str, steps: str, reports: list[dict[str, Any]], budget: Budget
) -> Answer:
    checker, warnings = _checker(domain, problem, budget)
    task = LoadedTask(warnings, checker.problem, checker)
    execution, outcomes = task.execute(steps), list[str]()
    for number, report in enumerate(reports, 1):
        budget.poll()
        given = {key: value for key, value in report.items() if key != "report"}
        try:
            if (kind := report.get("report")) not in _REPORTS:
                raise ValueError(f"`report` is one of {', '.join(_REPORTS)}")
            if kind == "replan":
                left = (budget.seconds or inf) - budget.elapsed()
                limits: Answer = {"time_limit": max(left, 1e-3), "memory_limit": budget.memory}
                found = execution.replan(**given, **limits, cancel=budget.cancel)
                lost = f" In the way: {' '.join(found.lost)}" * bool(found.lost)
                outcomes.append(f"{found.status}: {found.message}{lost}")
            elif getattr(execution, kind)(**given) is False:
                outcomes.append(f"Step {given['step']} has ended without its effects.")
        except (ValueError, TypeError) as error:
            return brief(warnings, status="input-error", message=f"Report {number}: {error}")
    outlook = execution.outlook()
    return brief(
        warnings,
        status="done" if execution.is_done else "works" if outlook.works else "broken",
        message=outlook.message,
        outcomes=outcomes or None,
        now=execution.now,
        makespan=outlook.makespan,
        ready=[each.number for each in execution.ready()],
        running=_first(list(map(_line, execution.running))),
        pending=_first(list(map(_line, execution.pending))),
    )


def _line(step: ScheduledStep) -> str:
    times = "" if step.start is None else f" at {step.start} for {step.duration}"
    return f"{step.number} {step.action}{times}"


def simulate(domain: str, problem: str, steps: str, budget: Budget) -> Answer:
    checker, warnings = _checker(domain, problem, budget)
    if checker.problem.is_temporal or checker.problem.is_constrained:
        return _simulated_in_time(LoadedTask(warnings, checker.problem, checker), steps, budget)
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


def _simulated_in_time(task: LoadedTask, steps: str, budget: Budget) -> Answer:
    """Applies one step for each line, by the library's simulator."""
    state, done, message = task.initial_state, 0, ""
    for line in filter(str.strip, steps.splitlines()):
        budget.poll()
        try:
            state, done = task.apply(state, line), done + 1
        except ValueError as error:
            message = str(error)
            break
    static = set(map(as_pddl, task._checker.prepared.start(budget.poll).static.facts))
    return brief(
        task.diagnostics,
        status="stopped" if message else "applied",
        valid_steps=done,
        message=message,
        state=_first(sorted(state - static)),
        applicable=_first(task.applicable(state)),
        is_goal=task.is_goal(state),
    )
