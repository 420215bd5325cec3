"""The memory of this process."""

import gc
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# For each version of Linux's control groups: the controller's name in /proc/self/cgroup, the files
# with the limit and the usage, and the entry of memory.stat for cached files that can be dropped.
_CONTROL_GROUPS = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def resident_bytes() -> int:
    import psutil

    return psutil.Process().memory_info().rss


def free_bytes(root: Path = Path("/")) -> int:
    """Returns how much more memory the machine has for this process, or its container if less."""
    import psutil

    return max(0, min([psutil.virtual_memory().available, *_free_in_control_groups(root)]))


def _free_in_control_groups(root: Path) -> Iterator[int]:
    """Yields what is left under each limit of the process's groups, and of those above them."""
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text("utf-8").splitlines() if memberships.exists() else ():
        _, controller, group = line.split(":", 2)
        if controller not in _CONTROL_GROUPS:
            continue
        limit, usage, cached = _CONTROL_GROUPS[controller]
        own = Path(group.lstrip("/"))
        for folder in (root / "sys/fs/cgroup" / controller / each for each in (own, *own.parents)):
            with suppress(OSError, ValueError):  # the group is hidden, or its limit is "max"
                most, used = (int((folder / name).read_bytes()) for name in (limit, usage))
                lines = (folder / "memory.stat").read_text("utf-8").splitlines()
                yield most - used + int(dict(map(str.split, lines)).get(cached, 0))


def release_memory() -> None:
    """Frees what a run has left behind, so that the limit of the next does not count it.

    Searches hold each other in cycles, and the GNU C library keeps freed memory for reuse.
    """
    gc.collect()
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
