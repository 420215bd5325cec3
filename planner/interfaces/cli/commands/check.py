"""The `planner check` command."""

import sys
from pathlib import Path

import click

from planner.analysis.lint.checks import check_files
from planner.analysis.lint.names import NAMES
from planner.interfaces.cli.command import Command
from planner.interfaces.cli.options import INPUT_FILE, limit_options
from planner.interfaces.cli.reporting import (
    EXIT_CODES,
    FAILURES,
    Failure,
    show_diagnostics,
    show_json,
)
from planner.interfaces.cli.signals import enforced
from planner.support.budget import Budget

_EXAMPLES = """\b
Examples:
  planner check domain.pddl
  planner check domain.pddl problem.pddl --json
"""


@click.command(cls=Command, epilog=_EXAMPLES)
@click.argument("domain", type=INPUT_FILE)
@click.argument("problem", type=INPUT_FILE, required=False)
@click.option(
    "--ignore",
    type=click.Choice(NAMES),
    multiple=True,
    metavar="NAME",
    help="Switch off the warnings of this name.",
)
@limit_options()
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def check(
    domain: str,
    problem: str | None,
    ignore: tuple[str, ...],
    time_limit: float | None,
    memory_limit: int | None,
    as_json: bool,
) -> None:
    """Report errors, and what is legal but almost surely wrong.

    With a PROBLEM it also finds forgotten effects, actions that can never apply and more.
    Exits with 0 if there are only warnings, 31 if there are errors, and 22 or 23 at a limit.
    """
    try:
        with enforced(Budget(time_limit, memory_limit)) as budget:
            diagnostics = check_files(
                Path(domain), Path(problem) if problem else None, budget, ignore
            )
    except FAILURES as error:
        failure = Failure.of(error)
        failure.show()
        status, message, diagnostics = failure.status, failure.message, failure.diagnostics
    else:
        count = len(diagnostics)
        status, message = "valid", f"No errors, {count or 'no'} warning{'' if count == 1 else 's'}."
        show_diagnostics(diagnostics)
        if not as_json:
            click.echo(message)
    if as_json:
        show_json({"status": status, "message": message, "diagnostics": diagnostics})
    sys.exit(EXIT_CODES[status])
