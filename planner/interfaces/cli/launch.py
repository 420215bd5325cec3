"""Where the commands start. It imports next to nothing before it has taken over the signals."""

import os
import signal
import sys
from importlib import import_module
from io import TextIOWrapper

STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGXCPU") if hasattr(signal, name)
]
INTERRUPTED = 130


def plan() -> None:
    launch("planner.interfaces.cli.commands.plan", "plan")


def validate() -> None:
    launch("planner.interfaces.cli.commands.validate", "validate")


def main() -> None:
    launch("planner.interfaces.cli.main", "main", "planner")


def launch(module: str, name: str, program: str | None = None) -> None:
    """Runs a command, which writes UTF-8 whatever the locale.

    While it loads there is nothing to lose, so a signal simply ends it.
    """
    for number in STOP_SIGNALS:
        signal.signal(number, _end_at_once)
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    try:
        getattr(import_module(module), name)(prog_name=program)
    finally:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)


def _end_at_once(_number: int, _frame: object) -> None:
    try:
        os.write(2, b"Interrupted.\n")
    finally:
        os._exit(INTERRUPTED)
