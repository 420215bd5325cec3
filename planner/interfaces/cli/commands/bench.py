"""The `planner bench` command."""

import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from planner.bench.benchmark import LADDER_CONFIGURATIONS, LADDER_SECONDS, Benchmark, ladder
from planner.bench.configurations import PRESETS, Configuration
from planner.bench.errors import BenchError
from planner.bench.records import Limits
from planner.bench.store import RESULTS_FILE, open_store, read_results
from planner.bench.suites import read_suites
from planner.bench.workers import DaskWorkers, LocalWorkers
from planner.interfaces.cli.command import Command
from planner.interfaces.cli.commands.plan import check_options
from planner.interfaces.cli.options import limit_options
from planner.interfaces.cli.reporting import EXIT_CODES, Refusal, tell
from planner.support.budget import LimitReached
from planner.support.files import replace_file
from planner.support.posix import IS_POSIX

_SECONDS = 20.0
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_EXAMPLES = """\b
Examples:
  planner bench --out results
  planner bench tasks/ --config gbfs:hff --config 'best=--optimal' --out results
  planner bench suite.tsv --peer lama-first --peer-env ~/peers --out results
  planner bench tasks/ --peer 'mine=./solve {domain} {problem} {plan}'
"""


@click.command(cls=Command, epilog=_EXAMPLES)
@click.argument("suites", metavar="[SUITE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--root", type=_FOLDER, help="Where a table's paths start; by default, beside it.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="The folder for results.jsonl, results.csv and report.html. A benchmark there resumes.",
)
@click.option(
    "--config",
    "configs",
    multiple=True,
    metavar="[NAME=]SPEC",
    help="SEARCH[:HEURISTIC], or options of `plan`. Repeatable; the default is auto.",
)
@click.option(
    "--peer",
    "peers",
    multiple=True,
    metavar="PEER",
    help=f"{', '.join(PRESETS)}, or NAME=COMMAND with {{domain}} {{problem}} {{plan}}. Repeatable.",
)
@click.option("--peer-env", type=_FOLDER, help="The environment or folder that holds the peers.")
@limit_options("For each run. 20s by default, or 2s with no SUITE.", memory="8G")
@click.option("--jobs", type=click.IntRange(min=1), help="Runs at once on this machine.")
@click.option("--scheduler", metavar="ADDRESS", help="Send the runs to a Dask cluster.")
@click.option("--report-only", is_flag=True, help="Run nothing; make the report in --out again.")
def bench(
    suites: tuple[Path, ...],
    root: Path | None,
    out: Path | None,
    configs: tuple[str, ...],
    peers: tuple[str, ...],
    peer_env: Path | None,
    time_limit: float | None,
    memory_limit: int,
    jobs: int | None,
    scheduler: str | None,
    report_only: bool,
) -> None:
    """Run planners on each SUITE: a folder of tasks, or a table with domain and problem columns.

    With no SUITE it compares the textbook searches on a ladder of blocks tasks. Exits with 0 once
    every run is recorded, whatever the outcomes.
    """
    if jobs and scheduler:
        raise click.UsageError("--jobs and --scheduler do not go together.")
    if report_only and out is None:
        raise click.UsageError("--report-only needs --out.")
    if not (IS_POSIX or report_only):
        raise click.UsageError("Benchmarks need Linux or macOS.")
    configurations = _configurations(
        configs or (("auto",) if suites else LADDER_CONFIGURATIONS), peers, peer_env
    )
    limits = Limits(time_limit or (_SECONDS if suites else LADDER_SECONDS), memory_limit)
    try:
        with tempfile.TemporaryDirectory(prefix="planner-bench-") as scratch:
            folder = out or Path(scratch)
            if not report_only:
                tasks = read_suites(suites, root) if suites else ladder(Path(scratch))
                workers = DaskWorkers(scheduler) if scheduler else LocalWorkers(jobs or 1)
                with closing(workers):
                    _run(Benchmark(tasks, configurations, limits, workers), folder, limits)
            _publish(folder, with_files=out is not None)
    except BenchError as error:
        raise Refusal(str(error)) from None
    except OSError as error:
        raise Refusal(f"cannot write {error.filename or out}: {error.strerror}") from None
    except LimitReached as stop:
        tell(str(stop) + (" The same command resumes." if out else ""))
        sys.exit(EXIT_CODES["interrupted"])


def _configurations(
    ours: Sequence[str], peers: Sequence[str], environment: Path | None
) -> list[Configuration]:
    try:
        own = [Configuration.ours(text) for text in ours]
        chosen = list(dict.fromkeys(own + [Configuration.peer(p, environment) for p in peers]))
    except BenchError as error:
        raise click.UsageError(f"{error}.") from None
    for configuration in own:
        try:
            check_options(configuration.arguments)
        except click.UsageError as error:
            message = f"--config {configuration.name}: {error.format_message()}"
            raise click.UsageError(message) from None
    if len({configuration.name for configuration in chosen}) < len(chosen):
        raise click.UsageError("Two configurations have the same name.")
    return chosen


def _run(benchmark: Benchmark, folder: Path, limits: Limits) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    folder.mkdir(parents=True, exist_ok=True)
    console = Console(stderr=True)
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    progress = Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=2,
        disable=not console.is_terminal,
    )
    with open_store(folder / RESULTS_FILE, limits) as store:
        if done := benchmark.resume(store):
            tell(f"{done:,} of {benchmark.total:,} runs are already recorded.")
        with progress:
            bar = progress.add_task("Running", total=benchmark.total, completed=done)
            for _ in benchmark.run(store):
                progress.advance(bar)


def _publish(folder: Path, with_files: bool) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from planner.interfaces.pages.page import report_html
    from planner.interfaces.pages.scores import scores
    from planner.interfaces.pages.spreadsheet import csv_text
    from planner.support.diagnostics import printable

    results = read_results(folder / RESULTS_FILE)
    if with_files:
        replace_file(folder / "results.csv", csv_text(results))
        replace_file(folder / "report.html", report_html(results))
    numbers = [Column(name, justify="right") for name in ("solved", "agile", "quality")]
    table = Table(Column("configuration", overflow="fold"), *numbers, "not solved", box=box.SIMPLE)
    for score in scores(results):
        cells = f"{score.solved}/{score.runs}", f"{score.agile:.2f}", f"{score.quality:.2f}"
        table.add_row(Text(printable(score.configuration)), *cells, Text(score.failures_text))
    Console().print(table)
    if with_files:
        tell(f"The report is {folder / 'report.html'}.")
