"""Compares `plan` and `validate` on four blocks, as whole processes, in two environments.

    python benchmarks/startup.py NEW_ENV OLD_ENV [ROUNDS]

Install both in the same way: normally or editable. The runs alternate, and write byte code.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median


def seconds(command):
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def main(new, old, rounds=100):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        domain = Path(__file__).parent.parent / "domains/blocks.pddl"
        problem, plan = Path(folder, "problem.pddl"), Path(folder, "plan.txt")
        problem.write_text(
            """(define (problem four) (:domain blocks) (:objects a b c d)
            (:init (ontable a) (ontable b) (ontable c) (ontable d)
                   (clear a) (clear b) (clear c) (clear d) (handempty))
            (:goal (and (on d c) (on c b) (on b a))))"""
        )
        seconds([Path(new, "bin/plan"), domain, problem, "--plan-file", plan])
        for name, files in ("plan", [domain, problem]), ("validate", [domain, problem, plan]):
            commands = [[Path(environment, "bin", name), *files] for environment in (new, old)]
            pairs = [list(map(seconds, commands)) for _ in range(int(rounds) + 1)][1:]
            for figure in min, median:
                ours, theirs = (1000 * figure(times) for times in zip(*pairs, strict=True))
                line = f"{ours:7.1f} ms{theirs:7.1f} ms{ours / theirs:7.2f}"
                print(f"{name:10}{figure.__name__:8}{line}")


if __name__ == "__main__":
    main(*sys.argv[1:])
