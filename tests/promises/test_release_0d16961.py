"""What release 0d16961 added: flags, names and JSON keys, temporal plans and batch rows."""

import json
import pickle
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

import planner

STORED = Path(__file__).with_name("stored-0d16961")
ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))

SUSSMAN = ROOT / "domains/blocks.pddl", ROOT / "problems/blocks-sussman.pddl"
WORKSHOP = ROOT / "domains/workshop.pddl", ROOT / "problems/workshop-two-parts.pddl"
HOUSE = ROOT / "domains/house.pddl", ROOT / "problems/house-chores.pddl"

FLAGS = {
    "planner": "compare format export shims lsp mcp",
    "plan": "--top-k --within --diverse --unordered --weight --batch",
    "validate": "--answer --final-state --optimal --batch --jobs -q -s -S -c -e -L",
    "planner check": "--ignore",
    "planner format": "--check",
    "planner export": "--format --part sas pddl",
    "planner generate": "depots elevators ferry grid gripper logistics sokoban from",
    "planner generate from": "--rows --walk --unsolvable --obfuscate",
    "planner bench": "enhsp enhsp-opt lpg",
}
VERDICT_KEYS = (
    "id row status cost makespan failed_step unsatisfied reason "
    "steps valid_steps goals_met goals_total plan violated"
)


def run(program, *arguments):
    command = [SCRIPTS / program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def has(value, attributes):
    return all(hasattr(value, name) for name in attributes.split())


@pytest.mark.parametrize("command", FLAGS)
def test_help_lists_each_flag(command):
    words = re.findall(r"[\w-]+", re.sub(r"-\n *", "-", run(*command.split(), "--help").stdout))
    assert [flag for flag in FLAGS[command].split() if flag not in words] == []


@pytest.mark.parametrize("search", ["lifted", "wastar", "idastar", "ehc", "graphplan", "pop"])
def test_each_search(search):
    assert planner.solve(*SUSSMAN, search=search).status == "solved"


def test_a_stored_temporal_plan_opens():
    verdict = planner.validate(*WORKSHOP, STORED / "temporal.plan")
    assert (verdict.status, verdict.cost, verdict.makespan) == ("valid", 16, 16)


def test_stored_rows_get_the_stored_verdicts():
    done = run("validate", "--batch", STORED / "rows.jsonl")
    stored = records((STORED / "verdicts.jsonl").read_text())
    assert done.returncode == 31
    for old, new in zip(stored, records(done.stdout), strict=True):
        assert [key for key in VERDICT_KEYS.split() if new[key] != old[key]] == []


def test_stored_rows_are_planned_for():
    results = records(run("plan", "--batch", STORED / "rows.jsonl").stdout)
    assert [each["status"] for each in results] == ["solved"] * 4 + ["input-error"]
    assert [each["optimal"] for each in results[:4]] == [True, False, True, True]
    assert len(results[1]["times"]) == len(results[1]["durations"]) == len(results[1]["plan"])


def test_a_seed_gives_the_stored_row_again():
    done = run("planner", "generate", "ferry", 2, "--count", 2, "--seed", 1, "--rows")
    assert (
        records(done.stdout)[0].items() <= records((STORED / "rows.jsonl").read_text())[0].items()
    )


def test_the_keys_of_compare():
    done = run("planner", "compare", *SUSSMAN, SUSSMAN[0], "--json")
    (record,) = records(done.stdout)
    assert (done.returncode, record["status"], record["proved"]) == (0, "agree", True)
    assert record.keys() >= {"kind", "run"}


def test_many_plans_and_broken_preferences():
    result = planner.solve(*SUSSMAN, top_k=3)
    assert [(each.cost, len(each.plan)) for each in result.plans] == [(6, 6), (8, 8), (8, 8)]
    assert result.complete and result.stats.check_seconds > 0
    assert has(planner.solve(*HOUSE).violated[0], "name times weight instances")


def test_the_costs_and_the_state_of_a_verdict():
    verdict = planner.load(*SUSSMAN).validate(["(unstack c a)"], final_state=True, optimal=True)
    assert (verdict.optimal_cost, verdict.remaining_cost) == (6, 5)
    assert verdict.optimal_status == verdict.remaining_status == "solved"
    assert "(holding c)" in verdict.final_state


def test_tasks_are_built_changed_and_pickled():
    state = [("handempty",), "(ontable a)", "(clear a)"]
    task = planner.build(SUSSMAN[0], objects=["a"], state=state, goal="(holding a)")
    assert pickle.loads(pickle.dumps(task)).solve().plan == ["(pick-up a)"]
    changed = task.with_changes(objects=["b"], goal=["(holding b)"])
    result = planner.solve(changed.domain_text, changed.problem_text)
    assert result.status == "unsolvable"
    assert has(result.diagnosis, "goals closest unmet add remove plan")
