"""How often planted mistakes are found: python benchmarks/mistakes.py DATA [PART...]

The parts are `sound`, `deletes`, `facts` and `compare`. Each takes the tasks of small.tsv, and
makes SEEDS changes to each, at random.
"""

import csv
import os
import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from planner.analysis.comparison.differences import compare
from planner.analysis.lint.checks import lint
from planner.analysis.lint.diagnosis import diagnosed
from planner.model.definitions import Problem
from planner.model.formulas import Delete, Effect, ForEach, When
from planner.parsing.reader import read_problem
from planner.solving.questions import GeneralProbe
from planner.support.budget import Budget, LimitReached
from planner.support.meter import Meter

SEEDS = range(*map(int, os.environ.get("SEEDS", "0 2").split()))
OLD = {"unused-parameter", "unused-predicate", "empty-type", "missing-value", "never-applies"}


def deletes(effects: Sequence[Effect]) -> Iterator[Delete]:
    for effect in effects:
        if isinstance(effect, Delete):
            yield effect
        elif isinstance(effect, When | ForEach):
            yield from deletes(effect.effects)


def without(effects: Sequence[Effect], dropped: Delete) -> tuple[Effect, ...]:
    return tuple(
        replace(each, effects=without(each.effects, dropped))
        if isinstance(each, When | ForEach)
        else each
        for each in effects
        if each is not dropped
    )


def mutants(problem: Problem) -> Iterator[tuple[str, Delete, Problem]]:
    actions = problem.domain.actions
    choices = [(action, each) for action in actions.values() for each in deletes(action.effects)]
    for seed in SEEDS if choices else ():
        action, dropped = random.Random(f"{problem.name} {seed}").choice(choices)
        changed = {
            **actions,
            action.name: replace(action, effects=without(action.effects, dropped)),
        }
        yield (
            action.name,
            dropped,
            replace(problem, domain=replace(problem.domain, actions=changed)),
        )


def sound(problem: Problem) -> Iterator[tuple[str, str]]:
    new = [each for each in lint(problem.domain, problem, Budget()) if each.name not in OLD]
    yield (
        ("warned", " | ".join(f"{w.name}: {w.message}" for w in new[:2])) if new else ("quiet", "")
    )


def forgotten(problem: Problem) -> Iterator[tuple[str, str]]:
    for name, dropped, mutant in mutants(problem):
        warnings = []
        with suppress(LimitReached):
            warnings += lint(mutant.domain, mutant, Budget(20))
        blamed = any(
            w.name == "forgotten-delete" and w.message.startswith(f"`{name}`") for w in warnings
        )
        yield ("found", "") if blamed else ("missed", f"{name} {dropped.atom}")


def facts(problem: Problem) -> Iterator[tuple[str, str]]:
    for seed in SEEDS:
        for atom in random.Random(f"{problem.name} {seed}").sample(
            problem.init, min(12, len(problem.init))
        ):
            mutant = replace(problem, init=tuple(each for each in problem.init if each is not atom))
            if GeneralProbe(Meter(Budget()), 10**12, 30_000_000).solve(mutant).is_unsolvable:
                found = diagnosed(mutant, "", Meter(Budget()))[1]
                if found and found.plan:
                    yield "the same fact" if found.add == [str(atom)] else "another change", ""
                else:
                    yield "none", str(atom)
                break


def compared(problem: Problem) -> Iterator[tuple[str, str]]:
    for name, dropped, mutant in mutants(problem):
        outcome = compare(problem, mutant, Budget(5))
        kind = f"{outcome.status}, {'proved' if outcome.proved else 'unproved'}"
        yield kind, "" if outcome.status == "differ" else f"{name} {dropped.atom}"


PARTS = {"sound": sound, "deletes": forgotten, "facts": facts, "compare": compared}


def one(part: str, data: Path, row: dict[str, str]) -> list[tuple[str, str]]:
    return list(PARTS[part](read_problem(data / row["domain"], data / row["problem"], Budget())[0]))


def main(data: Path, parts: Sequence[str]) -> None:
    rows = list(
        csv.DictReader((data / "suites/small.tsv").read_text().splitlines(), delimiter="\t")
    )
    for part in parts:
        counts = Counter[str]()
        with ProcessPoolExecutor(2) as pool:
            for row, outcomes in zip(rows, pool.map(partial(one, part, data), rows), strict=True):
                for kind, note in outcomes:
                    counts[kind] += 1
                    if note:
                        print(f"  {Path(row['domain']).parent.name}, {kind}: {note}")
        print(part, dict(counts))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(PARTS))
