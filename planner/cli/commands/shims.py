"""The `planner shims` command."""

import shlex
import sys
from pathlib import Path

import click

from planner.cli.command import Command
from planner.cli.reporting import Refusal
from planner.posix import IS_POSIX
from planner.run.files import replace_file

# Users keep these scripts, so each of the commands that they call has to stay.
_SHIMS = {
    "Validate": "as-val",
    "validate": "as-val",
    "popf": "as-popf",
    "fast-downward.py": "as-fast-downward",
}
_MARK = "# Written by `planner shims`.\n"
_EXAMPLES = """\b
Examples:
  planner shims ~/shims && VAL=~/shims python their_script.py
"""


@click.command(cls=Command, epilog=_EXAMPLES)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def shims(folder: Path) -> None:
    """Write programs with other tools' names into DIR, for scripts that cannot be changed.

    Validate and validate stand in for VAL, popf for POPF, and fast-downward.py for Fast Downward.
    No file is overwritten unless it is such a program.
    """
    if not IS_POSIX:
        raise click.UsageError("Shims need Linux or macOS.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path in (folder / name for name in _SHIMS):
            if path.exists() and not (path.is_file() and _is_shim(path)):
                raise Refusal(f"{path} exists and is no shim; remove it, or give another folder")
        for name, command in _SHIMS.items():
            replace_file(folder / name, _script(name, command))
            (folder / name).chmod(0o755)
    except OSError as error:
        raise Refusal(f"cannot write to {folder}: {error.strerror}") from None
    for name in _SHIMS:
        click.echo(folder / name)


def _script(name: str, command: str) -> str:
    """Returns a shell script, or Python for a name that scripts may pass to Python."""
    call = [sys.executable, "-P", "-m", "planner", command]
    if not name.endswith(".py"):
        return f'#!/bin/sh\n{_MARK}exec {shlex.join(call)} "$@"\n'
    run = f"call = {call!a}\nos.execv(call[0], call + sys.argv[1:])\n"
    return f"#!/usr/bin/env python3\n{_MARK}import os, sys\n{run}"


def _is_shim(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(100).partition(b"\n")[2].startswith(_MARK.encode())
