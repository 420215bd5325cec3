"""Reads a table of tasks, as a person or a spreadsheet has saved it."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from planner.bench.errors import BenchError
from planner.parsing.pairing import SUFFIXES

_REFERENCE_COLUMNS = ("optimal_cost", "best_known")
_NUMBER = re.compile(r"[-+]?(?=[.,]?\d)\d*(?P<mark>[.,]?)\d*([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_SUMMARY = re.compile(r"(?i)\b((sub)?totals?|sum|mean|average|median)\b")

_Row = dict[str, str]


def table_rows(table: Path, root: Path) -> Iterator[tuple[str, str, float | None]]:
    """Yields the domain, the problem and the reference cost of each row that is a task."""
    delimiter, rows = _rows(table)
    rows = {line: row for line, row in rows.items() if _is_task(row, root)}
    cells = (row.get(column, "") for row in rows.values() for column in _REFERENCE_COLUMNS)
    mark = _decimal_mark(cells, delimiter)
    for line, row in rows.items():
        known = [
            _cost(row[column], mark, f"{table}, line {line}: the {column}")
            for column in _REFERENCE_COLUMNS
            if re.search(r"\d", row.get(column, ""))  # a dash or a word says that none is known
        ]
        yield *_paths(row), known[0] if known else None


def _rows(table: Path) -> tuple[str, dict[int, _Row]]:
    """Returns what separates the columns of the header, and the rows below it by their lines."""
    text = table.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise BenchError(f"{table} is not UTF-8 text")
    for delimiter in "\t,;":
        try:
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise BenchError(f"{table} cannot be read as a table: {error}") from None
        for first, names in lines:
            header = [re.sub(r"[\s-]+", "_", name.lower()) for name in names]
            if "domain" not in header or "problem" not in header:
                continue
            body = {line: cells for line, cells in lines if line > first and cells != names}
            for line, cells in body.items():
                if any(cells[len(header) :]) and not set(header).isdisjoint(_REFERENCE_COLUMNS):
                    raise BenchError(
                        f"{table}, line {line}: this row has more cells than the header; "
                        f"put quotes round a cell that holds {delimiter!r}"
                    )
            return delimiter, {n: dict(zip(header, row, strict=False)) for n, row in body.items()}
    raise BenchError(f"{table} is not a folder, or a table with `domain` and `problem` columns")


def _paths(row: _Row) -> tuple[str, str]:
    return row.get("domain", "").replace("\\", "/"), row.get("problem", "").replace("\\", "/")


def _is_task(row: _Row, root: Path) -> bool:
    """Returns whether a row is meant as a task, and is no heading, note or sum.

    A task whose files are missing is still one, so that the results show it.
    """
    paths = _paths(row)
    others = [path for path in paths if not _names_file(root / path)]
    if any(_SUMMARY.search(path) and "/" not in path for path in others):
        return False
    return len(others) < 2 or all(re.match(r"[\W_]*[^\W\d_]", path) for path in paths)


def _names_file(path: Path) -> bool:
    try:
        return path.suffix.lower() in SUFFIXES or path.is_file()
    except OSError:  # a note may be too long for a name
        return False


def _decimal_mark(cells: Iterable[str], delimiter: str) -> str | None:
    """Returns the mark before the decimals, or None if the table does not show which it is."""
    numbers = (_NUMBER.fullmatch(cell) for cell in cells if not _MAYBE_THOUSANDS.fullmatch(cell))
    marks = {number["mark"] for number in numbers if number} - {""}
    if not marks and delimiter != ";":  # semicolons are usual where the mark is a comma
        return "."
    return marks.pop() if len(marks) == 1 else None


def _cost(cell: str, mark: str | None, where: str) -> float:
    if not _NUMBER.fullmatch(cell) or math.isinf(cost := float(cell.replace(",", "."))):
        raise BenchError(f"{where} `{cell}` is not a plain number, such as 1250 or 2.5")
    if _MAYBE_THOUSANDS.fullmatch(cell) and cell[-4] != mark:
        whole, decimal = cell[:-4] + cell[-3:], f"{cell[:-4]}.{cell[-3:]}0"
        raise BenchError(f"{where} `{cell}` can be read in two ways; write {whole} or {decimal}")
    return cost
