"""Fast Downward's search on our exports: python benchmarks/export.py DATA DOWNWARD

DOWNWARD is the program `downward`. It gets 10 s for each task of small.tsv with a known optimum.
"""

import csv
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import planner

_UNSUPPORTED = 34


def outcome(files: list[Path], optimum: int, downward: str) -> str:
    export = [sys.executable, "-m", "planner", "export", *files]
    sas = subprocess.run(export, capture_output=True, check=True).stdout
    with tempfile.TemporaryDirectory() as folder:
        for search in ("astar(lmcut())", "astar(blind())"):
            call = [downward, "--search", search]
            try:
                done = subprocess.run(call, input=sas, cwd=folder, capture_output=True, timeout=10)
            except subprocess.TimeoutExpired:
                return "out of time"
            if done.returncode != _UNSUPPORTED:
                break
        if done.returncode or planner.validate(*files, Path(folder, "sas_plan")).cost != optimum:
            return f"WRONG on {files[1]}"
    return "a valid plan of the optimal cost"


def main(data: Path, downward: str) -> None:
    rows = csv.DictReader((data / "suites" / "small.tsv").read_text().splitlines(), delimiter="\t")
    tasks = [
        ([data / row["domain"], data / row["problem"]], int(row["optimal_cost"]))
        for row in rows
        if row["optimal_cost"]
    ]
    with ThreadPoolExecutor(2) as pool:
        outcomes = Counter(pool.map(lambda task: outcome(*task, downward), tasks))
    for name, times in outcomes.most_common():
        print(f"{times} of {len(tasks)}: {name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
