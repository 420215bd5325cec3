"""Coverage, and the scores of the International Planning Competition."""

from collections import Counter
from collections.abc import Iterable
from math import log
from typing import NamedTuple

from planner.bench.records import Record
from planner.bench.store import Results


class Score(NamedTuple):
    configuration: str
    runs: int
    solved: int
    agile: float
    quality: float
    failures: Counter[str]

    @property
    def failures_text(self) -> str:
        return ", ".join(f"{count} {outcome}" for outcome, count in self.failures.most_common())


def by_configuration(records: Iterable[Record]) -> dict[str, list[Record]]:
    grouped: dict[str, list[Record]] = {}
    for record in records:
        grouped.setdefault(record.configuration, []).append(record)
    return grouped


def agile_score(seconds: float, limit: float) -> float:
    """Returns 1 within a second, falling with the logarithm of the time to 0 at the limit."""
    if seconds <= 1:
        return 1.0
    return 1 - log(seconds) / log(limit) if seconds < limit else 0.0


def _quality(record: Record, known: list[float]) -> float:
    """Returns the lower of the plan's cost and the best known over the higher.

    A negative metric gives no such ratio, so then only the best plan scores.
    """
    best = max(known) if record.maximises else min(known)
    lower, higher = sorted([best, float(record.cost or 0)])
    return 1.0 if lower == higher else max(0.0, lower) / higher if higher > 0 else 0.0


def scores(results: Results) -> list[Score]:
    """Returns each configuration's scores."""
    known: dict[str, list[float]] = {}
    for record in results.records:
        costs = (record.cost, record.reference_cost)
        known.setdefault(record.task, []).extend(float(each) for each in costs if each is not None)
    table = []
    for name, records in by_configuration(results.records).items():
        solved = [record for record in records if record.is_solved]
        agile = sum(agile_score(r.wall_seconds or 0, results.limits.seconds) for r in solved)
        quality = sum(_quality(record, known[record.task]) for record in solved)
        failures = Counter(record.outcome for record in records if not record.is_solved)
        table.append(Score(name, len(records), len(solved), agile, quality, failures))
    return table
