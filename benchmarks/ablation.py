"""`auto` or `--optimal` with only some of its techniques, as a peer for `planner bench`.

    --peer 'NAME=.venv/bin/python benchmarks/ablation.py lazy,agenda {domain} {problem} {plan}'

The technique `plain` is lazy search without landmarks or novelty. A list that starts with
`optimal` names techniques of that search, as in `optimal,lmcut,h2`.
"""

import sys
from pathlib import Path

from planner.model.features import CLASSICAL
from planner.parsing.reader import read_problem
from planner.search.engines.lazy_greedy import LazyGreedy
from planner.search.portfolio.optimal import optimal
from planner.search.portfolio.satisficing import MEMBERS, Member
from planner.search.streams import stream_of
from planner.solvers.ground.registry import SEARCHES, SearchEntry
from planner.solvers.request import Request
from planner.solving.run import Run
from planner.support.budget import Budget
from planner.support.meter import Meter


def plain(context, seed):
    return stream_of(LazyGreedy(context, seed, landmarks=False, lookahead=False))


def main(techniques, domain, problem, plan):
    MEMBERS["plain"] = Member(plain, CLASSICAL)
    names = tuple(techniques.split(","))
    SEARCHES["optimal"] = SearchEntry(lambda context, _: optimal(context, names), CLASSICAL)
    options = Request("optimal") if "optimal" in names else Request("auto", techniques=names)
    run = Run(options, Meter(Budget()))
    result = run.solve(lambda budget: read_problem(Path(domain), Path(problem), budget))
    if result.plan is not None:
        Path(plan).write_text("\n".join(result.plan))


if __name__ == "__main__":
    main(*sys.argv[1:])
