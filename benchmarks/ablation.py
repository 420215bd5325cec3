"""What each technique adds: python benchmarks/ablation.py DATA SUITE... [--optimal] [--seconds S]

It solves each task with all the techniques, and then again without each one that took part.
Effort is given as counted work, which no other process disturbs.
"""

import argparse
import csv
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from statistics import geometric_mean

from planner.parsing.reader import read_problem
from planner.search.portfolio import optimal, satisficing
from planner.solvers.ground.registry import SEARCHES
from planner.solvers.lifted.agenda import LiftedAgenda
from planner.solvers.selection import choose
from planner.solving.run import Run
from planner.support.budget import Budget
from planner.support.meter import Meter
from planner.support.tuning import Tuning

RETRIES = (*Tuning.lifted_retries, "promotion")


def solved(given, task, left_out=None):
    """The work and the cost, or None at a limit, and how many attempts the lifted agenda made."""
    request, tuning = choose(optimal=given.optimal), Tuning()
    request = request._replace(techniques=tuple(t for t in request.techniques if t != left_out))
    request = request._replace(may_lift=request.may_lift and left_out != "lifted")
    tuning.lifted_retries = tuple(each for each in tuning.lifted_retries if each != left_out)
    tuning.lifted_promotions *= left_out != "promotion"
    if given.optimal:
        kept = [each for each in optimal.TECHNIQUES if each != left_out]
        SEARCHES["auto"] = SEARCHES["auto"]._replace(start=lambda c, _: optimal.optimal(c, kept))
    attempts, attempt = [], LiftedAgenda._attempt
    LiftedAgenda._attempt = lambda agenda: attempts.append(1) or attempt(agenda)
    meter = Meter(Budget(given.seconds, 8 << 30), None, tuning)
    result = Run(request._replace(diagnoses=False), meter).solve(partial(read_problem, *task))
    return (result.plan is not None and (meter.work, float(result.cost))) or None, len(attempts)


def took_part(given, technique, outcome, attempts):
    if outcome is None or technique in RETRIES:
        return outcome is not None and attempts > 1
    if technique == "lifted":
        return attempts > 0
    return given.optimal or outcome[0] > Tuning.lazy_head_start


def main(given):
    tables = [(given.data / "suites" / f"{name}.tsv").read_text() for name in given.suites]
    rows = [row for text in tables for row in csv.DictReader(text.splitlines(), delimiter="\t")]
    tasks = [(given.data / row["domain"], given.data / row["problem"]) for row in rows]
    default = optimal.TECHNIQUES if given.optimal else (*satisficing.TECHNIQUES, "lifted", *RETRIES)
    with Pool(2, maxtasksperchild=1) as pool:
        whole = dict(zip(tasks, pool.map(partial(solved, given), tasks, 1), strict=True))
        print(f"With all: {sum(bool(each) for each, _ in whole.values())} of {len(tasks)}")
        for technique in given.only or default:
            again = [task for task in tasks if took_part(given, technique, *whole[task])]
            outcomes = pool.map(partial(solved, given, left_out=technique), again, 1)
            pairs = {t: (whole[t][0], each) for t, (each, _) in zip(again, outcomes, strict=True)}
            lost = [f"{t[1].parent.name}/{t[1].stem}" for t, (_, b) in pairs.items() if b is None]
            both = [(a, b) for a, b in pairs.values() if b is not None] or [((1, 1), (1, 1))]
            work = geometric_mean(b[0] / a[0] for a, b in both)
            cost = geometric_mean((b[1] or 1) / (a[1] or 1) for a, b in both)
            print(
                f"Without {technique}, on {len(again)}: work {work:.2f}, cost {cost:.2f},", end=""
            )
            print(f" {len(lost)} lost", *lost, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("suites", nargs="+")
    parser.add_argument("--optimal", action="store_true")
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--only", nargs="+", help="Leave out only these techniques.")
    main(parser.parse_args())
