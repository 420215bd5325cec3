"""The line that shows a long run's progress on a terminal."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from planner.interfaces.cli.reporting import tell
from planner.model.results import Progress
from planner.solving.run import Run
from planner.support.numbers import digits

_FIRST_AFTER_SECONDS = 0.5
_CLEAR_LINE = "\r\x1b[K"
_PHASES = {"parse": "Reading", "ground": "Grounding", "search": "Searching"}


@contextmanager
def live_progress(run: Run, wanted: bool) -> Iterator[None]:
    has_shown = False

    def show(progress: Progress) -> None:
        nonlocal has_shown
        phase, seconds, stats, lower_bound, best_cost = progress
        if seconds < _FIRST_AFTER_SECONDS:
            return
        has_shown = True
        line = f"{_PHASES[phase]}, {seconds:.1f} s"
        if phase == "search":
            line += f": {stats.expanded:,} expanded, {stats.generated:,} generated"
            line += "" if lower_bound is None else f", lower bound {digits(lower_bound)}"
            line += "" if best_cost is None else f", best cost {digits(best_cost)}"
        tell(_CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1], nl=False)

    if wanted and sys.stderr is not None and sys.stderr.isatty():
        run.watch(show)
    try:
        yield
    finally:
        if has_shown:
            tell(_CLEAR_LINE, nl=False)
