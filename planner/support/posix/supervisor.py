"""Runs one command under limits, and sees to it that none of its processes outlives it. POSIX only.

This is a script, and a small process of its own, for two reasons. A child inherits its parent's
peak memory, which would distort the measurement. And when the benchmark is killed, the supervisor's
standard input closes, and it is still there to end the run.

It reads {"command", "seconds", "bytes", "plans"} from its argument, and prints its measurements as
JSON. The command runs in the current folder and writes `stdout.log` and `stderr.log` there.
"""

import ctypes
import json
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

_SECONDS_BETWEEN_SAMPLES = 0.1
_SECONDS_TO_WIND_UP = 1.5
_PR_SET_CHILD_SUBREAPER = 36


def supervise(command: list[str], seconds: float, limit: int, plans: list[str]) -> dict[str, Any]:
    if sys.platform == "linux":  # orphans become our children, even those that left the group
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # an ignored signal is inherited
    with Path("stdout.log").open("wb") as stdout, Path("stderr.log").open("wb") as stderr:
        started = time.monotonic()
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, process_group=0
        )
    ended = threading.Event()
    for wait in (process.wait, lambda: os.read(0, 1)):
        threading.Thread(target=_set_after, args=(wait, ended), daemon=True).start()

    peak, stopped_by = 0, None
    while stopped_by is None:
        remaining = started + seconds - time.monotonic()
        if ended.wait(max(0, min(remaining, _SECONDS_BETWEEN_SAMPLES))):
            break
        peak = max(peak, _resident_bytes())
        if peak > limit:
            stopped_by = "out-of-memory"
        elif remaining <= _SECONDS_BETWEEN_SAMPLES:
            stopped_by = "timeout"
    wall_seconds = time.monotonic() - started
    in_time = sorted(str(path) for pattern in plans for path in Path().glob(pattern))
    if stopped_by == "timeout":  # Ctrl-C first, so that a planner can print its statistics
        _signal_group(process.pid, signal.SIGINT)
        ended.wait(_SECONDS_TO_WIND_UP)
    exit_code = process.returncode
    _end_all(process.pid)

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = max(peak, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    return {
        "stopped_by": "out-of-memory" if peak > limit else stopped_by,
        "exit_code": exit_code,
        "wall_seconds": round(wall_seconds, 4),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 4),
        "peak_bytes": peak,
        "plans": in_time,
    }


def _set_after(wait: Any, event: threading.Event) -> None:
    wait()
    event.set()


def _resident_bytes() -> int:
    total = 0
    for descendant in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += descendant.memory_info().rss
    return total


def _signal_group(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def _end_all(group: int) -> None:
    _signal_group(group, signal.SIGKILL)
    while descendants := psutil.Process().children(recursive=True):
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()
        with suppress(ChildProcessError):
            os.wait()


if __name__ == "__main__":
    order = json.loads(sys.argv[1])
    try:
        report = supervise(order["command"], order["seconds"], order["bytes"], order["plans"])
    except OSError as error:
        report = {"error": f"cannot start {order['command'][0]}: {error.strerror}"}
    with suppress(BrokenPipeError):
        os.write(1, json.dumps(report).encode())
