"""Ctrl-C, SIGTERM and SIGXCPU, which all stop a command in the same way."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from planner.cli.launch import STOP_SIGNALS
from planner.run.budget import LimitReached

_MESSAGES = {
    "SIGINT": "Interrupted.",
    "SIGTERM": "Stopped by SIGTERM.",
    "SIGXCPU": "Stopped by SIGXCPU, at the limit on processor time.",
}
_SECONDS_OF_ECHO = 1.0


@contextmanager
def interruptible(winds_up: Callable[[LimitReached], bool]) -> Iterator[None]:
    """Turns a signal into a limit like the others, and raises it at once.

    The first signal is offered to `winds_up`, which returns True if the command will soon end by
    itself. Repeats are passed over if they come from the same cause: `timeout` signals both the
    process and its group, and the system sends SIGXCPU again every second.
    """
    first: float | None = None

    def interrupt(number: int, _frame: object) -> None:
        nonlocal first
        name = signal.Signals(number).name
        reason = LimitReached("interrupted", _MESSAGES[name])
        if first is None:
            first = time.monotonic()
            if not winds_up(reason):
                raise reason
        elif name != "SIGXCPU" and time.monotonic() - first > _SECONDS_OF_ECHO:
            raise reason

    previous = {}
    try:
        with suppress(ValueError):  # only the main thread can take signals
            for number in STOP_SIGNALS:
                previous[number] = signal.signal(number, interrupt)
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def end_at_once_on_signals() -> None:
    """Lets a signal simply end a server, which has nothing to save."""
    with suppress(ValueError):
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
