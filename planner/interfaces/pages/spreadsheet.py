"""Results as CSV."""

import csv
import io
from dataclasses import fields

from planner.bench.records import Record
from planner.bench.store import Results
from planner.model.results import Statistics

_COLUMNS = [
    each.name for each in fields(Record) if each.name not in ("stats", "machine", "maximises")
]
_STATISTICS = [each.name for each in fields(Statistics)]


def csv_text(results: Results) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS + _STATISTICS)
    for record in results.records:
        cells = [getattr(record, name) for name in _COLUMNS] + list(
            map(record.stats.get, _STATISTICS)
        )
        writer.writerow(map(_inert, cells))
    return text.getvalue().encode(errors="replace").decode()


def _inert(cell: object) -> object:
    """Puts an apostrophe before text that a spreadsheet would read as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
