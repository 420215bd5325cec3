"""What `plan` and the `popf` shim print for temporal tasks."""

import re
import subprocess
from decimal import Decimal

import pytest

import planner
from tests.support.commands import BLOCKS, SUSSMAN, WORKSHOP, run, run_json, workshop
from tests.support.paths import DATA, needs_data, table

STEP = r"\d+\.\d{3}: \([\w -]+\) \[\d+\.\d{3}\]"


def solve(actions, init, goal, rest="", **options):
    """Plans for a task with no objects. The plan must pass at VAL's usual tolerance too."""
    domain = f"""(define (domain d) (:requirements :adl :fluents :timed-initial-literals)
      (:predicates (p) (q) (g) (h)) (:functions (x)) {actions})"""
    problem = f"(define (problem p) (:domain d) (:init {init}) (:goal {goal}) {rest})"
    return planner.solve(domain, problem, time_limit=60, **options)


def durative(name, duration, condition, effect):
    duration = duration if isinstance(duration, str) else f"(= ?duration {duration})"
    return f"""(:durative-action {name} :parameters () :duration {duration}
      :condition (and {condition}) :effect (and {effect}))"""


def test_the_text_and_the_json(tmp_path):
    result = run("plan", *WORKSHOP, "--trace")
    *steps, makespan, cost = result.stdout.splitlines()
    assert all(re.fullmatch(STEP, step) for step in steps)
    assert (makespan, cost) == ("; makespan = 16", "; cost = 16")
    assert "start (light-lamp)" in result.stderr and "9 steps with makespan 16." in result.stderr
    assert run("validate", *WORKSHOP, "-", "-t", "0.001", stdin=result.stdout).exit_code == 0
    _, record = run_json("plan", *WORKSHOP)
    timed = zip(record["times"], record["plan"], record["durations"], strict=True)
    assert ["{:.3f}: {} [{:.3f}]".format(*each) for each in timed] == steps
    assert record["times"] == sorted(record["times"]) and record["optimal"] is False
    assert run_json("plan", BLOCKS, SUSSMAN)[1]["durations"] is None


@pytest.mark.parametrize("options", [{"jobs": 2}, {"seed": 5}, {"anytime": True}])
def test_options(tmp_path, options):
    files = workshop(tmp_path, "(and (glued arm) (glued leg))", "(glued arm)")
    assert planner.solve(*files, **options).makespan == Decimal("12.5")


def test_work_is_spread_over_the_agents():
    domain = """(define (domain d) (:requirements :typing :durative-actions) (:types robot job)
      (:predicates (idle ?r - robot) (done ?j - job))
      (:durative-action work :parameters (?r - robot ?j - job) :duration (= ?duration 10)
        :condition (at start (idle ?r))
        :effect (and (at start (not (idle ?r))) (at end (idle ?r)) (at end (done ?j)))))"""
    problem = """(define (problem p) (:domain d) (:objects r1 r2 r3 - robot a b c d e f - job)
      (:init (idle r1) (idle r2) (idle r3)) (:goal (forall (?j - job) (done ?j))))"""
    costs = [result.cost for result in planner.load(domain, problem).plans(time_limit=2)]
    assert planner.solve(domain, problem).makespan == costs[-1] == Decimal("20.001")
    assert costs == sorted(costs, reverse=True)


@pytest.mark.kernels
def test_two_actions_that_must_start_and_end_together():
    one = durative("one", 2, "(over all (q))", "(at start (p)) (at end (not (p))) (at end (g))")
    two = durative("two", 2, "(over all (p))", "(at start (q)) (at end (not (q))) (at end (h))")
    assert solve(one + two, "", "(and (g) (h))").times == [0, 0]


@pytest.mark.kernels
def test_a_failure_of_the_compressed_task_is_no_proof():
    ask = durative("ask", 5, "(at end (q))", "(at start (p)) (at end (g))")
    answer = durative("answer", 1, "(at start (p))", "(at end (q))")
    assert solve(ask + answer, "", "(g)").times == [0, Decimal("0.001")]


@pytest.mark.kernels
def test_an_action_waits_for_the_first_window_that_is_long_enough():
    windows = "(at 1 (p)) (at 3 (not (p))) (at 5 (p)) (at 9 (not (p))) (at 20 (p))"
    assert solve(durative("a", 4, "(over all (p))", "(at end (g))"), windows, "(g)").times == [5]


def chores(count, init, condition, duration=5):
    domain = f"""(define (domain d) (:predicates (free) (open ?j) (done ?j)) (:functions (price))
      (:durative-action do :parameters (?j) :duration (= ?duration {duration})
        :condition (and (at start (free)) (over all {condition}))
        :effect (and (at start (not (free))) (at end (free)) (at end (done ?j)))))"""
    names = " ".join(f"j{number}" for number in range(count))
    problem = f"""(define (problem p) (:domain d) (:objects {names})
      (:init (free) (= (price) 9) {" ".join(init)}) (:goal (forall (?j) (done ?j))))"""
    return next(planner.load(domain, problem).plans(time_limit=60))


def test_recurring_windows_need_little_search():
    windows = [
        f"(at {t} (open j{j})) (at {t + 6} (not (open j{j})))"
        for j in range(6)
        for t in range(1, 99, 9)
    ]
    result = chores(6, windows, "(open ?j)")
    assert result.makespan == 51 and result.stats.expanded < 1000


@pytest.mark.kernels
def test_deadlines_are_met_in_their_order():
    ends = [f"(open j{j}) (at {5 * (1 + 5 * j % 8) + 1} (not (open j{j})))" for j in range(8)]
    assert chores(8, ends, "(open ?j)").makespan == Decimal("40.007")


@pytest.mark.kernels
def test_an_invariant_outlasts_the_changes_of_a_timed_fluent():
    prices = [f"(at {hour} (= (price) {3 if hour % 12 < 7 else 9}))" for hour in range(1, 48)]
    assert chores(3, prices, "(<= (price) 5)").status == "solved"


def test_the_message_names_the_window_that_is_missed_by_the_least():
    windows = (
        "(at 2 (p)) (at 4 (not (p))) (at 10 (p)) (at 14.9 (not (p))) (at 20 (p)) (at 21 (not (p)))"
    )
    result = solve(durative("a", 5, "(over all (p))", "(at end (g))"), windows, "(g)")
    assert "deadline at 14.9, when `(p)` becomes false, is missed by 0.1" in result.message


def test_an_action_that_breaks_its_own_invariant():
    result = solve(
        durative("a", 5, "(over all (p))", "(at start (not (p))) (at end (g))"), "(p)", "(g)"
    )
    assert result.message.endswith(
        "`a`, but its start makes its own `over all` condition `(p)` false."
    )


@pytest.mark.kernels
def test_a_duration_stretches_to_cover_what_needs_it():
    lamp = durative("lamp", "(<= ?duration 9)", "", "(at start (p)) (at end (not (p)))")
    work = durative("work", 7.25, "(over all (p))", "(at end (g))")
    assert solve(lamp + work, "", "(g)").durations == [Decimal("7.25")] * 2


@pytest.mark.parametrize("goal", ["(>= (x) 10)", "(and (> (x) 9) (<= (x) 10))"])
def test_a_rounded_duration_is_used_as_it_is_printed(goal):
    duration = "(= ?duration (/ (- 10 (x)) 3))"
    result = solve(
        durative("a", duration, "", "(at end (increase (x) (* 3 ?duration)))"), "(= (x) 0)", goal
    )
    assert result.durations == [Decimal("3.333334" if ">=" in goal else "3.333333")]


def test_a_duration_with_no_decimal_form_has_three_places():
    result = solve(durative("a", "(= ?duration (/ 2 3))", "", "(at end (g))"), "", "(g)")
    assert result.text == "0.000: (a) [0.667]\n"


@pytest.mark.parametrize(
    ("metric", "cost"),
    [
        ("minimize (total-time)", 1),
        ("minimize (+ (total-time) (x))", 6),
        ("maximize (- 0 (x))", -1),
        ("minimize (* (x) (+ 9 (total-time)))", 14),
    ],
)
def test_anytime_lowers_any_metric(metric, cost):
    once = "(at start (not (p)))", "(at start (p)) (at end (g)) (at end (increase (x) {}))"
    actions = durative("quick", 1, once[0], once[1].format(9)) + durative(
        "thrifty", 5, once[0], once[1].format(1)
    )
    result = solve(actions, "(= (x) 0)", "(g)", f"(:metric {metric})", anytime=True)
    assert (result.cost, result.message) == (cost, "")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "(at 10 (not",
            "(at 6.25 (not",
            "The deadline at 6.25, when `(store-open)` becomes false, is missed by 0.75: `(fetch r",
        ),
        ("(= ?duration 6)", "(= ?duration 3)", "`(light-lamp)` is 1 too short for what must"),
        ("(glued leg)", "(store-open)", "it becomes false at 10, and no action adds it"),
        ("(free r1) (free r2)", "", "which needs `fetch`, which needs `(free ?r)`"),
    ],
)
def test_the_reason_for_no_plan(tmp_path, old, new, message):
    code, record = run_json("plan", *workshop(tmp_path, old, new))
    assert code == 11 and message in record["message"]


@pytest.mark.parametrize("count", [2, 5])
def test_an_action_overlaps_itself_if_it_must(count):
    effects = "(at start (increase (x) 1)) (at end (decrease (x) 1))"
    both = durative("see", 1, f"(over all (>= (x) {count}))", "(at end (g))")
    result = solve(durative("light", 3, "", effects) + both, "(= (x) 0)", "(g)")
    assert result.plan.count("(light)") == count


def test_an_object_of_two_types_is_used_as_val_reads_it_if_that_will_do():
    action = """(:durative-action {0} :parameters (?o - {0}) :duration (= ?duration {1})
      :effect (at end {2}))"""
    actions = action.format("a", 1, "(and (g) (h))") + action.format("b", 2, "(g)")
    domain = f"(define (domain d) (:types a b) (:predicates (g) (h)) {actions})"
    problem = "(define (problem p) (:domain d) (:objects o - a o - b) (:init) (:goal {}))"
    assert planner.solve(domain, problem.format("(g)")).plan == ["(b o)"]
    assert planner.solve(domain, problem.format("(h)")).plan == ["(a o)"]


@pytest.fixture
def popf(tmp_path):
    """Runs the shim, and returns its exit code and the steps as PlanSys2 and ROSPlan read them."""
    assert run("shims", tmp_path / "bin").exit_code == 0

    def call(*arguments):
        done = subprocess.run(
            [tmp_path / "bin" / "popf", *arguments], capture_output=True, text=True
        )
        if "Solution Found" not in done.stdout:
            return done.returncode, None
        shape = rf";;;; Solution Found\n(?:;.*\n)*; Time .*\n((?:{STEP}\n)*)"
        return done.returncode, re.fullmatch(shape, done.stdout)[1]

    return call


def test_the_popf_shim(popf, tmp_path):
    code, steps = popf("-n", "-x60", *WORKSHOP)
    assert (code, planner.validate(*WORKSHOP, steps).cost) == (0, 16)
    assert planner.validate(BLOCKS, SUSSMAN, popf(BLOCKS, SUSSMAN)[1]).cost == 6
    for sections in ("", "(:objects) (:init) (:goal (and ))"):
        (tmp_path / "void").write_text(f"(define (problem void) (:domain plansys2) {sections})")
        assert popf(WORKSHOP[0], tmp_path / "void") == (0, "")
    assert popf(*workshop(tmp_path, "(free r1) (free r2)", "")) == (11, None)
    assert popf(*workshop(tmp_path, "(at end (free ?r))", "(free ?r)")) == (31, None)
    assert popf(WORKSHOP[0]) == (2, None)


@needs_data
@pytest.mark.parametrize("row", table("suites/wild.tsv"), ids=lambda row: row["problem"])
def test_tasks_of_real_users(row):
    code, record = run_json("plan", DATA / row["domain"], DATA / row["problem"], "--time-limit", 60)
    causes = "undeclared object|continuous effects|unknown section `:job`"
    assert code == 0 or (not row["solved_by"] and re.search(causes, record["message"]))
