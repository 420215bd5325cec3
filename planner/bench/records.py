"""The record of one run, and the limits and the machine that it ran under."""

import os
import platform
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import psutil

from planner.support.numbers import Cost


class Limits(NamedTuple):
    seconds: float
    bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:g} s and {self.bytes / 2**20:g} MiB"


@dataclass(frozen=True, kw_only=True)
class Record:
    """One line of a results file. docs/reference.md describes the fields and the outcomes."""

    task: str
    domain: str
    configuration: str
    outcome: str
    cost: Cost | None = None
    length: int | None = None
    optimal: bool | None = None
    wall_seconds: float | None = None
    cpu_seconds: float | None = None
    peak_bytes: int | None = None
    exit_code: int | None = None
    objects: int | None = None
    reference_cost: float | None = None
    message: str = ""
    stats: dict[str, Any] = field(default_factory=dict)
    command: str
    version: str
    domain_sha256: str | None
    problem_sha256: str | None
    machine: dict[str, Any] = field(default_factory=dict)
    maximises: bool = False

    @property
    def is_solved(self) -> bool:
        return self.outcome == "solved"


@cache
def this_machine() -> dict[str, Any]:
    return {
        "system": platform.platform(),
        "processor": platform.processor() or platform.machine(),
        "cores": os.cpu_count(),
        "memory_bytes": psutil.virtual_memory().total,
        "python": platform.python_version(),
    }
