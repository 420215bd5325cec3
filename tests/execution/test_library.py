"""Time and constraints in `with_changes`, `build`, `repair` and the simulator."""

import pickle
import random

import pytest

import planner
from tests.support import random_time
from tests.support.commands import WORKSHOP, WORKSHOP_PLAN, run, run_json, workshop
from tests.support.paths import seeds
from tests.support.random_constraints import constrained_task

MIDWAY = ["(at r1 store)", "(free r2)", "(lamp-off)", "(store-open)", "(at arm store)"]
RUNNING = {"(move r2 bench store)": 7, ("fetch", "r1", "leg"): (4, 6)}


@pytest.fixture(scope="module")
def midway():
    return planner.load(*WORKSHOP).with_changes(state=MIDWAY, now=5, running=RUNNING)


def test_a_plan_goes_on_from_now_with_the_running_steps(midway):
    for task in (midway, pickle.loads(pickle.dumps(midway))):
        result = task.solve()
        assert min(result.times) >= 6 and 18 <= result.makespan < 18.02
        assert "(fetch r1 leg)" not in result.plan and task.validate(result).cost == result.cost


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("4: (light-lamp) [6]", "starts before the task does"),
        ("5.5: (move r1 store bench) [2.5]", "the invariant of the running step (fetch r1 leg)"),
        ("6: (fetch r2 arm) [2]", "(at r2 store) is false"),
    ],
)
def test_the_checker_knows_now_and_the_running_steps(midway, step, said):
    assert said in midway.validate(step).message


def test_build_takes_time():
    task = planner.build(
        WORKSHOP[0],
        objects={"r": "robot", "x": "part"},
        state=["(free r)", "(lamp-off)", "(at x store)"],
        values={"(distance store bench)": 4, "(speed r)": 1},
        goal="(glued x)",
        now=100,
        running={"(move r bench store)": 103},
        timed=["(at 110 (store-open))", (113, ("not", "store-open"))],
    )
    assert 120 <= task.solve().makespan < 120.02


def test_repair_leaves_out_what_has_begun(midway):
    repair = midway.repair(planner.load(*WORKSHOP).solve())
    assert None not in repair.origins and midway.validate(repair).status == "valid"


@pytest.mark.parametrize("deleted", range(len(WORKSHOP_PLAN.splitlines())))
def test_repair_keeps_all_the_other_steps_of_a_schedule(deleted):
    task, lines = planner.load(*WORKSHOP), WORKSHOP_PLAN.splitlines()
    repair = task.repair(lines[:deleted] + lines[deleted + 1 :])
    assert len(set(repair.origins) - {None}) == len(lines) - 1 == len(repair.plan) - 1
    assert task.validate(repair).cost == repair.cost


def test_the_command_repairs_a_schedule(tmp_path):
    broken, mended = WORKSHOP_PLAN.split("\n", 1)[1], tmp_path / "mended"
    said = run("validate", *WORKSHOP, "-", "--repair", "--plan-file", mended, stdin=broken).stdout
    assert "1 inserted" in said and run("validate", *WORKSHOP, mended).exit_code == 0


@pytest.mark.parametrize("fragment", random_time.FRAGMENTS)
def test_any_schedule_is_repaired_if_there_is_a_plan(fragment):
    for sample in [each for each in random_time.temporal_samples(fragment) if each.solutions][:8]:
        if (repair := sample.loaded.repair(random_time.plan_lines(sample.executable[-1]))).plan:
            assert sample.reference.cost(random_time.as_triples(repair)) is not None
        else:
            assert fragment == "rich" or repair.plan == [], sample.texts


def test_repair_keeps_the_constraints():
    for seed in seeds(20):
        task = planner.load(*constrained_task(seed))
        result = task.solve(first=True)
        repair = task.repair((result.plan or [])[1:])
        assert repair.status == result.status
        assert repair.plan is None or task.validate(repair).cost == repair.cost


def test_a_result_without_a_plan_has_the_least_late_schedule(tmp_path):
    _, record = run_json("plan", *workshop(tmp_path, "(at 10 (not", "(at 6.5 (not"))
    late = record["late"]
    assert record["plan"] is None and late["late_by"] == 0.5
    assert [late["plan"][n - 1][:9] for n in late["steps"]] == ["(fetch r2"]


def test_the_simulator_with_constraints_agrees_with_the_checker():
    reached = 0
    for seed in seeds(25):
        task, rng = planner.load(*constrained_task(seed)), random.Random(seed)
        state, steps, plan = task.initial_state, [], task.solve(first=True).plan or []
        for _ in range(6):
            is_goal = task.is_goal(state)
            assert is_goal == (task.validate(steps).status == "valid"), (seed, steps)
            reached += is_goal
            if (
                steps
                and (rest := task.with_changes(state=state).solve(first=True).plan) is not None
            ):
                assert task.validate(steps + rest).status == "valid", (seed, steps)
            if not (actions := task.applicable(state)):
                break
            guided = [each for each in plan[len(steps) :][:1] if each in actions]
            steps.append(rng.choice(actions + guided * 5 * len(actions)))
            state = task.apply(state, steps[-1])
    assert reached > 5


def test_the_simulator_follows_a_schedule():
    task = planner.load(*WORKSHOP)
    state = task.apply(task.initial_state, "(move r1 bench store)")
    assert {"(:now 0)", "(:running (move r1 bench store) 0 2.5)"} <= state
    assert task.applicable(state) == ["(move r2 bench store)", "(light-lamp)", "(:wait)"]
    with pytest.raises(ValueError, match="the duration 6"):
        task.apply(state, "(light-lamp) [7]")
    assert task.with_changes(state=state).solve().makespan < 16.02
    for action in ["(move r2 bench store)", "(:wait)", "(:wait)", "(fetch r1 leg)"]:
        state = task.apply(state, action)
    assert "(:now 4)" in state and "(move r1 store bench)" not in task.applicable(state)
    later = "(:wait)|(fetch r2 arm)|(:wait)|(move r1 store bench)|(:wait)|(move r2 store bench)"
    later += "|(:wait)|(:wait)|(:wait)|(light-lamp)|(glue r1 leg)|(glue r2 arm)|(:wait)|(:wait)"
    for action in later.split("|"):
        assert not task.is_goal(state)
        state = task.apply(state, action)
    assert task.is_goal(state) and "(:now 18)" in state
