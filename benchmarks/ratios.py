"""The ratios of docs/measurements.md, from a results file: python benchmarks/ratios.py RESULTS

Each configuration is set against the suite's known costs, and the first against each other.
"""

import sys
from pathlib import Path
from statistics import geometric_mean, mean

from planner.bench.store import read_results
from planner.interfaces.pages.scores import by_configuration


def show(what, average, ratios):
    if ratios:
        print(f"  {what}: {average(ratios):.3f} on {len(ratios)} tasks")


def main(path):
    runs = by_configuration(read_results(path).records)
    solved = {name: {r.task: r for r in records if r.is_solved} for name, records in runs.items()}
    first = next(iter(solved.values()))
    for name, mine in solved.items():
        slowest = max((record.wall_seconds for record in mine.values()), default=0)
        largest = max((record.peak_bytes for record in mine.values()), default=0) / 2**20
        print(f"{name}: {len(mine)} of {len(runs[name])}, in {slowest:.1f} s and {largest:.0f} MiB")
        to_known = [float(r.cost) / r.reference_cost for r in mine.values() if r.reference_cost]
        show("cost over the known cost, mean", mean, to_known)
        show("cost over the known cost, geometric mean", geometric_mean, to_known)
        pairs = [(first[task], mine[task]) for task in mine if task in first and mine is not first]
        costs = [
            float(a.cost / b.cost) ** (-1 if a.maximises else 1)
            for a, b in pairs
            if a.cost > 0 and b.cost > 0
        ]
        show("the first's cost over this, geometric mean", geometric_mean, costs)
        times = [(b.wall_seconds / a.wall_seconds, b.wall_seconds) for a, b in pairs]
        show("time over the first's, geometric mean", geometric_mean, [t for t, _ in times])
        for least in (1, 2, 5):
            slow = [ratio for ratio, seconds in times if seconds > least]
            show(f"the same, where it takes over {least} s", geometric_mean, slow)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
