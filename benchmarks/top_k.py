"""The 1,000 cheapest plans beside K*: python benchmarks/top_k.py DATA PYTHON

PYTHON has `kstar-planner`. Each side gets 20 s for each STRIPS task of small.tsv. Where the costs
differ, one of our plans must have an action that K*'s translator has dropped.
"""

import csv
import json
import math
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import planner
from planner.model.features import STRIPS, features_of

PLANS, SECONDS = 1000, 20
K_STAR = f"""
import json, pathlib, sys
from kstar_planner import planners
found = planners.plan_topk(*map(pathlib.Path, sys.argv[1:]), {PLANS}, timeout={SECONDS})
plans = [] if found.get("timeout_triggered") else found.get("plans", [])
print(json.dumps([each["cost"] for each in plans]))
"""
TRANSLATE = """
import pathlib, subprocess, sys, kstar_planner
script = next(pathlib.Path(kstar_planner.__file__).parent.rglob("translate.py"))
subprocess.run([sys.executable, script, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
for block in pathlib.Path("output.sas").read_text().split("begin_operator\\n")[1:]:
    print(f"({block.splitlines()[0].strip()})")
"""


def timed(*call: object) -> tuple[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        done = subprocess.run(list(map(str, call)), cwd=folder, capture_output=True, text=True)
        return done.stdout, time.perf_counter() - started


def compared(files: list[Path], python: str) -> tuple[str, float, float]:
    flags = ["--top-k", PLANS, "--time-limit", SECONDS, "--json"]
    text, our_time = timed(sys.executable, "-m", "planner", "plan", *files, *flags)
    ours = json.loads(text)
    text, their_time = timed(python, "-c", K_STAR, *files)
    theirs = sorted(json.loads(text.splitlines()[-1])) if text else []
    has_finished = bool(theirs) and their_time < SECONDS
    if not (ours["complete"] and has_finished):
        outcome = "only we finish" if ours["complete"] else "only K* finishes"
        return outcome if ours["complete"] or has_finished else "neither finishes", 0, 0
    costs = [each["cost"] for each in ours["plans"]]
    if costs == theirs:
        return "the same costs", our_time, their_time
    kept = set(timed(python, "-c", TRANSLATE, *files)[0].splitlines())
    lost = [each for each in ours["plans"] if not kept.issuperset(each["plan"])]
    is_explained = kept and lost and all(map(int.__le__, costs, theirs))
    return "K* has pruned plans" if is_explained else "WRONG", our_time, their_time


def main(data: Path, python: str) -> None:
    rows = csv.DictReader((data / "suites" / "small.tsv").read_text().splitlines(), delimiter="\t")
    tasks = [[data / row["domain"], data / row["problem"]] for row in rows]
    tasks = [
        files for files in tasks if features_of(planner.load(*files)._problem).keys() <= STRIPS
    ]
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda files: compared(files, python), tasks))
    for outcome in sorted({outcome for outcome, _, _ in results}):
        names = [t[1].parent.name for t, r in zip(tasks, results, strict=True) if r[0] == outcome]
        print(f"{outcome}: {len(names)} of {len(tasks)}:", *names)
    ratios = [math.log(theirs / ours) for _, ours, theirs in results if ours]
    print(f"K* takes {math.exp(sum(ratios) / len(ratios)):.2f} times as long where both finish")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
