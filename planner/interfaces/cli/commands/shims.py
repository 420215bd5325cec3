"""The `planner shims` command."""

import os
import shlex
import sys
from pathlib import Path

import click

import planner
from planner.interfaces.cli.command import Command
from planner.interfaces.cli.reporting import Refusal
from planner.support.files import replace_file
from planner.support.posix import IS_POSIX

# Users keep these scripts, so each of the commands that they call has to stay.
_SHIMS = {
    "Validate": "as-val",
    "validate": "as-val",
    "popf": "as-popf",
    "lib/popf/popf": "as-popf",
    "fast-downward.py": "as-fast-downward",
}
# With this empty file the folder is a ROS 2 prefix that has the package `popf`.
_ROS_PACKAGE = "share/ament_index/resource_index/packages/popf"
_MARK = "# Written by `planner shims`.\n"
_EXAMPLES = """\b
Examples:
  planner shims ~/shims && VAL=~/shims python their_script.py
  planner shims ~/shims && export AMENT_PREFIX_PATH=~/shims:$AMENT_PREFIX_PATH
"""


@click.command(cls=Command, epilog=_EXAMPLES)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def shims(folder: Path) -> None:
    """Write programs with other tools' names into DIR, for scripts that cannot be changed.

    Validate and validate stand in for VAL, popf for POPF, and fast-downward.py for Fast Downward.
    DIR is also a ROS 2 overlay with the package popf, for PlanSys2. No file is
    overwritten unless it is such a program.
    """
    if not IS_POSIX:
        raise click.UsageError("Shims need Linux or macOS.")
    try:
        for path in (folder / name for name in _SHIMS):
            if path.exists() and not (path.is_file() and _is_shim(path)):
                raise Refusal(f"{path} exists and is no shim; remove it, or give another folder")
        for name in (*_SHIMS, _ROS_PACKAGE):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, command in _SHIMS.items():
            replace_file(folder / name, os.fsencode(_script(name, command)))
            (folder / name).chmod(0o755)
        (folder / _ROS_PACKAGE).touch()
    except OSError as error:
        raise Refusal(f"cannot write to {folder}: {error.strerror}") from None
    for name in _SHIMS:
        click.echo(folder / name)


def _script(name: str, command: str) -> str:
    """Returns a shell script, or Python for a name that scripts may pass to Python."""
    call, path = [sys.executable, "-P", "-m", "planner", command], _python_path()
    if not name.endswith(".py"):
        run = f'export PYTHONPATH={shlex.quote(path)}\nexec {shlex.join(call)} "$@"\n'
        return f"#!/bin/sh\n{_MARK}{run}"
    run = f"os.environ['PYTHONPATH'] = {path!a}\ncall = {call!a}\n"
    run += "os.execv(call[0], call + sys.argv[1:])\n"
    return f"#!/usr/bin/env python3\n{_MARK}import os, sys\n{run}"


def _python_path() -> str:
    """Returns the shims' PYTHONPATH. The caller's may have another package called `planner`.

    It is empty, unless this installation is itself found that way.
    """
    home = Path(planner.__path__[0]).parent.resolve()
    given = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    folders = [Path(each).resolve() for each in given]
    return os.pathsep.join(map(str, dict.fromkeys([home, *folders]))) if home in folders else ""


def _is_shim(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(100).partition(b"\n")[2].startswith(_MARK.encode())
