"""What every command does on a signal, at a limit, and when its output cannot be written."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from planner.interfaces.cli.reporting import EXIT_CODES, Failure
from planner.interfaces.cli.signals import interruptible
from planner.support.budget import LimitReached

_CLOSED_PIPE = 141  # as if SIGPIPE had ended it
_WINDS_UP = "planner.winds_up"


class Command(click.Command):
    """A command that ends cleanly when its output cannot be written.

    A full disk gets one line of message, and a closed pipe none. Neither exit code can be mistaken
    for a verdict.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.context_settings["help_option_names"] = ["-h", "--help"]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _writing():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _writing(), interruptible(lambda reason: _winds_up(ctx, reason)):
            try:
                return super().invoke(ctx)
            except (LimitReached, MemoryError) as stop:
                (failure := Failure.of(stop)).show()
                sys.exit(EXIT_CODES[failure.status])


class Group(Command, click.Group):
    command_class = Command

    def invoke(self, ctx: click.Context) -> Any:
        with _writing():  # its command takes the signals, once it has loaded
            return click.Group.invoke(self, ctx)


def on_first_signal(winds_up: Callable[[LimitReached], bool]) -> None:
    """Offers the first signal to this function, for the rest of the current command."""
    click.get_current_context().meta[_WINDS_UP] = winds_up


def _winds_up(context: click.Context, reason: LimitReached) -> bool:
    return _WINDS_UP in context.meta and bool(context.meta[_WINDS_UP](reason))


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_closed = isinstance(error, BrokenPipeError)
        if not is_closed:
            with suppress(OSError):
                click.echo(f"Cannot write the output: {error.strerror}.", err=True)
        for stream in (sys.stdout, sys.stderr):  # or Python would try again, and fail aloud
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        sys.exit(_CLOSED_PIPE if is_closed else EXIT_CODES["input-error"])
