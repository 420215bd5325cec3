"""What the commands share: exit codes, JSON, diagnostics, and failures without a traceback."""

import json
import signal
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from types import FrameType
from typing import NamedTuple

import click

from planner.run.budget import LimitReached
from planner.run.diagnostics import Diagnostic, InputError
from planner.run.files import replace_file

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

    def show(self) -> None:
        show_diagnostics(self.diagnostics)
        if not self.diagnostics:
            click.echo(self.message, err=True)


@contextmanager
def interruptible() -> Iterator[None]:
    """Turns Ctrl-C into a limit like the others."""

    def interrupt(_signal: int, _frame: FrameType | None) -> None:
        raise LimitReached("interrupted", "Interrupted.")

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def save(path: Path, text: str) -> None:
    try:
        replace_file(path, text)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from None


def try_to_save(path: Path, text: str) -> bool:
    """Saves a file and returns whether that worked. It reports a failure, and does not raise."""
    try:
        save(path, text)
    except Refusal as error:
        click.echo(error.message, err=True)
        return False
    return True


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        click.echo(str(diagnostic), err=True)


def show_json(record: Mapping[str, object]) -> None:
    """Prints one object on one line. It may hold diagnostics and decimal costs."""
    click.echo(json.dumps(record, default=_as_json))


def _as_json(value: object) -> object:
    if isinstance(value, Diagnostic):
        keys = ("severity", "file", "line", "column", "message")
        return {key: getattr(value, key) for key in keys}
    if isinstance(value, Decimal):
        return float(value)
    raise TypeError(f"no JSON form for {value!r}")
