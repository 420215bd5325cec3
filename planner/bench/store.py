"""The results file: JSON lines, a header and then a record for each run, only ever appended to."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

from planner.bench.errors import BenchError
from planner.bench.records import Limits, Record, this_machine
from planner.support.build import description
from planner.support.exact_json import exact_json
from planner.support.posix.processes import try_to_lock

FORMAT = 1
RESULTS_FILE = "results.jsonl"

_RECORD_KEYS = frozenset(each.name for each in fields(Record))


@dataclass(frozen=True)
class Results:
    """The records that belong together, one for each task and configuration."""

    limits: Limits
    records: list[Record]


def read_results(path: Path) -> Results:
    try:
        return _parse(path, path.read_bytes())[0]
    except OSError as error:
        raise BenchError(f"cannot read {path}: {error.strerror}") from None


class Store:
    """An open results file. `earlier` is what it held before."""

    def __init__(self, file: BinaryIO, earlier: list[Record]) -> None:
        self._file = file
        self.earlier = earlier

    def append(self, record: Record) -> None:
        _write_line(self._file, asdict(record))


@contextmanager
def open_store(path: Path, limits: Limits) -> Iterator[Store]:
    """Starts a results file, or resumes one that has the same limits."""
    with path.open("a+b") as file:
        if not try_to_lock(file):
            raise BenchError(f"another benchmark is writing {path}")
        file.seek(0)
        content = file.read()
        header = {
            "format": FORMAT,
            "limits": limits._asdict(),
            "version": description(),
            "machine": this_machine(),
        }
        if b"\n" not in content and b'{"format":'.startswith(content[:10]):
            file.truncate(0)
            _write_line(file, header)
            yield Store(file, [])
            return
        results, whole = _parse(path, content)
        if results.limits != limits:
            raise BenchError(
                f"{path} was measured with limits of {results.limits}, not {limits};"
                " give those limits to resume it, or another --out"
            )
        file.truncate(whole)
        if not content[:whole].endswith(b"\n"):
            file.write(b"\n")
        yield Store(file, results.records)


def _write_line(file: BinaryIO, value: dict[str, Any]) -> None:
    file.write(exact_json(value).encode() + b"\n")
    file.flush()
    os.fsync(file.fileno())


def _parse(path: Path, content: bytes) -> tuple[Results, int]:
    """Returns the results, and the length of the content without a torn last line."""
    limits, records, whole = None, [], 0
    for number, line in enumerate(content.splitlines(keepends=True), start=1):
        try:
            if not line.strip():
                pass
            elif limits is None:
                limits = _limits(path, json.loads(line))
            else:
                records.append(_record(line))
        except (ValueError, TypeError, KeyError, AttributeError):
            if limits is not None and not content[whole + len(line) :].strip():
                break
            what = "a record" if limits else "the header of a results file"
            raise BenchError(f"{path}:{number}: this line is not {what}") from None
        whole += len(line)
    if limits is None:
        raise BenchError(f"{path} is empty")
    return Results(limits, _current(records)), whole


def _record(line: bytes) -> Record:
    values = {key: value for key, value in json.loads(line).items() if key in _RECORD_KEYS}
    if isinstance(values.get("cost"), float):
        values["cost"] = json.loads(line, parse_float=Decimal)["cost"]
    return Record(**values)


def _limits(path: Path, header: dict[str, Any]) -> Limits:
    if header["format"] > FORMAT:
        raise BenchError(f"{path} has format {header['format']}, which needs a newer planner")
    return Limits(header["limits"]["seconds"], header["limits"]["bytes"])


def _current(records: list[Record]) -> list[Record]:
    """Leaves out the runs of a task's earlier files, and of a configuration's earlier commands."""
    latest = {(record.task, record.configuration): record for record in records}
    inputs = {r.task: (r.domain_sha256, r.problem_sha256) for r in records}
    commands = {r.configuration: (r.command, r.version) for r in records}
    return [
        record
        for record in latest.values()
        if inputs[record.task] == (record.domain_sha256, record.problem_sha256)
        and commands[record.configuration] == (record.command, record.version)
    ]
