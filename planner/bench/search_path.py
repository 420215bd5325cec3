"""The PATH of a run, which has none of our programs.

pyperplan, for one, runs any `validate` that it finds there, and would be charged for its time.
"""

import os
import shlex
from pathlib import Path

_OUR_NAMES = frozenset({"plan", "validate", "Validate", "planner"})
_OUR_MARKS = (
    b"from planner.interfaces.cli",
    b"-m planner ",
)  # of an installed command, and of a shim
_LONGEST_SCRIPT = 4096


def path_for_peers(scratch: Path) -> str:
    """Returns PATH, with a stand-in under `scratch` for each folder that has a program of ours."""
    folders = []
    for number, folder in enumerate(os.get_exec_path()):
        if ours := {name for name in _OUR_NAMES if _is_ours(Path(folder, name))}:
            folder = _stand_in(Path(folder).absolute(), ours, scratch / str(number))
        folders.append(folder)
    return os.pathsep.join(folders)


def _is_ours(program: Path) -> bool:
    try:
        with program.open("rb") as file:
            start = file.read(_LONGEST_SCRIPT)
    except OSError:
        return False
    return any(mark in start for mark in _OUR_MARKS)


def _stand_in(folder: Path, hidden: set[str], stand_in: Path) -> str:
    """Makes a folder with a link to each of the other programs.

    Python gets a script instead, since through a link it would not find its virtual environment.
    """
    stand_in.mkdir(parents=True)
    for program in folder.iterdir():
        if program.name.startswith("python"):
            script = stand_in / program.name
            script.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n'))
            script.chmod(0o700)
        elif program.name not in hidden:
            (stand_in / program.name).symlink_to(program)
    return str(stand_in)
