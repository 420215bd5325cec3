"""From a file, bytes or a string to a Source."""

import os
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from planner.model.source import Place, Source
from planner.run.diagnostics import InputError


def read_source(given: Path | str, name: str) -> Source:
    """A path is a file to read. A `str` is the text itself, which messages call `name`."""
    if isinstance(given, str):
        return _source(given.removeprefix("\ufeff"), name)
    name = os.fsdecode(given)
    try:
        data = Path(name).read_bytes()
    except OSError as error:
        cause = "it is a folder" if os.path.isdir(name) else error.strerror  # noqa: PTH112
        raise _unreadable(name, str(cause).lower()) from None
    except ValueError as error:
        raise _unreadable(name, str(error)) from None
    return decode_source(data, name)


def decode_source(data: bytes, name: str) -> Source:
    """Each byte that is not UTF-8 becomes U+FFFD, which readers refuse outside comments."""
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise _unreadable(name, "it is in UTF-16; save it as UTF-8")
    return _source(data.decode("utf-8-sig", errors="replace"), name)


def _source(text: str, name: str) -> Source:
    return Source(name, text.replace("\r\n", "\n").replace("\r", "\n"))


def _unreadable(name: str, cause: str) -> InputError:
    return InputError([Place(Source(name, ""), 0).error(f"cannot read the file: {cause}")])
