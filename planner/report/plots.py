"""The report's figures, for Plotly. It reads HTML in labels, so all of them are escaped."""

from collections.abc import Callable, Iterator
from html import escape
from itertools import combinations, cycle
from typing import Any

from planner.bench.records import Record
from planner.bench.store import Results
from planner.report.scores import by_configuration

Figure = dict[str, Any]

# Okabe and Ito's palette, which colour-blind readers can tell apart, and a shape for each colour.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x")
_ALL_PAIRS_UP_TO = 4


def cactus(results: Results) -> Figure:
    """Plots how many tasks each configuration solves within a given time."""
    traces = []
    for name, solved, marker in _solved(results):
        solved.sort(key=lambda record: record.wall_seconds or 0)
        times = [record.wall_seconds for record in solved]
        trace = _trace(name, solved, times, list(range(1, len(solved) + 1)), marker)
        traces.append(trace | {"mode": "lines+markers", "line": {"shape": "hv"}})
    solved_axis = {"title": {"text": "tasks solved"}, "rangemode": "tozero"}
    return _figure(traces, _log_axis("seconds for a task"), solved_axis)


def against_size(results: Results, label: str, value: Callable[[Record], float | None]) -> Figure:
    traces = []
    for name, solved, marker in _solved(results):
        shown = [record for record in solved if value(record)]
        sizes = [record.objects for record in shown]
        traces.append(_trace(name, shown, sizes, [value(record) for record in shown], marker))
    return _figure(traces, _log_axis("objects in the task"), _log_axis(label))


def pairwise(results: Results) -> Iterator[Figure]:
    """Plots times task by task: each pair of a few configurations, or the first and the rest."""
    runs = by_configuration(results.records)
    names = list(runs)
    pairs = [
        p for p in combinations(names, 2) if len(names) <= _ALL_PAIRS_UP_TO or p[0] == names[0]
    ]
    failed = results.limits.seconds * 1.5

    def seconds(record: Record) -> float:
        return (record.wall_seconds or 0) if record.is_solved else failed

    for one, other in pairs:
        of_other = {record.task: seconds(record) for record in runs[other]}
        shared = [record for record in runs[one] if record.task in of_other]
        xs, ys = list(map(seconds, shared)), [of_other[record.task] for record in shared]
        low = min([*xs, *ys, failed / 10]) / 1.3
        marker = {"color": _COLOURS[0], "size": 8, "opacity": 0.6}
        guides = [
            _guide([low, failed], [low, failed]),
            _guide([low, failed, failed], [failed, failed, low]),
        ]
        figure = _figure(
            [*guides, _trace("", shared, xs, ys, marker)],
            _log_axis(f"{one}, seconds"),
            _log_axis(f"{other}, seconds"),
        )
        figure["layout"]["showlegend"] = False
        yield figure


def _solved(results: Results) -> Iterator[tuple[str, list[Record], dict[str, Any]]]:
    styles = zip(cycle(_COLOURS), cycle(_SYMBOLS))
    for name, records in by_configuration(results.records).items():
        colour, symbol = next(styles)
        yield (
            name,
            [r for r in records if r.is_solved],
            {"color": colour, "symbol": symbol, "size": 7},
        )


def _trace(name: str, runs: list[Record], xs: list[Any], ys: list[Any], marker: Any) -> Figure:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": escape(name, quote=False),
        "x": xs,
        "y": ys,
        "text": [escape(record.task, quote=False) for record in runs],
        "marker": marker,
    }


def _guide(xs: list[float], ys: list[float]) -> Figure:
    line = {"color": "#999", "width": 1, "dash": "dot"}
    return {"type": "scatter", "mode": "lines", "x": xs, "y": ys, "line": line, "hoverinfo": "skip"}


def _log_axis(title: str) -> dict[str, Any]:
    """Returns a logarithmic axis. One for seconds gets a tick at each 1, 2 and 5."""
    ticks = {"dtick": "D2"} if "seconds" in title else {}
    return {
        "title": {"text": escape(title, quote=False)},
        "type": "log",
        "minorloglabels": "complete",
        **ticks,
    }


def _figure(traces: list[Figure], x_axis: dict[str, Any], y_axis: dict[str, Any]) -> Figure:
    frame = {"gridcolor": "#e8eaee", "linecolor": "#bbb", "zeroline": False, "automargin": True}
    layout = {
        "xaxis": x_axis | frame,
        "yaxis": y_axis | frame,
        "showlegend": True,
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        "margin": {"t": 20, "r": 20, "b": 50, "l": 60},
        "font": {"family": "system-ui, sans-serif", "size": 13},
    }
    return {"data": traces, "layout": layout}
