"""Running the commands, within this process or as processes of their own."""

import json
import sys
from itertools import pairwise

from click.testing import CliRunner

from planner.interfaces.cli.main import main
from tests.support.paths import ROOT

BLOCKS = ROOT / "domains" / "blocks.pddl"
SUSSMAN = ROOT / "problems" / "blocks-sussman.pddl"
DELIVERIES = ROOT / "domains" / "deliveries.pddl", ROOT / "problems" / "deliveries-two-parcels.pddl"
WORKSHOP = ROOT / "domains" / "workshop.pddl", ROOT / "problems" / "workshop-two-parts.pddl"
PLANNER = [sys.executable, "-m", "planner"]


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)


def run_json(*arguments):
    """The exit code, and the one object printed."""
    result = run(*arguments, "--json")
    return result.exit_code, json.loads(result.stdout)


def write_task(folder, domain, problem):
    paths = folder / "domain.pddl", folder / "problem.pddl"
    paths[0].write_text(domain)
    paths[1].write_text(problem)
    return paths


def reversed_tower(size):
    """A blocks problem: turn one tower upside down."""
    names = [f"b{number}" for number in range(size)]
    pairs = list(pairwise(names))
    start = " ".join(f"(on {upper} {lower})" for upper, lower in pairs)
    goal = " ".join(f"(on {lower} {upper})" for upper, lower in pairs)
    return f"""(define (problem tower) (:domain blocks) (:objects {" ".join(names)})
      (:init (handempty) (clear b0) (ontable {names[-1]}) {start}) (:goal (and {goal})))"""


def workshop(folder, *edits):
    """The temporal example, with each text in turn replaced by the next, in whichever file."""
    texts = [path.read_text() for path in WORKSHOP]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert sum(text.count(old) for text in texts) == 1, old
        texts = [text.replace(old, new) for text in texts]
    return write_task(folder, *texts)


WORKSHOP_PLAN = """\
0.000: (move r1 bench store) [2.500]
0.000: (move r2 bench store) [5.000]
4.000: (fetch r1 leg) [2.000]
5.000: (fetch r2 arm) [2.000]
6.000: (move r1 store bench) [2.500]
7.000: (move r2 store bench) [5.000]
10.000: (light-lamp) [6.000]
10.000: (glue r1 leg) [4.000]
12.000: (glue r2 arm) [4.000]
"""
