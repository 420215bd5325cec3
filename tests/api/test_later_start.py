"""The state at the end of a temporal plan, and planning again from a later time."""

import pickle
from decimal import Decimal
from itertools import product

import pytest

import planner
from planner.interfaces.cli.render.trace_table import happenings_of
from planner.interfaces.cli.render.val_report import credit_lines

DOMAIN = """(define (domain d) (:requirements :adl :durative-actions :timed-initial-literals
    :fluents :constraints :preferences)
  (:predicates (home) (picked) (done) (open) (busy)) (:functions (price)) {}
  (:durative-action pick :parameters () :duration (= ?duration 10)
    :condition (at start (home))
    :effect (and (at start (busy)) (at end (not (busy))) (at end (picked))))
  (:durative-action ship :parameters () :duration (= ?duration 10)
    :condition (and (at start (picked)) (at end (open))) :effect (at end (done))))"""
CLOSES = "(at 25 (not (open)))"
PICKED = ["(home)", "(picked)", "(open)"]


def shop(timed="", rules="", domain_rules=""):
    own, shared = (f"(:constraints {each})" if each else "" for each in (rules, domain_rules))
    problem = f"""(define (problem p) (:domain d)
      (:init (home) (open) (= (price) 1) {timed}) (:goal (done)) {own})"""
    return planner.load(DOMAIN.format(shared), problem)


@pytest.mark.parametrize(
    ("plan", "time", "more"),
    [
        ("", 0, {"(= (price) 1)"}),
        ("0: (pick) [10]", 10, {"(picked)", "(= (price) 2)"}),
        ("0: (pick) [10]\n10.5: (ship) [10]", 20.5, {"(picked)", "(done)", "(= (price) 2)"}),
        ("0: (pick) [10]\n40: (fly) [1]", 10, {"(picked)", "(= (price) 2)"}),
        ("0: (pick) [10]\n5: (ship) [10]", 0, {"(busy)", "(= (price) 1)"}),
    ],
)
def test_the_final_state_has_no_timed_literal_from_the_future(plan, time, more):
    task = shop(f"{CLOSES} (at 10 (= (price) 2)) (at 30 (= (price) 3))")
    result = task.validate(plan, final_state=True)
    assert (result.final_time, result.final_state) == (time, {"(home)", "(open)", *more})


def test_the_reports_say_when_the_final_state_holds():
    task, text = shop(CLOSES), "0: (pick) [10]"
    assert "1 of 1 steps, at time 10:" in next(credit_lines(task.validate(text, final_state=True)))
    trace = "\n".join(happenings_of(task._problem, task._checker.read_input(text)))
    assert "(open)" in trace.partition("Final state, at time 10")[2]


def test_the_goal_is_still_read_after_the_last_timed_literal():
    result = shop("(at 50 (not (done)))").validate(shop().solve().text, final_state=True)
    assert (result.reason, result.goals_met, "(done)" in result.final_state) == ("goal", 0, True)


@pytest.mark.parametrize(
    "task",
    [
        {"timed": CLOSES},
        {"rules": "(within 25 (done))"},
        {"domain_rules": "(within 25 (done))"},
        {"rules": "(hold-after 25 (done))"},
        {"rules": "(hold-during 25 40 (done))"},
    ],
    ids=str,
)
def test_a_deadline_comes_closer(task):
    task = shop(**task)
    with pytest.raises(planner.InputError, match=r"needs its `time`.* 25 "):
        task.with_changes(state=PICKED)
    early, late = (task.with_changes(state=PICKED, time=time) for time in (10, 20.0))
    assert early.solve().makespan == 10 and late.solve().plan is None
    twice = early.with_changes(state=PICKED, goal="(or (done) (done))", time=Decimal(10))
    copies = pickle.loads(pickle.dumps(late)), planner.load(late.domain_text, late.problem_text)
    for each in (late, twice, *copies):
        assert each.validate("0: (ship) [10]").status == "invalid"


def test_the_rest_of_a_plan_has_the_verdict_of_the_whole():
    timed = ["", CLOSES, "(at 5 (not (open))) (at 23 (open))"]
    rules = ["", "(within 24 (done))", "(hold-during 1 5 (busy))", "(within 11 (picked))"]
    verdicts = set()
    for task in (shop(*each) for each in product(timed, rules)):
        done = task.validate("0: (pick) [10]", final_state=True)
        rest = task.with_changes(state=done.final_state, time=done.final_time)
        for start in (1, 4, 5, 6):
            whole = task.validate(f"0: (pick) [10]\n{10 + start}: (ship) [10]").status
            assert rest.validate(f"{start}: (ship) [10]").status == whole
            verdicts.add(whole)
    assert len(verdicts) == 2


def test_a_value_that_was_set_in_the_past_holds_unless_another_is_given():
    task = shop("(at 5 (= (price) 2)) (at 10 (= (price) 3)) (at 15 (= (price) 4))")
    for time, values, price in (7, None, 2), (10, None, 3), (10, {"(price)": 9}, 9):
        later = task.with_changes(state=PICKED, time=time, values=values)
        assert f"(= (price) {price})" in later.validate("", final_state=True).final_state


def test_a_timed_increase_happens_once():
    task = shop("(at 10 (increase (price) 2))")
    done = task.validate("0: (pick) [10]", final_state=True)
    rest = task.with_changes(state=done.final_state, time=10)
    assert "(= (price) 3)" in rest.validate("0: (ship) [10]", final_state=True).final_state
    with pytest.raises(planner.InputError, match="needs its value"):
        task.with_changes(state=PICKED, time=10)


def test_a_task_stays_temporal_when_its_last_literal_has_passed():
    task = planner.load(
        "(define (domain d) (:predicates (a) (b)) (:action go :precondition (a) :effect (b)))",
        "(define (problem p) (:domain d) (:init (at 5 (a))) (:goal (b)))",
    )
    assert task.with_changes(state=["(a)"], time=9).solve().times[0] < 1
    assert task.with_changes(state=[], time=9).solve().status == "unsolvable"


@pytest.mark.parametrize(
    "rule",
    [
        "(sometime (busy))",
        "(within 30 (busy))",
        "(at-most-once (busy))",
        "(sometime-before (picked) (busy))",
        "(sometime-after (busy) (done))",
        "(always-within 30 (busy) (done))",
        "(preference calm (always (not (busy))))",
    ],
)
def test_a_rule_about_the_past_is_not_forgotten(rule):
    task = shop(rules=rule)
    with pytest.raises(planner.InputError, match="needs its `time`"):
        task.with_changes(state=PICKED)
    with pytest.raises(planner.InputError, match="depends on earlier states"):
        task.with_changes(state=PICKED, time=10)
    assert rule in task.with_changes(state=PICKED, time=0).problem_text


def test_what_needs_no_time():
    assert shop(rules="(always (home))").with_changes(state=PICKED).solve().makespan == 10
    assert shop(CLOSES).with_changes(goal="(picked)").solve().makespan == 10
    assert shop(rules="(sometime (busy))").with_changes(state=["(busy)"], time=3)
    domain = DOMAIN.format("(:constraints (within 25 (done)))")
    assert planner.build(domain, state=PICKED, goal="(done)").solve().makespan == 10


def test_the_time_of_a_sequential_task_is_the_number_of_steps():
    task = planner.load(
        """(define (domain d) (:predicates (a) (b) (c)) (:action a :effect (a))
        (:action b :precondition (a) :effect (b)) (:action c :precondition (b) :effect (c)))""",
        "(define (problem p) (:domain d) (:init) (:goal (c)) (:constraints (within 3 (c))))",
    )
    for steps, status in (["(a)"], "solved"), (["(a)", "(a)"], "unsolvable"):
        done = task.validate(steps, final_state=True)
        rest = task.with_changes(state=done.final_state, time=done.final_time)
        assert (done.final_time, rest.solve().status) == (len(steps), status)


@pytest.mark.parametrize("time", [-1, float("nan"), float("inf"), "soon"])
def test_a_bad_time(time):
    with pytest.raises(ValueError, match="from 0 up"):
        shop().with_changes(state=PICKED, time=time)
    with pytest.raises(ValueError, match="none is given"):
        shop().with_changes(time=1)


def test_a_time_from_a_clock_has_many_digits():
    later = shop(CLOSES).with_changes(state=PICKED, time=10.1 + 0.2 / 3)
    assert later.validate(later.solve().text).status == "valid"
