"""`auto` or `--optimal` with only some of its techniques, as a peer for `planner bench`.

    --peer 'NAME=.venv/bin/python benchmarks/ablation.py lazy,agenda {domain} {problem} {plan}'

The technique `plain` is lazy search without landmarks or novelty. A list that starts with
`optimal` names techniques of that search, as in `optimal,lmcut,h2`.
"""

import sys
from pathlib import Path

from planner.parsing.reader import read_problem
from planner.run.budget import Budget
from planner.search.lazy_greedy import LazyGreedy
from planner.search.method import Method
from planner.search.optimal import optimal
from planner.search.portfolio import MEMBERS, Member
from planner.search.registry import SEARCHES, SearchEntry
from planner.search.turns import stream_of
from planner.solving import Run


def plain(tools, seed):
    return stream_of(LazyGreedy(tools, seed, landmarks=False, lookahead=False))


def main(techniques, domain, problem, plan):
    MEMBERS["plain"] = Member(plain, 1)
    names = tuple(techniques.split(","))
    SEARCHES["optimal"] = SearchEntry(lambda tools, _: optimal(tools, names))
    run = Run(
        Method("optimal") if "optimal" in names else Method("auto", techniques=names), Budget()
    )
    result = run.solve(lambda budget: read_problem(Path(domain), Path(problem), budget))
    if result.plan is not None:
        Path(plan).write_text("\n".join(result.plan))


if __name__ == "__main__":
    main(*sys.argv[1:])
