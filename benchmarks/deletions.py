"""Repair after one step is deleted: python benchmarks/deletions.py DATA SUITE [DELETIONS]

It counts the repairs that keep all the other steps.
"""

import csv
import random
import sys
import time
from multiprocessing import Pool
from pathlib import Path

import planner

SECONDS = 10


def outcomes(files):
    task = planner.load(*files)
    lines, found = task.solve(time_limit=SECONDS).text.splitlines(), []
    count = min(len(lines), int(sys.argv[3]) if sys.argv[3:] else 3)
    for deleted in random.Random(0).sample(range(len(lines)), count):
        rest, started = lines[:deleted] + lines[deleted + 1 :], time.perf_counter()
        repair = task.repair(rest, time_limit=SECONDS)
        kept, seconds = len(set(repair.origins or ()) - {None}), time.perf_counter() - started
        assert repair.plan is None or task.validate(repair).status == "valid"
        found.append((kept == len(rest) and repair.plan is not None, seconds))
        if not found[-1][0]:
            print(
                f"{files[1]}, without {lines[deleted]}: {kept} of {len(rest)} kept", repair.message
            )
    return found


def main(data, suite):
    with (data / "suites" / f"{suite}.tsv").open() as table:
        tasks = [
            (data / r["domain"], data / r["problem"]) for r in csv.DictReader(table, delimiter="\t")
        ]
    with Pool(2) as pool:
        found = [each for own in pool.imap(outcomes, tasks) for each in own]
    seconds = sorted(each for _, each in found)
    print(
        f"{sum(is_kept for is_kept, _ in found)} of {len(found)} repairs keep all the other steps"
    )
    print(f"The median takes {seconds[len(seconds) // 2]:.2f} s, the longest {seconds[-1]:.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
