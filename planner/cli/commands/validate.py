"""The `validate` command."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import click

from planner.cli.command import Command
from planner.cli.options import INPUT_FILE, MEMORY, OUTPUT_FILE, TIME, check_output_files
from planner.cli.render.trace_table import trace_lines
from planner.cli.render.val_report import defused, happening_lines, summary_lines, verdict_lines
from planner.cli.reporting import (
    EXIT_CODES,
    FAILURES,
    Failure,
    Refusal,
    interruptible,
    show_json,
    try_to_save,
)
from planner.model.plan import Plan
from planner.model.source import Source
from planner.parsing.reader import read_problem
from planner.parsing.text import read_source, read_stream
from planner.run.budget import Budget
from planner.run.diagnostics import Diagnostic, InputError, OptionError, printable
from planner.run.results import Cost, Repair, ValidationResult, plan_text
from planner.validation.checker import Checker
from planner.validation.verdict import Transition, Verdict

_STANDARD_INPUT = "-"
_EXAMPLES = """\b
Examples:
  validate domain.pddl problem.pddl plan.txt
  validate domain.pddl problem.pddl answers/*.txt --json
  validate domain.pddl problem.pddl plan.txt --html plan.html
  validate domain.pddl problem.pddl plan.txt --repair --plan-file mended.txt
"""


class _Options(NamedTuple):
    verbose: bool
    trace: bool
    as_json: bool
    html: Path | None
    repair: bool
    plan_file: Path | None
    time_limit: float | None
    memory_limit: int | None


@click.command(cls=Command, epilog=_EXAMPLES)
@click.argument("domain", type=INPUT_FILE)
@click.argument("problem", type=INPUT_FILE)
@click.argument("plans", metavar="PLAN...", type=INPUT_FILE, nargs=-1, required=True)
@click.option("-v", "verbose", is_flag=True, help="Show each change, and VAL's repair advice.")
@click.option("--trace", is_flag=True, help="Show the state-by-state table.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each plan.")
@click.option("--html", type=OUTPUT_FILE, help="Write a page that steps through the plan.")
@click.option("--repair", is_flag=True, help="Mend an invalid plan, and show the difference.")
@click.option("--plan-file", type=OUTPUT_FILE, help="Write the mended plan to this file.")
@click.option("--time-limit", type=TIME, help="For each repair; for example 30s.")
@click.option("--memory-limit", type=MEMORY, help="For each repair; for example 8G.")
@click.option(
    "-t", type=float, metavar="TOL", expose_value=False, help="VAL's tolerance; it has no effect."
)
def validate(domain: str, problem: str, plans: tuple[str, ...], **given: Any) -> None:
    """Check that each PLAN solves the PROBLEM, and say why if it does not.

    A PLAN of - is read from standard input.

    Exits with 0 if every plan is valid, 1 if one is invalid, and 31 for bad input.
    """
    if plans.count(_STANDARD_INPUT) > 1:
        raise click.UsageError("Standard input (-) can be given only once.")
    options = _Options(**given)
    if not options.repair and (options.plan_file or options.time_limit or options.memory_limit):
        raise click.UsageError("--plan-file and the limits need --repair.")
    if len(plans) > 1 and (options.html or options.plan_file):
        raise click.UsageError("--html and --plan-file take one plan.")
    outputs = {"--plan-file": options.plan_file, "--html": options.html}
    check_output_files(outputs, [domain, problem, *plans])
    call = _Invocation(options)
    call.run(domain, problem, plans)
    sys.exit(call.exit_code)


class _Invocation:
    """One call of the command: a task, loaded once, and a report on each plan."""

    def __init__(self, options: _Options) -> None:
        self._options = options
        self._verbose = options.verbose and not options.as_json
        self._task_warnings: tuple[Diagnostic, ...] = ()
        self._successful: list[tuple[str, Cost]] = []
        self._failed: list[str] = []
        self.exit_code = 0

    def run(self, domain: str, problem: str, plans: Sequence[str]) -> None:
        try:
            task, self._task_warnings = read_problem(Path(domain), Path(problem), Budget())
            checker = Checker(task)
            if self._options.repair:
                from planner.repair.search import REPAIR

                REPAIR.require(checker.features.values())
        except OptionError as error:
            raise click.UsageError(f"{error}.") from None
        except FAILURES as error:
            self._refuse_task(Failure.of(error), domain, plans)
            return
        _show(map(str, self._task_warnings), err=True)
        for name in plans:
            try:
                self._judge(checker, name)
            except OSError:
                raise  # of standard output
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
        observer = transitions.append if self._verbose or self._options.trace else None
        verdict = checker.examine(plan, Budget(), observer)
        if self._options.trace and plan.tree is not None:
            from planner.cli.render.task_tree import tree_lines

            _show([*tree_lines(plan), ""], err=self._options.as_json)
        if self._options.trace:
            _show(trace_lines(plan, transitions, verdict), err=self._options.as_json)
        if self._verbose:
            self._say(happening_lines(plan, transitions, verdict.fault))
        if verdict.result.cost is None:
            self._failed.append(_shown(name))
        else:
            self._successful.append((_shown(name), verdict.result.cost))
        if not self._options.as_json:
            _show(verdict_lines(plan, verdict, self._verbose), valid=verdict.fault is None)
        if self._options.html:
            from planner.report.plan_page import plan_html

            page = plan_html(checker.problem, plan, verdict.result, Path(_shown(name)).name)
            self._save(self._options.html, page)
        repair = self._repair(checker, plan, verdict) if self._options.repair else None
        self._record(name, verdict.result, repair)
        if repair and repair.status == "interrupted":
            sys.exit(EXIT_CODES["interrupted"])

    def _repair(self, checker: Checker, plan: Plan, verdict: Verdict) -> Repair:
        """Repairs a plan and shows the result. A valid plan keeps its steps, in sequence."""
        from planner.cli.render.repair import repair_lines
        from planner.repair.search import repair
        from planner.run.meter import Meter

        options = self._options
        try:
            with interruptible():
                budget = Budget(options.time_limit, options.memory_limit)
                mended = repair(checker, plan, Meter(budget))
        except InputError as error:
            mended = Repair("gave-up", message=Failure.of(error).message)
        if verdict.fault is not None:
            self._say(repair_lines(plan, mended))
        if options.plan_file and mended.plan is not None:
            self._save(options.plan_file, plan_text(mended.plan, None, None))
        return mended

    def _save(self, path: Path, text: str) -> None:
        if not try_to_save(path, text):
            self.exit_code = max(self.exit_code, EXIT_CODES["input-error"])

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

    def _record(
        self, name: str, outcome: ValidationResult | Failure, repair: Repair | None = None
    ) -> None:
        self.exit_code = max(self.exit_code, EXIT_CODES[outcome.status])
        if self._options.as_json:
            record = {
                key.name: getattr(outcome, key.name, None) for key in fields(ValidationResult)
            }
            record["unsatisfied"] = record["unsatisfied"] or []
            record["diagnostics"] = self._task_warnings + outcome.diagnostics
            record["plan_file"] = name
            if self._options.repair:
                record["repair"] = repair and repair._asdict()
            show_json(record)

    def _say(self, lines: Iterable[str]) -> None:
        """Prints text that JSON takes the place of."""
        if not self._options.as_json:
            _show(lines)


def _source(name: str) -> Source:
    if name == _STANDARD_INPUT:
        if sys.stdin is None:
            raise Refusal("Standard input is closed.")
        return read_stream(sys.stdin.buffer, _shown(name))
    return read_source(Path(name), name)


def _shown(name: str) -> str:
    return "<stdin>" if name == _STANDARD_INPUT else printable(name)


def _show(lines: Iterable[str], err: bool = False, valid: bool = False) -> None:
    text = "".join(f"{line}\n" for line in lines)
    click.echo(text if valid else defused(text), err=err, nl=False)


def _show_failure(failure: Failure) -> None:
    _show([str(each) for each in failure.diagnostics] or [failure.message], err=True)
