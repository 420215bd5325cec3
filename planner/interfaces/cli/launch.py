"""Where the commands start. It imports next to nothing before it has taken over the signals."""

import atexit
import os
import signal
import sys
from contextlib import suppress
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
    exit_codes: list[int] = []
    atexit.register(_end_without_freeing, exit_codes)  # before all others, so that it runs last
    try:
        getattr(import_module(module), name)(prog_name=program)
    except SystemExit as end:
        if program is None and isinstance(end.code, int):
            exit_codes.append(end.code)
        raise
    finally:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)


def _end_without_freeing(exit_codes: list[int]) -> None:
    """Ends `plan` or `validate` before Python frees each object, which only takes time.

    A plug-in may have left a file open, so after one Python ends in its usual way.
    """
    if exit_codes and "planner.solvers.plug_ins" not in sys.modules:
        with suppress(OSError, ValueError):
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(exit_codes[0])


def _end_at_once(_number: int, _frame: object) -> None:
    try:
        os.write(2, b"Interrupted.\n")
    finally:
        os._exit(INTERRUPTED)
