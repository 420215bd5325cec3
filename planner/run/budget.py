"""The limits of one run. Every phase polls them, and stops by `LimitReached`."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from planner.run.memory import release_memory, resident_bytes

if TYPE_CHECKING:
    from threading import Event

_SECONDS_BETWEEN_CHECKS = 0.02
_OVERTIME_SECONDS = 0.5


class LimitReached(BaseException):
    """Ends a run early. Like KeyboardInterrupt, it passes through `except Exception`."""

    def __init__(
        self, status: Literal["timeout", "out-of-memory", "interrupted"], message: str
    ) -> None:
        super().__init__(message)
        self.status = status

    @staticmethod
    def of(stop: "LimitReached | MemoryError") -> "LimitReached":
        if isinstance(stop, LimitReached):
            return stop
        return LimitReached("out-of-memory", "The system has no more memory to give.")

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return LimitReached, (self.status, str(self))


class Budget:
    """The limits of a run: seconds from now, and resident bytes of the process. None is no limit.

    The time limit comes `held_back` seconds early, to leave time for checking a plan. Once `stop`
    is set, the next poll raises it.

    This class stays interpreted on purpose. A compiled loop that polls it enters the
    interpreter, which is where signal handlers run and other threads get their turn.
    """

    def __init__(
        self, seconds: float | None = None, memory: int | None = None, cancel: "Event | None" = None
    ) -> None:
        self.cancel = cancel
        self.seconds = seconds
        self.memory = memory
        self.held_back = 0.0
        self.stop: LimitReached | None = None
        self.on_poll: Callable[[], None] | None = None
        self._started = time.monotonic()
        self._next_check = 0.0
        self._has_tidied = False

    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def for_checking(self) -> "Budget":
        """Returns the budget for checking a plan that this run has found.

        Only time limits that, and with a little to spare, so a run that is stopped keeps its plan.
        """
        checking = Budget(self.seconds)
        checking._started, checking.held_back = self._started, -_OVERTIME_SECONDS
        return checking

    def poll(self) -> None:
        """Raises LimitReached if a limit has passed. It is cheap enough to call very often."""
        elapsed = self.elapsed()
        if self.seconds is not None and elapsed + self.held_back >= self.seconds:
            raise LimitReached("timeout", f"The time limit of {self.seconds:g} s was reached.")
        if elapsed >= self._next_check:
            self._next_check = elapsed + _SECONDS_BETWEEN_CHECKS
            self.reserve(0)
            if self.stop is not None:
                raise self.stop
            if self.cancel is not None and self.cancel.is_set():
                raise LimitReached("interrupted", "Cancelled.")
            if self.on_poll is not None:
                self.on_poll()

    def reserve(self, size: int) -> None:
        """Raises LimitReached unless `size` more bytes fit. Call it before a large allocation."""
        if self.memory is None or resident_bytes() + size <= self.memory:
            return
        if not self._has_tidied:
            self._has_tidied = True
            release_memory()  # what earlier runs have left is not this one's
        if resident_bytes() + size > self.memory:
            message = f"The memory limit of {self.memory / 2**20:g} MiB was reached."
            raise LimitReached("out-of-memory", message)
