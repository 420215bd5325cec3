"""What goes to the worker of a batch, and what comes back. Both are cheap to send to a process."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from planner.interfaces.cli.reporting import Failure

MOST_ROW_BYTES = 2**27


class Chunk(NamedTuple):
    """Whole lines, from the one with this number on. `data` is None for a line that is too long."""

    number: int
    data: bytes | None

    def rows(self) -> "Iterator[Chunk]":
        """Yields each line that is not blank, as a chunk of its own."""
        if self.data is None:
            yield self
        else:
            for number, line in enumerate(self.data.split(b"\n"), self.number):
                if line and not line.isspace():
                    yield Chunk(number, line)


class Answered(NamedTuple):
    """Lines of JSON, and how many of them have each status."""

    text: str
    statuses: Counter[str]


class Worker(Protocol):
    """Answers rows. It is pickled for each job, before its first row.

    If it `is_slow`, it gets one row at a time.
    """

    is_slow: bool

    def answer(self, chunk: Chunk) -> Answered: ...

    def refuse(self, row: Chunk, failure: Failure) -> Answered: ...
