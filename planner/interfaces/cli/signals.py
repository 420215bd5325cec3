"""The signals that stop a command: Ctrl-C, SIGTERM, SIGXCPU, and the timer of its limits."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from planner.interfaces.cli.launch import STOP_SIGNALS
from planner.support.budget import Budget, LimitReached
from planner.support.memory import resident_bytes

_MESSAGES = {
    "SIGINT": "Interrupted.",
    "SIGTERM": "Stopped by SIGTERM.",
    "SIGXCPU": "Stopped by SIGXCPU, at the limit on processor time.",
}
_SECONDS_OF_ECHO = 1.0
_SECONDS_BETWEEN_POLLS = 0.05


def is_processor_limit(reason: LimitReached) -> bool:
    return str(reason) == _MESSAGES["SIGXCPU"]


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


@contextmanager
def enforced(budget: Budget) -> Iterator[Budget]:
    """Polls a budget on a timer, so that even code without a budget stops at the user's limits.

    A limit is then raised anywhere, as Ctrl-C is. So this is not for a search that ends with its
    best result. Without a timer, as on Windows, only the code's own polls count.
    """

    def poll(*_signal: object) -> None:
        budget.poll()
        signal.setitimer(signal.ITIMER_REAL, _SECONDS_BETWEEN_POLLS)

    previous = None
    if (budget.seconds or budget.memory) and hasattr(signal, "setitimer"):
        resident_bytes()  # or the timer could use psutil while that is half imported
        with suppress(ValueError):
            previous = signal.signal(signal.SIGALRM, poll)
    try:
        if previous is not None:
            poll()
        yield budget
    finally:
        if previous is not None:
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)


def end_at_once_on_signals() -> None:
    """Lets a signal simply end a server, which has nothing to save."""
    with suppress(ValueError):
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
