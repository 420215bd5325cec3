"""The `planner format` command."""

import sys
from pathlib import Path

import click

from planner.cli.command import Command
from planner.cli.options import INPUT_FILE
from planner.cli.reporting import EXIT_CODES, Failure, Refusal, save, tell
from planner.model.source import Source
from planner.parsing.formatting import formatted
from planner.parsing.text import read_bytes, read_stream_bytes
from planner.run.diagnostics import InputError, printable

_EXAMPLES = """\b
Examples:
  planner format domain.pddl problem.pddl
  planner format --check *.pddl
  planner format - < domain.pddl
"""


@click.command(cls=Command, epilog=_EXAMPLES)
@click.argument("files", metavar="FILE...", type=INPUT_FILE, nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Change nothing, and name the files that would change.")
def format(files: tuple[str, ...], check: bool) -> None:
    """Lay out each domain or problem FILE in place. Only white space changes.

    A FILE of - goes from standard input to standard output. Exits with 1 if --check finds a file
    that would change, and 31 if one cannot be formatted.
    """
    exit_code = 0
    for name in files:
        try:
            exit_code = max(exit_code, _format(name, check))
        except (InputError, Refusal) as error:
            Failure.of(error).show()
            exit_code = EXIT_CODES["input-error"]
    sys.exit(exit_code)


def _format(name: str, check: bool) -> int:
    """Keeps the file's line ends, its byte order mark, and any bytes that are not UTF-8."""
    data = read_stream_bytes(sys.stdin.buffer, "<stdin>") if name == "-" else read_bytes(Path(name))
    old = data.decode(errors="surrogateescape")
    mark, line_end = "\ufeff" * old.startswith("\ufeff"), "\r\n" if "\r\n" in old else "\n"
    text = old.removeprefix(mark).replace("\r\n", "\n").replace("\r", "\n")
    new = (mark + formatted(Source(name, text)).replace("\n", line_end)).encode(
        errors="surrogateescape"
    )
    if check and new != data:
        tell(f"{printable(name)} would change.")
        return 1
    if name == "-" and not check:
        click.echo(new, nl=False)
    elif new != data:
        save(Path(name), new)
    return 0
