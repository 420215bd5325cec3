"""The worked examples of a planning course, each from one command."""

import re

import pytest

from tests.support.commands import BLOCKS, SUSSMAN, reversed_tower, run, run_json, write_task
from tests.support.paths import DATA, ROOT, needs_data


def example(domain, problem):
    return ROOT / "domains" / f"{domain}.pddl", ROOT / "problems" / f"{problem}.pddl"


TOWER = example("blocks", "blocks-tower")
WOOLDRIDGE = example("blocks-wooldridge", "blocks-wooldridge-tower")
COURSE_SEARCHES = ["dfs", "dfid", "regression", "goal-stack"]


def inspect(*arguments):
    code, record = run_json("inspect", *arguments)
    assert code == 0
    return record


def test_tower():
    steps = ["unstack a b", "putdown a", "pickup b", "stack b c", "pickup a", "stack a b"]
    assert run_json("plan", *WOOLDRIDGE, "--optimal")[1]["plan"] == [f"({s})" for s in steps]
    assert run_json("plan", *TOWER, "--optimal")[1]["cost"] == 6


def test_illegal_step():
    result = run("validate", *TOWER, "-", "--json", stdin="(pick-up b)")
    assert result.exit_code == 1
    assert '"failed_step": 1, "unsatisfied": ["(clear b)"]' in result.stdout


def test_applicable():
    assert inspect(*TOWER, "--applicable")["applicable"] == ["(pick-up c)", "(unstack a b)"]


def test_apply():
    assert inspect(*WOOLDRIDGE, "--apply", "unstack A B")["state"] == [
        *("(clear a)", "(clear b)", "(clear c)", "(holding a)", "(ontable b)", "(ontable c)")
    ]


def test_relevant():
    assert inspect(*example("blocks", "blocks-a-on-b"), "--relevant")["relevant"] == [
        {"action": "(stack a b)", "regressed_goal": ["(holding a)", "(clear b)"]}
    ]


@pytest.mark.parametrize(("blocks", "states"), [*enumerate([2, 5, 22, 125, 866, 7057], 1)])
def test_state_count(tmp_path, blocks, states):
    task = write_task(tmp_path, BLOCKS.read_text(), reversed_tower(blocks))
    assert inspect(*task, "--states")["states"] == states


def test_wooldridge_needs_his_inequality(tmp_path):
    assert inspect(*WOOLDRIDGE, "--states")["states"] == 22
    domain, problem = (path.read_text() for path in WOOLDRIDGE)
    task = write_task(tmp_path, domain.replace("(not (= ?x ?y))", ""), problem)
    assert inspect(*task, "--states")["states"] == 44


def test_sussman_anomaly():
    plan = run_json("plan", BLOCKS, SUSSMAN, "--optimal")[1]["plan"]
    assert len(plan) == 6
    for applied in ([], ["--apply", plan[0]]):
        assert inspect(BLOCKS, SUSSMAN, *applied)["heuristics"]["goalcount"] == 2


def test_no_arm():
    record = run_json("plan", *example("blocks-move", "blocks-move-sussman"), "--optimal")[1]
    assert record["plan"] == ["(move-to-table c a)", "(move b table c)", "(move a table b)"]


def test_one_arm():
    assert run_json("plan", *example("blocks", "blocks-one-arm"), "--optimal")[1]["cost"] == 6


@pytest.mark.parametrize(
    ("domain", "times"), [("blocks-arms", [0, 0, 1, 2]), ("blocks-arms-clear", [0, 0, 1, 1])]
)
def test_two_arms(domain, times):
    task = example(domain, "blocks-two-arms")
    record = run_json("plan", *task, "--parallel")[1]
    assert (record["times"], record["makespan"], record["optimal"]) == (times, times[-1] + 1, True)
    checked = run("validate", *task, "-", "--json", stdin=run("plan", *task, "--parallel").stdout)
    assert f'"makespan": {times[-1] + 1}' in checked.stdout


def test_goal_stack_reaches_undoes_and_reaches_a_goal_again():
    result = run("plan", BLOCKS, SUSSMAN, "--search", "goal-stack", "--trace")
    assert re.findall(r"the goal \(on a b\) is (\w+)", result.stderr) == [
        *("reached", "undone", "reached")
    ]
    assert len(result.stdout.splitlines()) - 1 > 6


@needs_data
def test_gripper_has_makespan_seven():
    task = DATA / "ipc/gripper/domain.pddl", DATA / "ipc/gripper/prob01.pddl"
    record = run_json("plan", *task, "--parallel")[1]
    assert (record["makespan"], len(record["plan"])) == (7, 11)


@needs_data
@pytest.mark.parametrize("search", COURSE_SEARCHES)
def test_each_search_solves_a_competition_task(search):
    task = DATA / "ipc/blocks/domain.pddl", DATA / "ipc/blocks/probBLOCKS-4-1.pddl"
    code, record = run_json("plan", *task, "--search", search)
    assert code == 0
    assert record["cost"] == 10 or not record["optimal"]


def traced(search, *more):
    return run("plan", BLOCKS, SUSSMAN, "--search", search, "--trace", "-q", *more).stderr


def test_the_working_of_the_later_searches_of_a_course():
    assert "Threat: " in traced("pop") and "Order: 1:(stack a b) < Finish" in traced("pop")
    assert re.findall(r"^Bound (\d)", traced("idastar"), re.MULTILINE) == list("3456")
    assert ", better" in traced("ehc")
    for g, h, f in re.findall(r"g=(\d+) h=(\d+) f=([\d.]+)", traced("wastar", "--weight", 1.5)) or [
        0
    ]:
        assert float(f) == int(g) + 1.5 * int(h)
