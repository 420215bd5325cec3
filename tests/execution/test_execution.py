"""Executions, against the checker's verdict on what has happened."""

import pickle
import random
from decimal import Decimal

import pytest

import planner
from tests.support import random_time
from tests.support.commands import BLOCKS, SUSSMAN, WORKSHOP
from tests.support.fleet import simulate
from tests.support.paths import DATA, needs_data, seeds
from tests.support.random_constraints import constrained_task


def finish(execution, stretch=lambda step: 1):
    """Runs all that is left, and replans where it must. Returns whether the goal is reached."""
    ends = {each.number: each.start + each.duration for each in execution.running if each.duration}
    for _ in range(200):
        if not execution.outlook().works and execution.replan(time_limit=20).status != "solved":
            return False
        if ready := execution.ready():
            execution.started(step := ready[0])
            ends[step.number] = execution.now + (step.duration or 0) * stretch(step)
        elif ends and min(ends.values()) <= (execution.next_start or min(ends.values())):
            execution.ended(number := min(ends, key=ends.get), ends.pop(number))
        elif execution.next_start is not None:
            execution.advance(execution.next_start)
        else:
            return execution.is_done
    raise AssertionError("the execution does not end")


def verdict_on(execution):
    history, text = execution.history()
    return planner.validate(history.domain_text, history.problem_text, text)


def named(steps, action):
    return next(each for each in steps if action in each.action)


@pytest.fixture
def workshop():
    task = planner.load(*WORKSHOP)
    execution = task.execute(task.solve())
    for step in execution.ready():
        execution.started(step)
    return execution


def test_a_plan_that_runs_on_time_ends_on_time(workshop):
    assert [each.action[:5] for each in workshop.running] == ["(move", "(move"]
    assert "(at r1 bench)" not in workshop.state
    assert finish(workshop) and abs(workshop.now - 16) < 0.02
    assert verdict_on(workshop).status == "valid"


def test_a_delay_shifts_the_plan_or_names_the_deadline_that_it_breaks(workshop):
    slow, before = named(workshop.running, "r2"), [each.action for each in workshop.pending]
    workshop.delayed(slow, 7)
    assert abs(workshop.outlook().makespan - 18) < 0.02
    assert workshop.replan()[2:4] == ([], [])
    assert sorted(each.action for each in workshop.pending) == sorted(before)
    assert workshop.task.validate(workshop.text).status == "valid"
    workshop.delayed(slow, 9)
    outlook = workshop.outlook()
    assert not outlook.works and outlook.step.action == "(fetch r2 arm)"
    assert (outlook.deadline, outlook.late_by, outlook.unmet) == (10, 1, ("(store-open)",))


def test_a_plan_that_cannot_be_on_time_gives_the_least_late_schedule(workshop):
    workshop.delayed(named(workshop.running, "r2"), 9)
    before, result = workshop.pending, workshop.replan()
    assert result.status != "solved" and workshop.pending == before
    assert abs(result.late.late_by - 1) < 0.02 and result.lost == ["(glued arm)"]
    workshop.withdraw(goals=result.lost)
    assert "(fetch r2 arm)" in [each.action for each in workshop.replan().dropped]
    assert finish(workshop) and verdict_on(workshop).status == "valid"


def test_a_failed_step_is_taken_back_and_tried_again(workshop):
    workshop.failed(named(workshop.running, "r1"), 1)
    assert "(at r1 bench)" in workshop.state and workshop.outlook().unmet
    result = workshop.replan()
    assert [each.action for each in result.added] == ["(move r1 bench store)"]
    assert finish(workshop) and verdict_on(workshop).status == "valid"


def test_an_observed_value_changes_a_duration(workshop):
    workshop.observe(1, values={"(speed r2)": 1})
    assert named(workshop.pending, "(move r2").duration == 10
    assert finish(workshop) and verdict_on(workshop).status == "valid"


def test_a_copy_by_pickle_goes_on_alike(workshop):
    workshop.failed(named(workshop.running, "r1"), 1)
    workshop.add(objects={"r3": "robot"}, true=["(at r3 store)", "(free r3)", "(= (speed r3) 5)"])
    workshop.replan(stability=0)
    other = pickle.loads(pickle.dumps(workshop))
    assert (other.state, other.running, other.text) == (
        workshop.state,
        workshop.running,
        workshop.text,
    )
    assert finish(other) and finish(workshop) and other.history()[1] == workshop.history()[1]


def test_stability_weighs_changes_against_the_metric(workshop):
    workshop.add(objects={"r3": "robot"}, true=["(at r3 store)", "(free r3)", "(= (speed r3) 5)"])
    assert workshop.replan(stability=100).added == []
    assert workshop.replan(stability=0.1).added and workshop.outlook().makespan < 15


def test_a_wrong_report_is_refused_and_changes_nothing(workshop):
    before, glue = (workshop.state, workshop.text), named(workshop.pending, "glue")
    for wrong, said in (
        (lambda: workshop.started(glue), "cannot start: it needs"),
        (lambda: workshop.ended(glue), "has not started"),
        (lambda: workshop.started(workshop.running[0]), "started already"),
        (lambda: workshop.failed(99), "no step of the plan"),
        (lambda: workshop.advance(-1), "from 0 up"),
        (lambda: workshop.withdraw(goals="(lamp-on)"), "is not a goal"),
        (lambda: workshop.withdraw(objects=["bench"]), "no object of the problem"),
        (lambda: workshop.observe(true=["(free r9)"]), "undeclared object"),
        (lambda: workshop.add(objects={"r3": "robot"}, goals=["(glued r3)"]), "has type"),
    ):
        with pytest.raises((ValueError, planner.InputError), match=said):
            wrong()
    assert (workshop.state, workshop.text) == before


def test_a_sequence_is_mended_after_an_observation():
    task = planner.load(BLOCKS, SUSSMAN)
    execution = task.execute(task.solve(optimal=True))
    for _ in range(4):
        execution.ended(*execution.ready())
    execution.observe(true=["(ontable b)", "(clear c)"], false="(on b c)")
    assert execution.outlook().unmet == ("(on b c)",)
    assert [each.action for each in execution.replan().added] == ["(pick-up b)", "(stack b c)"]
    assert finish(execution) and verdict_on(execution).status == "valid"


def test_constraints_hold_over_the_whole_history():
    done = 0
    for seed in seeds(25):
        task, rng = planner.load(*constrained_task(seed)), random.Random(seed)
        if len((result := task.solve(first=True)).plan or ()) > 1:
            execution = task.execute(result)
            execution.ended(rng.choice(execution.ready()))
            execution.failed(execution.ready()[0])
            assert finish(execution) and verdict_on(execution).status == "valid", seed
            done += 1
    assert done > 3


@pytest.mark.parametrize("fragment", random_time.FRAGMENTS)
def test_the_checker_accepts_what_has_happened(fragment):
    finished = 0
    for number, sample in enumerate(random_time.temporal_samples(fragment)):
        rng = random.Random(number)
        if not sample.solutions or "(when (and (" in sample.texts[0]:
            continue
        execution = sample.loaded.execute(random_time.plan_lines(sample.solutions[0]))
        is_done = finish(execution, lambda _, rng=rng: Decimal(rng.choice([10, 10, 11, 13])) / 10)
        finished, verdict = finished + is_done, verdict_on(execution)
        assert verdict.reason == (None if is_done else verdict.reason and "goal"), sample.texts
    assert finished > 3


@needs_data
def test_a_fleet_delivers_each_order_that_it_has_not_given_up():
    folder = DATA / "operations" / "warehouse"
    task = planner.load(folder / "domain.pddl", folder / "5-30-deadlines-1.pddl")
    execution = task.execute(task.solve())
    given_up, added = simulate(execution, seed=2)
    orders = {f"(delivered o{n})" for n in range(30)}.union(added)
    assert orders - execution.state <= set(given_up) and len(given_up) < 8
    assert execution.is_done and verdict_on(execution).status == "valid"
