"""What `validate` says of temporal plans, and how it reads them."""

import json
import re

import pytest

import planner
from tests.support.commands import WORKSHOP, WORKSHOP_PLAN, run, workshop, write_task

TASK = planner.load(*WORKSHOP)
RELAY = """(define (domain relay) (:requirements :durative-actions :fluents :duration-inequalities)
  (:predicates (ready) (done)) (:functions (level))
  (:durative-action prepare :parameters () :duration (= ?duration (/ 1 3))
    :condition () :effect (at end (ready)))
  (:durative-action finish :parameters () :duration (and (>= ?duration 1) (<= ?duration 2))
    :condition (and (at start (ready)) (over all (< (level) 5)))
    :effect (and (at end (done)) (at end (increase (level) ?duration))))
  (:action spill :parameters () :effect (increase (level) 9)))"""
RELAY_PROBLEM = "(define (problem p) (:domain relay) (:init (= (level) 0)) (:goal (done)))"


def test_a_valid_plan():
    result = TASK.validate(WORKSHOP_PLAN)
    assert (result.status, result.makespan, result.cost) == ("valid", 16, 16)


@pytest.mark.parametrize(
    ("old", "new", "step", "message"),
    [
        (
            "4.000: (fetch",
            "3.250: (fetch",
            3,
            "At time 3.25, the invariant of step 3, (fetch r1 leg) on line 3, fails. It must hold"
            " from 3.25 to 5.25:\n  (store-open) is false: it has not held so far. It becomes true"
            " at 4, by the timed literal `(at 4 (store-open))`.\nStart step 3 at least 0.75 later.",
        ),
        (
            "12.000: (glue",
            "12.500: (glue",
            9,
            "At time 16, the invariant of step 9, (glue r2 arm) on line 9, fails. It must hold from"
            " 12.5 to 16.5:\n  (lamp-on) is false: the end of step 7, (light-lamp), made it false"
            " at 16. (light-lamp) would make it true.\n"
            "Start step 9 at least 0.5 earlier, or step 7 at least 0.5 later.",
        ),
        (
            "12.000: (glue r2 arm) [4.000]",
            "12.000: (glue r2 arm) [4.000]\n16: (light-lamp) [6]",
            10,
            "At time 16, the start of step 10, (light-lamp) on line 10, interferes with the end of"
            " step 7, (light-lamp), at the same time: it reads (lamp-off), and the other adds it.\n"
            "Start step 10 at least 0.001 later, or step 7 at least 0.001 earlier.",
        ),
        (
            "12.000: (glue r2 arm) [4.000]",
            "12.000: (glue r2 arm) [4.000]\n15: (light-lamp) [6]",
            10,
            "It becomes true at 16, by the end of step 7, (light-lamp).\n"
            "Start step 10 at least 1.001 later, or step 7 at least 1.001 earlier.",
        ),
        (
            "[2.500]\n0.000",
            "[2.502]\n0.000",
            1,
            "has the wrong duration: it is 2.502, but must be 2.5, the value of"
            " (/ (distance bench store) (speed r1)).\nMake it 0.002 shorter.",
        ),
        (
            "(light-lamp) [6.000]",
            "(light-lamp)",
            7,
            "needs a duration, as in `(light-lamp) [5.000]`.",
        ),
        ("(light-lamp)", "(light-lam)", 7, "no action `light-lam`; did you mean `light-lamp`?"),
        ("(move r2 bench store)", "(move r2 bench bench)", 2, "(not (= bench bench)) is false"),
        ("12.000: (glue r2 arm) [4.000]", "", None, "(glue ?r arm) would make it true."),
    ],
)
def test_a_failure_is_explained(old, new, step, message):
    result = TASK.validate(WORKSHOP_PLAN.replace(old, new, 1))
    assert (result.status, result.failed_step, result.makespan) == ("invalid", step, None)
    assert result.message.endswith(message) or "\n" not in message, result.message
    assert message in result.message


@pytest.mark.parametrize(
    ("plan", "advice"),
    [
        (
            "0: (long) [5]\n1: (short) [3]",
            "Start step 2 at least 4.001 later, or step 1 at least 4.001 later.",
        ),
        ("0: (long) [5]\n0: (short) [3]", "Start step 1 at least 3.001 later."),
        ("0: (visit) [5]", "Start step 1 at least 10 later."),
        ("3: (visit) [5]", "Start step 1 at least 7 later."),
        ("16: (visit) [5]", "Start step 1 at least 1 earlier."),
        ("0: (short) [3]\n0: (lean) [7]", "No shift of one step mends that."),
    ],
)
def test_the_shift_mends_the_fault(plan, advice):
    lock = "(at start (free)) :effect (and (at start (not (free))) (at end (free)))"
    parts = {"long": (5, lock), "short": (3, lock), "visit": (5, "(over all (open))")}
    parts["lean"] = 7, "(over all (not (free)))"
    actions = [
        f"(:durative-action {n} :duration (= ?duration {d}) :condition {c})"
        for n, (d, c) in parts.items()
    ]
    domain = f"(define (domain d) (:predicates (free) (open)) {' '.join(actions)})"
    problem = """(define (problem p) (:domain d) (:goal (and)) (:init (free)
      (at 3 (open)) (at 5 (not (open))) (at 10 (open)) (at 20 (not (open)))))"""
    assert planner.validate(domain, problem, plan).message.endswith(f"\n{advice}")


@pytest.mark.parametrize(
    "form", ["{n}. {t}: {s} [{d}]", "Step {n}: `{t}: {s} [{d}]`", "- t={t}s: {s} [{d}s]"]
)
def test_timed_steps_as_language_models_write_them(form):
    steps = enumerate(re.findall(r"(.*): (.*) \[(.*)\]", WORKSHOP_PLAN), 1)
    assert TASK.validate([form.format(n=n, t=t, s=s, d=d) for n, (t, s, d) in steps]).cost == 16


def test_a_negative_time_is_no_bullet():
    with pytest.raises(planner.InputError, match="a time cannot be negative"):
        TASK.validate(f"-{WORKSHOP_PLAN.replace('0.000', '1', 1)}")


def test_a_plan_with_no_times_is_told_so():
    assert "each step needs a time" in TASK.validate("(move r1 bench store)").message


@pytest.mark.parametrize(
    ("plan", "flags", "verdict"),
    [
        ("0: (prepare) [0.333]\n0.3331: (finish) [1.5]", [], 1.8331),
        ("0: (prepare) [0.333]\n0.3331: (finish) [1.5]", ["-t", "0.001"], "at least 0.0009 later"),
        ("0: (prepare) [0.333]\n0.334: (finish) [2.001]", ["-t", "0.001"], 2.335),
        ("0: (prepare) [0.333]\n0.334: (finish) [2.0011]", [], "must be at most 2"),
        ("0: (prepare) [0.33]\n1: (finish) [1]", [], "wrong duration"),
        ("0: (prepare) [0.33]\n1: (finish) [1]", ["-t", "0.01"], 2),
        ("0: (prepare) [0.333]\n1: (finish) [1]", ["-t", "0"], "wrong duration"),
        ("0: (prepare) [0.333]\n1: (finish) [1]\n2: (spill)", [], 2),
        (
            "0: (prepare) [0.333]\n1: (finish) [1]\n1.5: (spill) [0.001]",
            [],
            "step 3 took it from 0",
        ),
    ],
)
def test_the_tolerance(tmp_path, plan, flags, verdict):
    files = write_task(tmp_path, RELAY, RELAY_PROBLEM)
    record = json.loads(run("validate", *files, "-", "--json", *flags, stdin=plan).stdout)
    assert verdict in record["message"] if isinstance(verdict, str) else record["cost"] == verdict


def test_the_goal_is_read_after_the_last_timed_literal_and_the_metric_before(tmp_path):
    metric = "minimize (total-time)", "minimize (speed r1)"
    files = workshop(tmp_path, *metric, "(at 4 ", "(at 99 (= (speed r1) 7)) (at 4 ")
    assert planner.validate(*files, WORKSHOP_PLAN).cost == 4
    files = workshop(tmp_path, "(at 4 ", "(at 99 (not (glued arm))) (at 4 ")
    message = planner.validate(*files, WORKSHOP_PLAN).message
    assert message.startswith("The goal does not hold at time 99, after the last timed literal")


# These imitate the planners' output, in the shape that their sources print.
LOGS = {
    "popf": "Number of literals: 9\nConstructing lookup tables: [10%] [20%]\n"
    "b (2.000 | 5.000)b (1.000 | 7.000);;;; not yet\n;;;; Solution Found\n; Time 0.00\n{plan}",
    "optic": "b (1.000 | 7.000)(G)\n; Plan found with metric 99.000\n; Time 0.01\n"
    "0.000: (light-lamp)  [6.000]\n\n * All goal deadlines now no later than 99.000\n"
    "b (1.000 | 9.000)(G)\n; Plan found with metric 16.000\n; Time 0.02\n{plan}\n * All goal",
    "tfd": "Best heuristic value: 0 [expanded 9 state(s)]\nFound new plan:\n{plan}"
    "Solution with original makespan 16 found (ignoring no-moving-targets-rule).\n",
    "lpg": "Plan computed:\n   Time: (ACTION) [action Duration; action Cost]\n{costed}\n\n"
    "Solution number: 1\nActions:         9\n",
    "lpg's file": "; Version LPG-td-1.4\n; MakeSpan 16.00\n\n{closed}",
}


@pytest.mark.parametrize("name", LOGS)
def test_the_output_of_other_planners(name):
    costed = WORKSHOP_PLAN.upper().replace("[", "[D:").replace("]", "; C:0.10]")
    closed = WORKSHOP_PLAN.upper().replace("]", "])")
    result = TASK.validate(LOGS[name].format(plan=WORKSHOP_PLAN, costed=costed, closed=closed))
    assert (result.cost, result.diagnostics) == (16, ())


def test_no_step_of_a_log_is_dropped_in_silence():
    first, *rest = WORKSHOP_PLAN.splitlines(keepends=True)
    assert TASK.validate(f"{WORKSHOP_PLAN};;;; Solution Found\n").cost == 16
    with pytest.raises(planner.InputError, match="stands between steps"):
        TASK.validate(f";;;; Solution Found\n{first}Then it goes on\n{''.join(rest)}")


def test_the_trace_and_vals_phrases():
    output = run("validate", *WORKSHOP, "-", "--trace", "-v", stdin=WORKSHOP_PLAN).stdout
    rows = [" ".join(line.split()) for line in output.splitlines()]
    assert rows[1] == "time step action preconditions removed added"
    assert "2.5 1 end (move r1 bench store) (at r1 store)" in rows
    assert "4 at 4 (store-open) (store-open)" in rows
    assert "Checking next happening (time 8.5)" in rows and "Makespan: 16" in rows
    late = WORKSHOP_PLAN.replace("12.000", "13").replace("4.000: (f", "3: (f")
    output = run("validate", *WORKSHOP, "-", "-e", stdin=late).stdout
    assert (
        "Invariant for (fetch r1 leg) has its condition unsatisfied between time 3 to 5" in output
    )
    assert "Invariant for (glue r2 arm) has its condition unsatisfied between time 16 to" in output


@pytest.mark.parametrize("name", ["_hidden", "v1.2"])
def test_every_name_of_an_action_can_stand_in_a_plan(name):
    domain = f"(define (domain d) (:predicates (p)) (:action {name} :parameters () :effect (p)))"
    result = planner.solve(domain, "(define (problem p) (:domain d) (:init) (:goal (p)))")
    assert result.plan == [f"({name})"]
