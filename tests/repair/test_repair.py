"""`validate --repair`: a valid plan, with the fewest edits where those can be counted."""

import heapq
import json
import random

import pytest

import planner
from planner.improvement.repair.edits import DROP_COST, INSERT_COST, KEEP_COST
from planner.parsing.reader import read_problem
from planner.support.budget import Budget
from tests.support.commands import BLOCKS, SUSSMAN, reversed_tower, run, run_json, write_task
from tests.support.paths import DATA, ROOT, needs_data, seeds
from tests.support.random_tasks import random_task
from tests.support.reference import Reference

BROKEN = "(unstack c a)\n(fly c)\n(pick-up b)\n(stack b c)\n(pick-up a)\n"


def least_edit_cost(reference, start, steps, fixed):
    """Dijkstra's algorithm over a state and a position. The `fixed` first steps all stay."""
    queue, done = [(0, 0, start)], set()
    while queue:
        cost, position, state = heapq.heappop(queue)
        if (position, state) in done:
            continue
        done.add((position, state))
        if position == len(steps) and reference.is_goal(state):
            return cost
        if fixed <= position < len(steps):
            heapq.heappush(queue, (cost + DROP_COST, position + 1, state))
        for name, _, after in reference.reachable()[state]:
            heapq.heappush(queue, (cost + INSERT_COST, position, after))
            if steps[position : position + 1] == [name]:
                heapq.heappush(queue, (cost + KEEP_COST, position + 1, after))
    return None


@pytest.mark.parametrize("features", [{}, {"adl": True, "costs": True}, {"derived": True}])
@pytest.mark.parametrize("seed", seeds(20))
def test_random_plans_get_the_fewest_edits(seed, features):
    texts, rng = random_task(seed, **features), random.Random(seed)
    task, reference = planner.load(*texts), Reference(read_problem(*texts, Budget())[0])
    solution = task.solve().plan
    steps = [step for step in solution or () if rng.random() < 0.7]
    for step in rng.sample(list(reference.instances), min(2, len(reference.instances))):
        steps.insert(rng.randint(0, len(steps)), step)
    repair = task.repair("\n".join(steps))
    assert repair.status == ("unsolvable" if solution is None else "solved")
    if solution is None:
        return
    assert reference.verdict(repair.plan) == (True, None, repair.cost)
    kept = [origin for origin in repair.origins if origin]
    assert kept == sorted(set(kept))
    assert [s for s, o in zip(repair.plan, repair.origins, strict=True) if o] == [
        steps[o - 1] for o in kept
    ]

    prefix, state = (reference.verdict(steps)[1] or len(steps) + 1) - 1, reference.initial
    for step in steps[:prefix]:
        state = next(after for name, _, after in reference.successors(state) if name == step)
    after_prefix = least_edit_cost(reference, state, steps[prefix:], 0)
    fixed = 0 if after_prefix is None else prefix
    least = least_edit_cost(reference, reference.initial, steps, fixed)
    assert kept[:fixed] == list(range(1, fixed + 1))
    cost = KEEP_COST * len(kept) + DROP_COST * (len(steps) - len(kept))
    assert cost + INSERT_COST * repair.origins.count(None) == least
    if after_prefix is not None and least == after_prefix + KEEP_COST * prefix:
        assert repair.origins[:prefix] == kept[:prefix]


def test_the_command_keeps_its_verdict_and_shows_the_difference(tmp_path):
    mended = tmp_path / "mended"
    result = run("validate", BLOCKS, SUSSMAN, "-", "--repair", "--plan-file", mended, stdin=BROKEN)
    assert result.exit_code == 1
    assert "Plan valid" not in result.output
    assert result.stdout.removesuffix("\nFailed plans:\n <stdin>\n").endswith("""
Repaired, with 4 of 5 steps kept and 2 inserted, at cost 6:
  1 (unstack c a)
- 2 (fly c)
+   (put-down c)
  3 (pick-up b)
  4 (stack b c)
  5 (pick-up a)
+   (stack a b)
""")
    code, record = run_json("validate", BLOCKS, SUSSMAN, mended, "--repair")
    assert (code, record["repair"]["origins"]) == (0, [1, 2, 3, 4, 5, 6])
    mended.write_text(BROKEN)
    code, record = run_json("validate", BLOCKS, SUSSMAN, mended, "--repair")
    assert (code, record["status"], record["failed_step"]) == (1, "invalid", 2)
    assert record["repair"]["origins"] == [1, None, 3, 4, 5, None]


def test_no_repair_leaves_the_plan_file_alone(tmp_path):
    problem = SUSSMAN.read_text().replace("(handempty)", "")
    files = write_task(tmp_path, BLOCKS.read_text(), problem)
    result = run("validate", *files, "-", "--repair", "--plan-file", tmp_path / "out", stdin=BROKEN)
    assert (result.exit_code, (tmp_path / "out").exists()) == (1, False)
    assert "No repair: the task has no plan. The goal" in result.stdout
    assert planner.load(BLOCKS, SUSSMAN).repair(BROKEN, time_limit=1e-9).status == "timeout"


def test_wrong_usage(tmp_path):
    towers = ROOT / "domains/blocks-towers.hddl", ROOT / "problems/blocks-towers-move.hddl"
    out = tmp_path / "out"
    for arguments in (
        [BLOCKS, SUSSMAN, "-", "--plan-file", out],
        [BLOCKS, SUSSMAN, "-", "other", "--repair", "--plan-file", out],
        [BLOCKS, SUSSMAN, "-", "--repair", "--plan-file", out, "--html", out],
        [BLOCKS, SUSSMAN, "-", "--repair", "--plan-file", SUSSMAN],
        [*towers, "-", "--repair"],
    ):
        assert run("validate", *arguments, stdin="").exit_code == 2


def test_a_long_plan_with_a_few_steps_missing_gets_just_those_back():
    task = planner.load(BLOCKS, reversed_tower(40))
    whole = task.solve().plan
    repair = task.repair("\n".join(step for n, step in enumerate(whole) if n not in (3, 30, 61)))
    assert (repair.plan, repair.origins.count(None)) == (whole, 3)


@needs_data
def test_a_step_that_is_missed_only_later_is_put_back_in_its_place():
    folder = DATA / "ipc" / "logistics98"
    task = planner.load(folder / "domain.pddl", folder / "prob25.pddl")
    whole = task.solve().plan
    gap = next(n for n, step in enumerate(whole) if step.startswith("(load-truck"))
    repair = task.repair(whole[:gap] + whole[gap + 1 :])
    assert (len(repair.plan), repair.origins.count(None)) == (len(whole), 1)


@needs_data
def test_a_sample_of_plans_by_language_models():
    folder = DATA / "plans" / "planbench"
    rows = map(json.loads, (folder / "plans.jsonl").read_text().splitlines())
    for row in [row for row in rows if not row["valid"]][::20]:
        task = planner.load(folder / row["domain"], row["problem"])
        repair = task.repair(row["plan"])
        assert repair.status == task.solve().status
        assert repair.plan is None or task.validate("\n".join(repair.plan)).status == "valid"
