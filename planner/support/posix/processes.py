"""What a benchmark needs of the system: a supervised run, and a file of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, BinaryIO


def supervised(order: dict[str, object], folder: Path, search_path: str) -> dict[str, Any]:
    """Runs a command under `supervisor.py`. Returns its measurements, or an "error"."""
    script = Path(__file__).with_name("supervisor.py")
    with subprocess.Popen(
        [sys.executable, "-P", script, json.dumps(order)],
        cwd=folder,
        env=os.environ | {"PATH": search_path},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as supervisor:
        assert supervisor.stdout is not None
        measured: dict[str, Any] = json.loads(
            supervisor.stdout.read() or '{"error": "the supervisor of the run was killed"}'
        )
    return measured


def try_to_lock(file: BinaryIO) -> bool:
    """Locks a file until it is closed. Returns False if another process has the lock."""
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
