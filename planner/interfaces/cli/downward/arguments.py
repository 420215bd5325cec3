"""Fast Downward's command line: the driver's flags, the files, and the options of the search."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from planner.support.limits import byte_count, seconds


class BadUsage(Exception):
    """The command line is wrong for Fast Downward too."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadUsage(message)


def parsed(words: Sequence[str]) -> argparse.Namespace:
    """Returns the driver's flags, with the `files` and the `options` that follow them."""
    parser = _Parser(prog="fast-downward.py", description="planner, in place of Fast Downward.")
    parser.add_argument("--alias")
    parser.add_argument("--plan-file", type=Path, default=Path("sas_plan"))
    parser.add_argument("--sas-file", type=Path)
    parser.add_argument("--log-level", choices=["debug", "info", "warning"])
    parser.add_argument("--build", help="has no effect")
    for name in ("--portfolio", "--portfolio-bound"):
        parser.add_argument(name, help="is refused")
    for name in [
        "translate",
        "search",
        "run-all",
        "validate",
        "debug",
        "keep-sas-file",
        "portfolio-single-plan",
        "show-aliases",
        "cleanup",
        "version",
    ]:
        parser.add_argument(f"--{name}", action="store_true")
    for part in ("overall", "translate", "search", "validate"):
        for kind, parse in (("time", seconds), ("memory", byte_count)):
            ours = [f"--{kind}-limit"] * (part == "overall")
            parser.add_argument(f"--{part}-{kind}-limit", *ours, type=parse)
    parser.add_argument("rest", nargs=argparse.REMAINDER, metavar="[DOMAIN] PROBLEM [OPTION]")
    given = parser.parse_args(words)
    rest = given.rest[given.rest[:1] == ["--"] :]
    files = next((k for k, word in enumerate(rest) if word.startswith("--")), len(rest))
    given.files, given.options = list(map(Path, rest[:files])), rest[files:]
    return given


def limit_of(given: argparse.Namespace, part: str, kind: str) -> Any:
    """Returns the "time" or "memory" limit of a component: its own, or the overall one if less."""
    limits = (getattr(given, f"{each}_{kind}_limit") for each in (part, "overall"))
    return min(filter(None, limits), default=None)
