"""The line that shows a long run's progress on a terminal."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from planner.run.budget import Budget
from planner.solving import Run

_FIRST_AFTER_SECONDS = 0.5
_SECONDS_BETWEEN_UPDATES = 0.2
_CLEAR_LINE = "\r\x1b[K"
_PHASES = {"parse": "Reading", "ground": "Grounding", "search": "Searching"}


@contextmanager
def live_progress(run: Run, budget: Budget, wanted: bool) -> Iterator[None]:
    due = _FIRST_AFTER_SECONDS

    def update() -> None:
        nonlocal due
        if budget.elapsed() < due:
            return
        due = budget.elapsed() + _SECONDS_BETWEEN_UPDATES
        line = f"{_PHASES[run.phase]}, {budget.elapsed():.1f} s"
        if run.phase == "search":
            stats = run.statistics()
            line += f": {stats.expanded:,} expanded, {stats.generated:,} generated"
            line += "" if (bound := run.lower_bound()) is None else f", lower bound {bound}"
            line += "" if run.best_cost is None else f", best cost {run.best_cost}"
        click.echo(_CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1], err=True, nl=False)

    if wanted and sys.stderr.isatty():
        budget.on_poll = update
    try:
        yield
    finally:
        budget.on_poll = None
        if due > _FIRST_AFTER_SECONDS:
            click.echo(_CLEAR_LINE, err=True, nl=False)
