"""Copies a suite of untyped STRIPS tasks with every name scrambled and every list shuffled.

    python benchmarks/scramble.py SUITE.tsv ROOT OUT

It shows that a result does not rest on names or on order. The copy is OUT/suite.tsv.
"""

import csv
import random
import re
import sys
from pathlib import Path

from planner.parsing.reader import read_problem
from planner.support.budget import Budget


def scrambled(domain_file, problem_file, rng):
    problem, _ = read_problem(domain_file, problem_file, Budget())
    domain = problem.domain
    names = [domain.name, *domain.predicates, *domain.actions, *problem.objects]
    codes = rng.sample(range(16**6), len(names))
    new = {name: f"n{code:06x}" for name, code in zip(names, codes, strict=True)}

    def renamed(text):
        text = re.sub(r";.*", "", text).lower()
        return re.sub(r"(?<![\w?:-])[\w-]+", lambda word: new.get(word[0], word[0]), text)

    def shuffled(items):
        return "\n".join(map(str, rng.sample(list(items), len(items))))

    text = f"""(define (problem p) (:domain {domain.name}) (:objects {shuffled(problem.objects)})
(:init {shuffled(problem.init)}) (:goal (and {shuffled(problem.goal.parts)})))"""
    return renamed(domain_file.read_text()), renamed(text)


def main(suite, root, out):
    rng = random.Random(0)
    rows = list(csv.DictReader(suite.read_text().splitlines(), delimiter="\t"))
    out.mkdir(parents=True, exist_ok=True)
    for number, row in enumerate(rows, start=1):
        texts = scrambled(root / row["domain"], root / row["problem"], rng)
        row.update(domain=f"domain-p{number}.pddl", problem=f"p{number}.pddl")
        for key, text in zip(("domain", "problem"), texts, strict=True):
            (out / row[key]).write_text(text)
    with (out / "suite.tsv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
