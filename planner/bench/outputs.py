"""What each kind of planner's exit code and output say about a run."""

import json
import re
from typing import Any, NamedTuple

from planner.bench.configurations import ENHSP, FAST_DOWNWARD, OURS, PYPERPLAN

_FAST_DOWNWARD_EXITS = {
    **dict.fromkeys((10, 11), "unsolvable"),
    **dict.fromkeys((0, 12, 13), "gave-up"),  # 13: there is no plan within a bound
    **dict.fromkeys((20, 22, 24), "out-of-memory"),
    **dict.fromkeys((21, 23), "timeout"),
    **dict.fromkeys((31, 33, 36), "input-error"),
    **dict.fromkeys((34, 37), "unsupported"),
}
_STATISTICS = {
    FAST_DOWNWARD: {
        "expanded": r"Expanded (\d+) state",
        "evaluated": r"Evaluated (\d+) state",
        "generated": r"Generated (\d+) state",
        "search_seconds": r"Search time: (\d[\d.e-]*)s",
    },
    ENHSP: {"expanded": r"Expanded Nodes:(\d+)", "evaluated": r"States Evaluated:(\d+)"},
    PYPERPLAN: {
        "expanded": r"(\d+) Nodes expanded",
        "search_seconds": r"Search time: (\d[\d.e+-]*)",
    },
}


class Claim(NamedTuple):
    """What a planner says about its own run.

    `outcome` is what to record if the planner ended by itself and left no plan.
    """

    outcome: str
    stats: dict[str, Any]
    optimal: bool | None = None


def read_claim(program: str, exit_code: int | None, output: str) -> Claim:
    if program == OURS:
        return _our_claim(output)
    stats = {}
    for key, pattern in _STATISTICS.get(program, {}).items():
        if values := re.findall(pattern, output):
            stats[key] = int(values[-1]) if values[-1].isdigit() else float(values[-1])
    exits = _FAST_DOWNWARD_EXITS if program == FAST_DOWNWARD else {0: "gave-up"}
    return Claim("crash" if exit_code is None else exits.get(exit_code, "crash"), stats)


def _our_claim(output: str) -> Claim:
    try:
        result = json.loads(output)
    except ValueError:
        return Claim("crash", {})
    is_crash = result["status"] in ("internal-error", "interrupted", "solved")
    return Claim("crash" if is_crash else result["status"], result["stats"], result["optimal"])
