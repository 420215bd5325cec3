"""The limits of one run. Every phase polls them, and stops by `LimitReached`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from planner.support.memory import free_bytes, release_memory, resident_bytes

if TYPE_CHECKING:
    from threading import Event

_SECONDS_BETWEEN_CHECKS = 0.02
_OVERTIME_SECONDS = 0.5

# The default memory limit: this share of what is free, looked up at these intervals. A run is
# spared that until the first interval has passed, unless it reserves much at once.
_DEFAULT_SHARE = 3 / 4
_SECONDS_BETWEEN_DEFAULTS = 0.5
_SPARED_BYTES = 64 * 2**20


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


@contextmanager
def raising_memory_error() -> Iterator[None]:
    """Turns the memory limit into a MemoryError, for a caller who gets no result with a status."""
    try:
        yield
    except LimitReached as limit:
        if limit.status != "out-of-memory":
            raise
        raise MemoryError(str(limit)) from None


class Budget:
    """The limits of a run: seconds from now, and resident bytes of the process.

    Without `seconds` there is no time limit. Without `memory`, the process may grow by a share of
    what the machine or its container has free.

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
        self._resident_at_first: int | None = None
        self._default_limit, self._next_default = 0, 0.0

    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def for_checking(self) -> "Budget":
        """Returns the budget for checking a plan that this run has found.

        It has a little more time and the default memory limit, so a run that is stopped keeps its
        plan. A short check never looks at the memory, since there may be thousands of them.
        """
        checking = Budget(self.seconds)
        checking._started, checking.held_back = self._started, -_OVERTIME_SECONDS
        checking._next_check = self.elapsed() + _SECONDS_BETWEEN_CHECKS
        return checking

    def spare_short_work(self) -> None:
        """Gives a little more time, and lets nothing stop work that needs no more than that."""
        self.held_back, self._next_check = -_OVERTIME_SECONDS, _OVERTIME_SECONDS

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

    def memory_limit(self) -> int:
        """Returns the resident bytes that the process may have.

        The default follows what is free, so runs that share a machine leave room for each other.
        """
        if self.memory is not None:
            return self.memory
        if self.elapsed() >= self._next_default:
            self._next_default = self.elapsed() + _SECONDS_BETWEEN_DEFAULTS
            resident = resident_bytes()
            first = self._resident_at_first = min(self._resident_at_first or resident, resident)
            self._default_limit = first + int(_DEFAULT_SHARE * (resident - first + free_bytes()))
        return self._default_limit

    def reserve(self, size: int) -> None:
        """Raises LimitReached unless `size` more bytes fit. Call it before a large allocation."""
        is_small = size < _SPARED_BYTES and self.elapsed() < _SECONDS_BETWEEN_DEFAULTS
        if (self.memory is None and is_small) or resident_bytes() + size <= self.memory_limit():
            return
        if not self._has_tidied:
            self._has_tidied = True
            release_memory()  # what earlier runs have left is not this one's
        if resident_bytes() + size > (limit := self.memory_limit()):
            message = f"The memory limit of {limit / 2**20:g} MiB was reached."
            if self.memory is None:
                message = (
                    f"The default memory limit was reached: {limit // 2**20:,} MiB, which is three"
                    " quarters of what was free."
                )
            raise LimitReached("out-of-memory", message)
