"""The line that shows a long run's progress on a terminal."""

import sys

from planner.interfaces.cli.reporting import tell
from planner.model.results import Progress
from planner.support.numbers import digits

_FIRST_AFTER_SECONDS = 0.5
_CLEAR_LINE = "\r\x1b[K"
_PHASES = {"parse": "Reading", "ground": "Grounding", "search": "Searching"}


class ProgressLine:
    """Shows progress. `observer` is None unless `wanted` and standard error is a terminal."""

    def __init__(self, wanted: bool) -> None:
        self.observer = self._show if wanted and sys.stderr and sys.stderr.isatty() else None
        self._has_shown = False

    def _show(self, progress: Progress) -> None:
        phase, seconds, stats, lower_bound, best_cost = progress
        if seconds < _FIRST_AFTER_SECONDS:
            return
        import shutil

        self._has_shown = True
        line = f"{_PHASES[phase]}, {seconds:.1f} s"
        if phase == "search":
            line += f": {stats.expanded:,} expanded, {stats.generated:,} generated"
            line += "" if lower_bound is None else f", lower bound {digits(lower_bound)}"
            line += "" if best_cost is None else f", best cost {digits(best_cost)}"
        tell(_CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1], nl=False)

    def close(self) -> None:
        if self._has_shown:
            tell(_CLEAR_LINE, nl=False)
