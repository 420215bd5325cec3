"""Running the commands, within this process or as processes of their own."""

import json
import sys
from itertools import pairwise

from click.testing import CliRunner

from planner.cli.main import main
from tests.support.paths import ROOT

BLOCKS = ROOT / "domains" / "blocks.pddl"
SUSSMAN = ROOT / "problems" / "blocks-sussman.pddl"
DELIVERIES = ROOT / "domains" / "deliveries.pddl", ROOT / "problems" / "deliveries-two-parcels.pddl"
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
