"""The `plan` command's contract: output, JSON, exit codes and options."""

import json
import os
import re
import subprocess

import pytest

from planner.grounding.finite_domain.encoding import Encoder
from planner.interfaces.cli.reporting import EXIT_CODES
from tests.support.commands import (
    BLOCKS,
    PLANNER,
    SUSSMAN,
    reversed_tower,
    run,
    run_json,
    write_task,
)
from tests.support.paths import CASES, ROOT

PLAN_CASES = [
    case
    for case in sorted(CASES.iterdir())
    if json.loads((case / "expect.json").read_text())["run"] == "plan"
]
KEYS = {"status", "plan", "cost", "optimal", "makespan", "message", "diagnostics", "stats"}
TOWER_PLAN = """(unstack a b)
(put-down a)
(pick-up b)
(stack b c)
(pick-up a)
(stack a b)
; cost = 6 (unit cost)
"""


def priced(cost, length=1):
    """A chain of `length` steps, each at the given cost."""
    places = [f"p{number}" for number in range(length + 1)]
    links = " ".join(f"(link p{number} p{number + 1})" for number in range(length))
    return (
        f"""(define (domain d) (:requirements :action-costs) (:predicates (at ?p) (link ?p ?q))
          (:functions (total-cost))
          (:action go :parameters (?p ?q) :precondition (and (at ?p) (link ?p ?q))
            :effect (and (not (at ?p)) (at ?q) (increase (total-cost) {cost}))))""",
        f"""(define (problem p) (:domain d) (:objects {" ".join(places)})
          (:init (at p0) {links}) (:goal (at {places[-1]})) (:metric minimize (total-cost)))""",
    )


@pytest.mark.parametrize("case", PLAN_CASES, ids=lambda case: case.name)
@pytest.mark.parametrize("options", [[], ["--optimal"]], ids=["auto", "optimal"])
def test_case(case, options):
    expected = json.loads((case / "expect.json").read_text())
    if options and b":htn" in (case / "problem.pddl").read_bytes():
        assert run("plan", case / "domain.pddl", case / "problem.pddl", *options).exit_code == 2
        return
    code, record = run_json("plan", case / "domain.pddl", case / "problem.pddl", *options)
    status = expected.get("optimal", expected["result"]) if options else expected["result"]
    if options and record["message"].startswith("optimal planning with time cannot handle"):
        status, expected["mentions"] = "unsupported", ()
    assert (record["status"], code) == (status, EXIT_CODES[status])
    assert record.keys() >= KEYS
    assert all(text in json.dumps(record) for text in expected.get("mentions", ()))
    if "cost" in expected:
        assert record["cost"] == expected["cost"]
    if options and "optimal_cost" in expected:
        assert (record["cost"], record["optimal"]) == (expected["optimal_cost"], True)
    if "line" in expected:
        first = next(each for each in record["diagnostics"] if each["severity"] == "error")
        assert (first["file"], first["line"]) == (str(case / expected["file"]), expected["line"])


def test_standard_output_is_the_plan_alone_and_validates():
    tower = ROOT / "problems" / "blocks-tower.pddl"
    result = run("plan", BLOCKS, tower, "--optimal")
    assert (result.exit_code, result.stdout) == (0, TOWER_PLAN)
    assert "\r" not in result.stderr
    assert "Plan valid" in run("validate", BLOCKS, tower, "-", stdin=result.stdout).stdout


@pytest.mark.parametrize(
    "problem", sorted((ROOT / "problems").glob("*.pddl")), ids=lambda p: p.stem
)
def test_examples_are_solved_without_a_warning(problem):
    domain = ROOT / "domains" / f"{re.search(r'[(]:domain ([^)]*)', problem.read_text())[1]}.pddl"
    code, record = run_json("plan", domain, problem)
    assert (code, record["diagnostics"]) == (0, [])


@pytest.mark.parametrize(
    ("heuristic", "value"),
    [("blind", 1), ("goalcount", 2), ("h_max", 3), ("h_add", 5), ("h_FF", 5)],
)
def test_initial_h_of_the_sussman_anomaly(heuristic, value):
    _, record = run_json("plan", BLOCKS, SUSSMAN, "--heuristic", heuristic)
    assert (record["stats"]["initial_h"], record["optimal"]) == (value, False)


@pytest.mark.parametrize(
    "options",
    [
        "--search nope",
        "--heuristic nope",
        "--search bfs --heuristic hff",
        "--optimal --search gbfs",
        "--optimal --heuristic hadd",
        "--time-limit soon",
        "--time-limit 0",
        "--memory-limit 5X",
        "--plan-file no/such/folder/plan",
        "-q -v",
        "--optimal --anytime",
        "--jobs 0",
    ],
)
def test_wrong_usage(options):
    result = run("plan", BLOCKS, SUSSMAN, *options.split())
    assert (result.exit_code, result.stdout) == (2, "")


def test_bfs_cannot_be_optimal_with_unequal_costs():
    task = CASES / "decimal-costs" / "domain.pddl", CASES / "decimal-costs" / "problem.pddl"
    _, record = run_json("plan", *task, "--search", "bfs")
    assert (record["cost"], record["optimal"]) == (9, False)
    assert run("plan", *task, "--search", "bfs", "--optimal").exit_code == 2


def test_plan_file(tmp_path):
    target = tmp_path / "sas_plan"
    target.write_text("old")
    result = run("plan", BLOCKS, SUSSMAN, "--plan-file", target, "-q")
    assert (target.read_text(), result.stderr) == (result.stdout, "")
    assert list(tmp_path.iterdir()) == [target]


def test_plan_file_never_replaces_an_input(tmp_path):
    domain, problem = write_task(tmp_path, BLOCKS.read_text(), SUSSMAN.read_text())
    assert run("plan", domain, problem, "--plan-file", problem).exit_code == 2
    assert problem.read_text() == SUSSMAN.read_text()


def test_missing_file():
    result = run("plan", BLOCKS, "absent.pddl")
    assert result.exit_code == 31
    assert result.stderr.startswith("absent.pddl:1:1: error:")


@pytest.mark.parametrize(
    ("cost", "total"),
    [("0.1", "0.3"), ("3000000000", "9000000000"), ("12.727922061357855", "38.183766184073565")],
)
def test_costs_are_exact(tmp_path, cost, total):
    result = run("plan", *write_task(tmp_path, *priced(cost, 3)), "--optimal")
    assert result.stdout.endswith(f"; cost = {total} (general cost)\n")


@pytest.mark.parametrize(("cost", "length"), [(10**30, 1), (2**60, 9)])
def test_costs_too_large_are_refused(tmp_path, cost, length):
    code, record = run_json("plan", *write_task(tmp_path, *priced(cost, length)), "--optimal")
    assert (code, record["status"]) == (34, "unsupported")
    assert "2^60" in record["message"]


def test_a_wrong_plan_is_never_printed(monkeypatch):
    class Forgetful:
        def __init__(self, *arguments):
            self.encoder = Encoder(*arguments)
            self.sources = self.encoder.sources

        def encode(self, task, goal, groups):
            self.encoder.encode(task, goal[:1], groups)

    monkeypatch.setattr("planner.grounding.grounder.Encoder", Forgetful)
    result = run("plan", BLOCKS, SUSSMAN)
    assert (result.exit_code, result.stdout) == (32, "")


def test_the_plan_does_not_depend_on_the_hash_seed(tmp_path):
    for task in [
        write_task(tmp_path, BLOCKS.read_text(), reversed_tower(9)),
        (ROOT / "domains" / "briefcase.pddl", ROOT / "problems" / "briefcase-office.pddl"),
    ]:
        plans = {
            subprocess.check_output(
                [*PLANNER, "plan", "-q", *task], env=os.environ | {"PYTHONHASHSEED": seed}
            )
            for seed in "123"
        }
        assert len(plans) == 1


def test_version_names_the_build():
    assert run("--version").stdout.endswith(("(compiled)\n", "(interpreted)\n"))


@pytest.mark.parametrize(
    ("options", "idle"),
    [
        (["--search", "bfs", "--seed", 3, "--jobs", 2], ["--seed", "--jobs"]),
        (["--optimal", "--jobs", 2], []),
        (["--top-k", 2, "--jobs", 2], ["--jobs"]),
        (["--search", "bfws", "--seed", 3], ["--seed"]),
        (["--search", "gbfs", "--anytime", "--seed", 3], []),
        (["--seed", 3, "--jobs", 2], []),
    ],
)
def test_an_option_with_no_effect_says_so(options, idle):
    result = run("plan", BLOCKS, SUSSMAN, *options)
    warnings = [line for line in result.stderr.splitlines() if "has no effect" in line]
    assert (result.exit_code, [line.split()[1] for line in warnings]) == (0, idle)
