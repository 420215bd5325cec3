"""The `planner export` command."""

import sys
from pathlib import Path

import click

from planner.analysis.inspection.export.formats import exported
from planner.interfaces.cli.command import Command
from planner.interfaces.cli.options import INPUT_FILE, limit_options
from planner.interfaces.cli.reporting import EXIT_CODES, FAILURES, Failure, show_diagnostics, tell
from planner.interfaces.cli.signals import enforced
from planner.parsing.reader import read_problem
from planner.support.budget import Budget
from planner.support.meter import Meter

_PARTS = ("domain", "problem")
_EXAMPLES = """\b
Examples:
  planner export domain.pddl problem.pddl --format sas > output.sas
  planner export domain.pddl problem.pddl --format pddl --part domain > ground-domain.pddl
"""


@click.command(cls=Command, epilog=_EXAMPLES)
@click.argument("domain", type=INPUT_FILE)
@click.argument("problem", type=INPUT_FILE)
@click.option(
    "--format", "kind", type=click.Choice(["sas", "pddl"]), default="sas", show_default=True
)
@click.option("--part", type=click.Choice(_PARTS), help="Of ground PDDL; both by default.")
@limit_options()
def export(
    domain: str,
    problem: str,
    kind: str,
    part: str | None,
    time_limit: float | None,
    memory_limit: int | None,
) -> None:
    """Print the ground task, for Fast Downward's search or as PDDL without parameters.

    Exits with 0, or with 22 or 23 at a limit, 31 for bad input and 34 for what has no such form.
    """
    if part and kind != "pddl":
        raise click.UsageError("--part is for --format pddl.")
    try:
        with enforced(Budget(time_limit, memory_limit)) as budget:
            read, warnings = read_problem(Path(domain), Path(problem), budget)
            texts, notes = exported(read, kind == "sas", Meter(budget))
    except FAILURES as error:
        (failure := Failure.of(error)).show()
        sys.exit(EXIT_CODES[failure.status])
    show_diagnostics(warnings)
    for note in notes:
        tell(note)
    click.echo(texts[_PARTS.index(part)] if part else "\n".join(texts), nl=False)
