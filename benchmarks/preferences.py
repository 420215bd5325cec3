"""The default plan for each task of pddl3.tsv: python benchmarks/preferences.py DATA

Each is set beside the default plan for the same task without its preferences.
"""

import csv
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import planner
from planner.model.traversal import unconstrained
from planner.model.writing import domain_text, problem_text

SECONDS = 20


def outcome(files: list[Path]) -> tuple[str, float]:
    started = time.perf_counter()
    try:
        result = planner.solve(*files, time_limit=SECONDS)
    except planner.InputError:
        return "refused", 0
    seconds, task = time.perf_counter() - started, planner.load(*files)
    problem = task._problem
    if result.plan is None or not problem.all_preferences:
        return result.status, seconds
    plain = replace(unconstrained(problem), constraints=problem.all_constraints)
    heedless = planner.solve(domain_text(plain), problem_text(plain), time_limit=SECONDS)
    gain = (task.validate(heedless.text).cost - result.cost) * (
        -1 if problem.metric.maximises else 1
    )
    return f"solved, {'better' if gain > 0 else 'WORSE' if gain else 'as good'}", seconds


def main(data: Path) -> None:
    rows = csv.DictReader((data / "suites" / "pddl3.tsv").read_text().splitlines(), delimiter="\t")
    tasks = [[data / row["domain"], data / row["problem"]] for row in rows]
    with ProcessPoolExecutor(2) as pool:
        outcomes = list(pool.map(outcome, tasks))
    for name in sorted({name for name, _ in outcomes}):
        times = [seconds for each, seconds in outcomes if each == name]
        print(f"{name}: {len(times)} of {len(tasks)}, the slowest in {max(times):.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
