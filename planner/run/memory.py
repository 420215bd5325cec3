"""The memory of this process."""

import gc
import sys


def resident_bytes() -> int:
    import psutil

    return psutil.Process().memory_info().rss


def release_memory() -> None:
    """Frees what a run has left behind, so that the limit of the next does not count it.

    Searches hold each other in cycles, and the GNU C library keeps freed memory for reuse.
    """
    gc.collect()
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
