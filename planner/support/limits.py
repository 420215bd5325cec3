"""Time and memory limits as people write them."""

import re

_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600}
_BYTES = {"": 2**20} | {
    letter + suffix: 2 ** (10 * power)
    for power, letter in enumerate("kmgt", start=1)
    for suffix in ("", "b", "ib")
}


def seconds(limit: float | str | None) -> float | None:
    """Returns a time limit, from a number of seconds or from text such as "30s", "5m" or "1h"."""
    if limit is None:
        return None
    return _amount(limit, _SECONDS, "a time limit such as 30s, 5m or 1h")


def byte_count(limit: int | str | None) -> int | None:
    """Returns a memory limit, from a number of bytes or from text such as "500M" or "8G".

    Text with no unit is in megabytes, as in Fast Downward.
    """
    if limit is None:
        return None
    return int(_amount(limit, _BYTES, "a memory limit such as 500M or 8G"))


def _amount(limit: float | str, units: "dict[str, float] | dict[str, int]", wanted: str) -> float:
    if isinstance(limit, str):
        match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([a-z]*)\s*", limit.lower())
        amount = float(match[1]) * units.get(match[2], 0) if match else 0
    else:
        amount = limit
    if not 0 < amount < float("inf"):
        raise ValueError(f"{limit!r} is not {wanted}")
    return amount
