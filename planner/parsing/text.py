"""Makes a Source from a file, bytes or a string."""

import os
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

from planner.model.source import Source, Span
from planner.support.diagnostics import InputError

MOST_BYTES = 2**27


def read_source(given: Path | str | Source, name: str) -> Source:
    """Returns the source of a file, given its path, or of a `str`, which messages call `name`."""
    if isinstance(given, Source):
        return given
    if isinstance(given, str):
        _check_size(len(given), name)
        return _source(given.removeprefix("\ufeff"), name)
    return decode_source(read_bytes(given), os.fsdecode(given))


def read_bytes(path: Path) -> bytes:
    name = os.fsdecode(path)
    try:
        with Path(name).open("rb") as file:
            return read_stream_bytes(file, name)
    except OSError as error:
        cause = "it is a folder" if os.path.isdir(name) else error.strerror  # noqa: PTH112
        raise _unreadable(name, str(cause).lower()) from None
    except ValueError as error:
        raise _unreadable(name, str(error)) from None


def read_stream(stream: BinaryIO, name: str) -> Source:
    return decode_source(read_stream_bytes(stream, name), name)


def read_stream_bytes(stream: BinaryIO, name: str) -> bytes:
    data = bytearray()
    while chunk := stream.read(2**20):
        data += chunk
        _check_size(len(data), name)
    _refuse_utf16(data, name)
    return bytes(data)


def decode_source(data: bytes, name: str) -> Source:
    """Decodes UTF-8. Any other byte becomes U+FFFD, which the readers refuse outside comments."""
    _refuse_utf16(data, name)
    return _source(data.decode("utf-8-sig", errors="replace"), name)


def _refuse_utf16(data: bytes | bytearray, name: str) -> None:
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise _unreadable(name, "it is in UTF-16; save it as UTF-8")


def _source(text: str, name: str) -> Source:
    return Source(name, text.replace("\r\n", "\n").replace("\r", "\n"))


def _check_size(size: int, name: str) -> None:
    if size > MOST_BYTES:
        raise _unreadable(name, f"it is larger than {MOST_BYTES >> 20} MiB, which is the limit")


def _unreadable(name: str, cause: str) -> InputError:
    return InputError([Span(Source(name, ""), 0, 0).error(f"cannot read the file: {cause}")])


def steps_as_text(steps: Sequence[Any], is_answer: bool) -> str | None:
    """Returns a list of steps as a plan's text, or None if it has something else.

    A step is a string or a list of words. An answer may be any data, and is read as JSON.
    """
    import json

    if all(isinstance(step, str | list | tuple) for step in steps):
        return "\n".join(s if isinstance(s, str) else f"({' '.join(map(str, s))})" for s in steps)
    return json.dumps(steps, default=str) if is_answer else None
