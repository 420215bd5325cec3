"""The HTML report: one file that needs no network, made from the results alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Any

from plotly.io import to_html
from plotly.offline import get_plotlyjs

from planner.bench.records import Record
from planner.bench.store import Results
from planner.interfaces.pages import plots
from planner.interfaces.pages.scores import by_configuration, scores

_ASSETS = Path(__file__).with_name("assets")
_NO_NETWORK = "default-src 'unsafe-inline' 'unsafe-eval' data: blob:"
_WRONG = ("crash", "invalid-plan")


def report_html(results: Results) -> str:
    records = results.records
    tasks = len({record.task for record in records})
    pairs = "".join(map(_plot, plots.pairwise(results)))
    costs = "".join(map(_plot, plots.pairwise_costs(results)))
    style, script = ((_ASSETS / n).read_text(encoding="utf-8") for n in ("report.css", "report.js"))
    sizes = [
        plots.against_size(results, "seconds", lambda record: record.wall_seconds),
        plots.against_size(results, "expansions", lambda record: record.stats.get("expanded")),
    ]
    page = f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Benchmark report</title>
<meta http-equiv="Content-Security-Policy" content="{_NO_NETWORK}">
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<style>{style}</style><script>{get_plotlyjs()}</script></head><body>
<h1>Benchmark report</h1>
<p>{len(records):,} runs on {tasks:,} tasks, each limited to {results.limits}.
Every plan was checked.</p>
<h2>Scores</h2>
<p>Agile: 1 for a plan within a second, falling to 0 at the time limit.
Quality: the best known cost over the plan's cost. Both are summed over the tasks.</p>
{_scores(results)}
<h2>Tasks solved over time</h2><div id="cactus">{_plot(plots.cactus(results))}</div>
<h2>Coverage by domain</h2>{_coverage(records)}
{_solved_alone(records)}
{"<h2>Task by task</h2><p>Unsolved tasks lie on the dotted edges.</p>" if pairs else ""}
<div class="grid" style="--width: 340px">{pairs}</div>
{"<h2>Costs, task by task</h2><p>Of the tasks that both solve.</p>" if costs else ""}
<div class="grid" style="--width: 340px">{costs}</div>
<h2>Time and expansions against size</h2><p>Solved tasks only.</p>
<div class="grid" style="--width: 460px">{"".join(map(_plot, sizes))}</div>
<h2>Set-up</h2>{_set_up(records)}
<h2>Runs</h2><p>A click on a heading sorts its table.</p>
<input id="filter" type="search" placeholder="Filter by any words" aria-label="Filter the runs">
{_runs(records)}<script>{script}</script>
</body></html>
"""
    return page.encode(errors="replace").decode()


def _plot(figure: plots.Figure) -> str:
    html: str = to_html(
        figure,
        config={"displayModeBar": False, "responsive": True},
        include_plotlyjs=False,
        full_html=False,
        validate=False,
        default_height="400px",
    )
    return html


def _text(value: object, style: str = "") -> str:
    return f'<td class="{style}">{escape(str(value))}</td>'


def _number(value: Any, form: str = ",", style: str = "") -> str:
    return _text("" if value is None else format(value, form), f"number {style}")


def _ranked(values: Sequence[float], form: str) -> list[str]:
    """Returns the cells of a row, with the highest marked unless all are equal."""
    best = max(values) if len(set(values)) > 1 else None
    return [_number(value, form, "best" if value == best else "") for value in values]


def _table(name: str, headings: Iterable[str], rows: Iterable[Sequence[str]]) -> str:
    body = list(rows)
    numeric = ['class="number' in cell for cell in body[0]] if body else []
    head = "".join(
        f'<th class="{"number" if is_number else ""}">{escape(heading)}</th>'
        for heading, is_number in zip(headings, numeric, strict=False)
    )
    lines = "".join(f"<tr>{''.join(row)}</tr>\n" for row in body)
    table = f'<table id="{name}"><thead><tr>{head}</tr></thead><tbody>\n{lines}</tbody></table>'
    return f'<div class="scrolls">{table}</div>'


def _scores(results: Results) -> str:
    table = scores(results)
    columns = [
        [_text(score.configuration) for score in table],
        [_number(score.runs) for score in table],
        _ranked([score.solved for score in table], ","),
        _ranked([score.agile for score in table], ".2f"),
        _ranked([score.quality for score in table], ".2f"),
        [_text(score.failures_text) for score in table],
    ]
    headings = ["configuration", "tasks", "solved", "agile", "quality", "not solved"]
    return _table("scores", headings, zip(*columns, strict=True))


def _coverage(records: list[Record]) -> str:
    names = list(by_configuration(records))
    tasks = Counter(domain for domain, _ in {(record.domain, record.task) for record in records})
    solved = Counter(
        (record.domain, record.configuration) for record in records if record.is_solved
    )
    rows = [
        [_text(domain), _number(count), *_ranked([solved[domain, name] for name in names], ",")]
        for domain, count in sorted(tasks.items())
    ]
    return _table("coverage", ["domain", "tasks", *names], rows)


def _solved_alone(records: list[Record]) -> str:
    """Returns the section on the tasks that several configurations ran and only one solved."""
    runs: dict[str, list[Record]] = {}
    for record in records:
        runs.setdefault(record.task, []).append(record)
    rows = []
    for task, own in runs.items():
        solved = [each for each in own if each.is_solved]
        if len(solved) == 1 < len(own):
            others = ", ".join(f"{r.configuration}: {r.outcome}" for r in own if not r.is_solved)
            rows.append(
                [
                    _text(solved[0].configuration),
                    _text(task),
                    _number(solved[0].wall_seconds, ".2f"),
                    _text(others),
                ]
            )
    if len(runs) == len(records):
        return ""
    table = _table("alone", ["solved by", "task", "wall s", "the others"], sorted(rows))
    return f"<h2>Solved by only one</h2>{table if rows else '<p>There is no such task.</p>'}"


def _set_up(records: list[Record]) -> str:
    rows = []
    for name, runs in by_configuration(records).items():
        machines = {
            f"{m['system']}, {m['cores']} cores, {m['memory_bytes'] / 2**30:.0f} GiB"
            for run in runs
            if (m := run.machine)
        }
        cells = name, runs[0].command, runs[0].version, "; ".join(sorted(machines))
        rows.append([_text(cell) for cell in cells])
    return _table("set-up", ["configuration", "command", "version", "machine"], rows)


def _runs(records: list[Record]) -> str:
    rows = [
        [
            _text(record.task),
            _text(record.configuration),
            _text(record.outcome, "wrong" if record.outcome in _WRONG else ""),
            _number(record.cost),
            _number(record.wall_seconds, ".2f"),
            _number(record.cpu_seconds, ".2f"),
            _number(record.peak_bytes and record.peak_bytes / 2**20, ",.0f"),
            _number(record.stats.get("expanded")),
            _text(record.message),
        ]
        for record in records
    ]
    headings = "task", "configuration", "outcome", "cost", "wall s", "CPU s", "MiB", "expanded", ""
    return _table("runs", headings, rows)
