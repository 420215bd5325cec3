"""Repair beside planning from scratch, on PlanBench: python benchmarks/repair.py DATA

A step counts as kept if it is in a longest common subsequence of the old plan and the new.
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

import planner
from planner.parsing.plans.reader import read_plan
from planner.parsing.text import read_source


def common(old, new):
    row = [0] * (len(new) + 1)
    for step in old:
        above = row.copy()
        for column, other in enumerate(new):
            row[column + 1] = max(above[column] + (step == other), above[column + 1], row[column])
    return row[-1]


def main(data):
    folder = data / "plans" / "planbench"
    rows = map(json.loads, (folder / "plans.jsonl").read_text().splitlines())
    outcomes, steps, slowest = Counter(), Counter(), 0.0
    for row in (row for row in rows if not row["valid"]):
        task = planner.load(folder / row["domain"], row["problem"])
        started = time.perf_counter()
        repair = task.repair(row["plan"])
        slowest = max(slowest, time.perf_counter() - started)
        fresh = task.solve()
        verdict = repair.plan is not None and task.validate("\n".join(repair.plan)).status
        outcomes[f"task {fresh.status}, repair {verdict or repair.status}"] += 1
        if repair.plan is not None:
            old = list(map(str, read_plan(read_source(row["plan"], "plan")).steps))
            steps.update(old=len(old), repair=len(repair.plan), scratch=len(fresh.plan))
            steps.update(repair_kept=common(old, repair.plan), scratch_kept=common(old, fresh.plan))
    print(dict(outcomes), f"the slowest repair took {slowest:.1f} s")
    for way in ("repair", "scratch"):
        kept, length = steps[f"{way}_kept"] / steps["old"], steps[way] / steps["old"]
        print(f"{way}: keeps {kept:.1%} of the steps, in plans {length:.2f} times as long")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
