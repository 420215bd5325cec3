"""A decimal cost keeps all its digits in every output."""

import json
from decimal import Decimal

from tests.support.commands import run
from tests.support.paths import FAULTS

FOLDER = FAULTS / "json-cost"
TASK = FOLDER / "d.pddl", FOLDER / "p.pddl"
COST = Decimal("0.99999999999999999")


def exactly(text):
    return json.loads(text, parse_float=Decimal)


def test_the_commands():
    record = exactly(run("plan", *TASK, "--optimal", "--json").stdout)
    assert record["cost"] == record["lower_bound"] == COST
    assert exactly(run("validate", *TASK, "-", "--json", stdin="(a)").stdout)["cost"] == COST
    mended = exactly(run("validate", *TASK, "-", "--json", "--repair", stdin="").stdout)
    assert mended["repair"]["cost"] == COST
    view = exactly(run("inspect", *TASK, "--relaxed-plan", "--json").stdout)["relaxed_plan"]
    assert view["hff"] == view["goals"][0]["hmax"] == COST


def test_a_benchmark(tmp_path):
    suite = tmp_path / "suite.tsv"
    suite.write_text("domain\tproblem\toptimal_cost\nd.pddl\tp.pddl\t0.5\n")
    assert run("bench", suite, "--root", FOLDER, "--out", tmp_path).exit_code == 0
    assert exactly((tmp_path / "results.jsonl").read_text().splitlines()[1])["cost"] == COST
    assert f",{COST}," in (tmp_path / "results.csv").read_text()
