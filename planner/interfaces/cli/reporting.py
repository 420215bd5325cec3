"""What the commands share: exit codes, JSON, diagnostics, and failures without a traceback."""

import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from pathlib import Path

import click

from planner.support.budget import LimitReached
from planner.support.diagnostics import Diagnostic, InputError
from planner.support.files import replace_file
from planner.support.records import NamedTuple

EXIT_CODES = {
    "solved": 0,
    "valid": 0,
    "invalid": 1,
    "unsolvable": 11,
    "gave-up": 12,
    "out-of-memory": 22,
    "timeout": 23,
    "input-error": 31,
    "internal-error": 32,
    "unsupported": 34,
    "interrupted": 130,
}

# Everything that a command turns into a `Failure`.
FAILURES = (Exception, KeyboardInterrupt, LimitReached)


class Refusal(click.ClickException):
    """Bad input that is not in a PDDL file, such as an output path that cannot be written."""

    exit_code = EXIT_CODES["input-error"]


class Failure(NamedTuple):
    """An outcome that the library raises, and a command reports."""

    status: str
    message: str
    diagnostics: tuple[Diagnostic, ...] = ()

    @staticmethod
    def of(error: BaseException) -> "Failure":
        match error:
            case InputError():
                first = next(d for d in error.diagnostics if d.severity == "error")
                return Failure(error.status, first.message, error.diagnostics)
            case Refusal():
                return Failure("input-error", error.message)
            case LimitReached() | MemoryError():
                limit = LimitReached.of(error)
                return Failure(limit.status, str(limit))
            case KeyboardInterrupt():
                return Failure("interrupted", "Interrupted.")
            case _:
                message = f"Internal error, a bug in planner: {type(error).__name__}: {error}"
                return Failure("internal-error", message)

    @property
    def text(self) -> str:
        return "\n".join(map(str, self.diagnostics)) or self.message

    def show(self) -> None:
        show_diagnostics(self.diagnostics)
        if not self.diagnostics:
            tell(self.message)


def tell(text: str, nl: bool = True) -> None:
    """Writes to standard error. If that fails the command goes on, for the sake of its result.

    Only if both outputs are one file is there no point in going on.
    """
    try:
        click.echo(text, err=True, nl=nl)
    except OSError:
        if sys.stdout is not None and os.path.sameopenfile(sys.stdout.fileno(), 2):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def save(path: Path, text: str | bytes) -> None:
    try:
        replace_file(path, text)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from None


def try_to_save(path: Path, text: str) -> bool:
    """Saves a file and returns whether that worked. It reports a failure, and does not raise."""
    try:
        save(path, text)
    except Refusal as error:
        tell(error.message)
        return False
    return True


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        tell(str(diagnostic))


def show_json(record: Mapping[str, object]) -> None:
    """Prints one object on one line. It may hold diagnostics and decimal costs."""
    from planner.support.exact_json import exact_json

    click.echo(exact_json(record))


def replace_stale_page(path: Path | None, message: str) -> None:
    """Overwrites the page of an earlier run, if there is one, with why this run has no plan."""
    if path is not None and path.is_file():
        from planner.interfaces.pages.plan_page import failure_html

        if try_to_save(path, failure_html(message)):
            tell(
                f"{path} had the page of an earlier run, and now says that there"
                " is no plan to show."
            )


def printing_apart(plug_in: object) -> AbstractContextManager[object]:
    """Sends what a plug-in prints to standard error, so that it cannot spoil the results."""
    return nullcontext() if plug_in is None else redirect_stdout(sys.stderr)
