"""The `validate` command."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path

import click

from planner.cli.options import HELP, INPUT_FILE
from planner.cli.reporting import EXIT_CODES, FAILURES, Failure, show_json
from planner.cli.trace_table import trace_lines
from planner.cli.val_report import defused, happening_lines, summary_lines, verdict_lines
from planner.model.source import Source
from planner.parsing.reader import read_problem
from planner.parsing.text import decode_source, read_source
from planner.run.budget import Budget
from planner.run.diagnostics import Diagnostic, printable
from planner.run.results import Cost, ValidationResult
from planner.validation.checker import Checker
from planner.validation.verdict import Transition

_STANDARD_INPUT = "-"


@click.command(context_settings=HELP)
@click.argument("domain", type=INPUT_FILE)
@click.argument("problem", type=INPUT_FILE)
@click.argument("plans", metavar="PLAN...", type=INPUT_FILE, nargs=-1, required=True)
@click.option("-v", "verbose", is_flag=True, help="Show each change, and VAL's repair advice.")
@click.option("--trace", is_flag=True, help="Show the state-by-state table.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each plan.")
@click.option(
    "-t", type=float, metavar="TOL", expose_value=False, help="VAL's tolerance; it has no effect."
)
def validate(
    domain: str, problem: str, plans: tuple[str, ...], verbose: bool, trace: bool, as_json: bool
) -> None:
    """Check that each PLAN solves the PROBLEM, and say why if it does not.

    A PLAN of - is read from standard input.

    Exits with 0 if every plan is valid, 1 if one is invalid, and 31 for bad input.
    """
    if plans.count(_STANDARD_INPUT) > 1:
        raise click.UsageError("Standard input (-) can be given only once.")
    call = _Call(verbose, trace, as_json)
    call.run(domain, problem, plans)
    sys.exit(call.exit_code)


class _Call:
    """One call of the command: a task, loaded once, and a report on each plan."""

    def __init__(self, verbose: bool, trace: bool, as_json: bool) -> None:
        self._verbose = verbose and not as_json
        self._trace = trace
        self._as_json = as_json
        self._task_warnings: tuple[Diagnostic, ...] = ()
        self._successful: list[tuple[str, Cost]] = []
        self._failed: list[str] = []
        self.exit_code = 0

    def run(self, domain: str, problem: str, plans: Sequence[str]) -> None:
        try:
            task, self._task_warnings = read_problem(Path(domain), Path(problem), Budget())
        except FAILURES as error:
            self._refuse_task(Failure.of(error), domain, plans)
            return
        _show(map(str, self._task_warnings), err=True)
        checker = Checker(task)
        for name in plans:
            try:
                self._judge(checker, name)
            except BrokenPipeError:
                raise
            except FAILURES as error:
                failure = Failure.of(error)
                self._refuse_plan(failure, name)
                if failure.status == "interrupted":
                    return
        if self._verbose or len(plans) > 1:
            self._say(summary_lines(self._successful, self._failed))

    def _judge(self, checker: Checker, name: str) -> None:
        self._say([f"Checking plan: {_shown(name)}"])
        plan = checker.read(_source(name))
        _show(map(str, plan.warnings), err=True)
        transitions: list[Transition] = []
        observer = transitions.append if self._verbose or self._trace else None
        verdict = checker.examine(plan, Budget(), observer)
        if self._trace and plan.tree is not None:
            from planner.cli.task_tree import tree_lines

            _show([*tree_lines(plan), ""], err=self._as_json)
        if self._trace:
            _show(trace_lines(plan, transitions, verdict), err=self._as_json)
        if self._verbose:
            self._say(happening_lines(plan, transitions, verdict.fault))
        if verdict.result.cost is None:
            self._failed.append(_shown(name))
        else:
            self._successful.append((_shown(name), verdict.result.cost))
        if not self._as_json:
            _show(verdict_lines(plan, verdict, self._verbose), valid=verdict.fault is None)
        self._record(name, verdict.result)

    def _refuse_task(self, failure: Failure, domain: str, plans: Sequence[str]) -> None:
        _show_failure(failure)
        files = {each.file for each in failure.diagnostics if each.severity == "error"}
        if files:
            in_domain = printable(str(Path(domain))) in files
            _show(["Problem in domain definition!" if in_domain else "Bad problem file!"], err=True)
        for name in plans:
            self._record(name, failure)

    def _refuse_plan(self, failure: Failure, name: str) -> None:
        _show_failure(failure)
        if failure.status == "input-error":
            self._say(["Bad plan file!"])
        self._failed.append(_shown(name))
        self._record(name, failure)

    def _record(self, name: str, outcome: ValidationResult | Failure) -> None:
        self.exit_code = max(self.exit_code, EXIT_CODES[outcome.status])
        if self._as_json:
            record = {
                key.name: getattr(outcome, key.name, None) for key in fields(ValidationResult)
            }
            record["unsatisfied"] = record["unsatisfied"] or []
            record["diagnostics"] = self._task_warnings + outcome.diagnostics
            show_json(record | {"plan_file": name})

    def _say(self, lines: Iterable[str]) -> None:
        """Print text that JSON takes the place of."""
        if not self._as_json:
            _show(lines)


def _source(name: str) -> Source:
    if name == _STANDARD_INPUT:
        return decode_source(sys.stdin.buffer.read(), _shown(name))
    return read_source(Path(name), name)


def _shown(name: str) -> str:
    return "<stdin>" if name == _STANDARD_INPUT else printable(name)


def _show(lines: Iterable[str], err: bool = False, valid: bool = False) -> None:
    text = "".join(f"{line}\n" for line in lines)
    click.echo(text if valid else defused(text), err=err, nl=False)


def _show_failure(failure: Failure) -> None:
    _show([str(each) for each in failure.diagnostics] or [failure.message], err=True)
