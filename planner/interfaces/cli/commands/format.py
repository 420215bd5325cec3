"""The `planner format` command."""

import sys
from pathlib import Path

import click

from planner.interfaces.cli.command import Command
from planner.interfaces.cli.options import INPUT_FILE, limit_options
from planner.interfaces.cli.reporting import EXIT_CODES, Failure, Refusal, save, tell
from planner.interfaces.cli.signals import enforced
from planner.model.source import Source
from planner.parsing.formatting import formatted
from planner.parsing.text import read_bytes, read_stream_bytes
from planner.support.budget import Budget
from planner.support.diagnostics import InputError, printable

_EXAMPLES = """\b
Examples:
  planner format domain.pddl problem.pddl
  planner format --check *.pddl
  planner format - < domain.pddl
"""


@click.command(cls=Command, epilog=_EXAMPLES)
@click.argument("files", metavar="FILE...", type=INPUT_FILE, nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Change nothing, and name the files that would change.")
@limit_options()
def format(
    files: tuple[str, ...], check: bool, time_limit: float | None, memory_limit: int | None
) -> None:
    """Lay out each domain or problem FILE in place. Only white space changes.

    A FILE of - goes from standard input to standard output. Exits with 1 if --check finds a file
    that would change, 31 if one cannot be formatted, and 22 or 23 at a limit.
    """
    exit_code, budget = 0, Budget(time_limit, memory_limit)
    for name in files:
        try:
            exit_code = max(exit_code, _format(name, check, budget))
        except (InputError, Refusal) as error:
            Failure.of(error).show()
            exit_code = EXIT_CODES["input-error"]
    sys.exit(exit_code)


def _format(name: str, check: bool, budget: Budget) -> int:
    """Keeps the file's line ends, its byte order mark, and any bytes that are not UTF-8."""
    data = read_stream_bytes(sys.stdin.buffer, "<stdin>") if name == "-" else read_bytes(Path(name))
    old = data.decode(errors="surrogateescape")
    mark, line_end = "\ufeff" * old.startswith("\ufeff"), "\r\n" if "\r\n" in old else "\n"
    text = old.removeprefix(mark).replace("\r\n", "\n").replace("\r", "\n")
    with enforced(budget):
        text = formatted(Source(name, text), budget.poll)
    new = (mark + text.replace("\n", line_end)).encode(errors="surrogateescape")
    if check and new != data:
        tell(f"{printable(name)} would change.")
        return 1
    if name == "-" and not check:
        click.echo(new, nl=False)
    elif new != data:
        save(Path(name), new)
    return 0
