"""The report's figures, for Plotly. It reads HTML in labels, so all of them are escaped."""

from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import combinations, cycle
from typing import Any

from planner.bench.records import Record
from planner.bench.store import Results
from planner.interfaces.pages.scores import by_configuration

Figure = dict[str, Any]

# Okabe and Ito's palette, which colour-blind readers can tell apart, and a shape for each colour.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x")
_ALL_PAIRS_UP_TO = 4
_WIDE_RATIO = 10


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


def _pairs(results: Results) -> Iterator[list[tuple[Record, Record]]]:
    """Pairs the runs of each two configurations, or if there are many, of the first and each."""
    runs = by_configuration(results.records)
    for one, other in combinations(runs, 2):
        if len(runs) <= _ALL_PAIRS_UP_TO or one == next(iter(runs)):
            of_other = {record.task: record for record in runs[other]}
            if shared := [(r, of_other[r.task]) for r in runs[one] if r.task in of_other]:
                yield shared


def pairwise(results: Results) -> Iterator[Figure]:
    """Plots times task by task. An unsolved task lies on an edge, and its label has its outcome."""
    failed = results.limits.seconds * 1.5

    def seconds(record: Record) -> tuple[float, str]:
        time = record.wall_seconds or 0
        return (time, f"{time:.2f} s") if record.is_solved else (failed, record.outcome)

    for shared in _pairs(results):
        low = min(failed / 10, *(seconds(record)[0] for pair in shared for record in pair)) / 1.3
        guides = [
            _guide([low, failed], [low, failed]),
            _guide([low, failed, failed], [failed, failed, low]),
        ]
        yield _against(shared, seconds, "seconds", guides)


def pairwise_costs(results: Results) -> Iterator[Figure]:
    def cost(record: Record) -> tuple[float, str]:
        return float(record.cost or 0), f"cost {record.cost}"

    for shared in _pairs(results):
        if solved := [pair for pair in shared if all(record.is_solved for record in pair)]:
            costs = [cost(record)[0] for pair in solved for record in pair]
            ends = [min(costs), max(costs)]
            figure = _against(solved, cost, "cost", [_guide(ends, ends)])
            for axis in ("xaxis", "yaxis") if ends[0] <= 0 else ():
                figure["layout"][axis]["type"] = "linear"
            yield figure


def _against(
    shared: list[tuple[Record, Record]],
    value: Callable[[Record], tuple[float, str]],
    unit: str,
    guides: list[Figure],
) -> Figure:
    """Plots one configuration against another. `value` gives a run's place and its label."""
    xs, ys = ([value(pair[side])[0] for pair in shared] for side in (0, 1))
    labels = [
        [pair[0].task, *(f"{r.configuration}: {value(r)[1]}" for r in pair)] for pair in shared
    ]
    points = _trace("", [], xs, ys, {"color": _COLOURS[0], "size": 8, "opacity": 0.7})
    points["text"] = ["<br>".join(escape(line, quote=False) for line in each) for each in labels]
    axes = (_log_axis(f"{record.configuration}, {unit}") for record in shared[0])
    figure = _figure([*guides, points | {"hoverinfo": "text"}], *axes)
    figure["layout"]["showlegend"] = False
    return figure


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
    return {
        "title": {"text": escape(title, quote=False)},
        "type": "log",
        "minorloglabels": "complete",
    }


def _ticks(axis: dict[str, Any], values: Iterable[float | None]) -> dict[str, Any]:
    """Puts a tick at each 1, 2 and 5 of an axis for seconds, if its values span enough of those."""
    shown = [value for value in values if value]
    is_wide = bool(shown) and max(shown) >= _WIDE_RATIO * min(shown)
    return {"dtick": "D2"} if is_wide and "seconds" in axis["title"]["text"] else {}


def _figure(traces: list[Figure], x_axis: dict[str, Any], y_axis: dict[str, Any]) -> Figure:
    frame = {
        "gridcolor": "rgba(128,128,128,0.2)",
        "linecolor": "#bbb",
        "zeroline": False,
        "automargin": True,
    }
    layout = {
        "xaxis": x_axis | frame | _ticks(x_axis, (x for trace in traces for x in trace["x"])),
        "yaxis": y_axis | frame | _ticks(y_axis, (y for trace in traces for y in trace["y"])),
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "showlegend": True,
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        "margin": {"t": 20, "r": 20, "b": 50, "l": 60},
        "font": {"family": "system-ui, sans-serif", "size": 13},
    }
    return {"data": traces, "layout": layout}
