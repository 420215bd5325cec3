"""Reads the rows of a batch, has them answered, and prints the results as they come."""

import sys
import time
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from io import BufferedIOBase
from pathlib import Path
from typing import cast

import click

from planner.interfaces.cli.batch.lines import MOST_ROW_BYTES, Chunk, Worker
from planner.interfaces.cli.reporting import EXIT_CODES, Refusal, tell
from planner.support.diagnostics import printable

_READ_BYTES = 2**19


def run_batch(name: str, worker: Callable[[Path], Worker], jobs: int, quiet: bool) -> int:
    """Prints a result for each row, and then a summary. Returns the highest exit code.

    `worker` takes the folder that the paths in the rows start from.
    """
    counts, started = Counter[str](), time.monotonic()
    own = worker(Path() if name == "-" else Path(name).parent)
    chunks = _chunks(name, own.is_slow)
    if jobs > 1:
        from planner.interfaces.cli.batch.pool import in_pool

        results = in_pool(own, chunks, jobs)
    else:
        results = (own.answer(chunk) for chunk in chunks)
    try:
        with closing(results):
            for text, statuses in results:
                click.echo(text.encode(), nl=False)
                counts += statuses
    finally:
        if not quiet:
            tell(_summary(counts, time.monotonic() - started))
    return max(map(EXIT_CODES.__getitem__, counts), default=0)


def _summary(counts: Counter[str], seconds: float) -> str:
    rows = f"{counts.total():,} row{'' if counts.total() == 1 else 's'} in {seconds:.1f} s"
    parts = ", ".join(f"{counts[status]:,} {status}" for status in EXIT_CODES if counts[status])
    return f"{rows}: {parts}." if parts else f"{rows}."


def _chunks(name: str, one_by_one: bool) -> Iterator[Chunk]:
    """Yields the rows that have arrived, and never waits for more while it has some."""
    try:
        if name == "-" and sys.stdin is None:
            raise Refusal("Standard input is closed.")
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            for chunk in _whole_lines(cast(BufferedIOBase, file)):
                yield from chunk.rows() if one_by_one else [chunk]
    except OSError as error:
        raise Refusal(f"Cannot read {printable(name)}: {error.strerror}.") from None


def _whole_lines(file: BufferedIOBase) -> Iterator[Chunk]:
    number, pending, size = 1, list[bytes](), 0  # of the line that has begun
    while data := file.read1(_READ_BYTES):
        if (number, size) == (1, 0) and data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise Refusal("The batch is in UTF-16; save it as UTF-8.")
        if size > MOST_ROW_BYTES and b"\n" in data:
            yield Chunk(number, None)
            number, pending, size, data = number + 1, [], 0, data.partition(b"\n")[2]
        whole, line_end, rest = data.rpartition(b"\n")
        if line_end:
            yield Chunk(number, b"".join([*pending, whole]))
            number, pending, size = number + data.count(b"\n"), [], 0
        size += len(rest)
        pending = [*pending, rest] if size <= MOST_ROW_BYTES else []
    if size:
        yield Chunk(number, b"".join(pending) if size <= MOST_ROW_BYTES else None)
