"""What users see of a numeric task: verdicts, reasons, views, and numbers of any size."""

from decimal import Decimal

import pytest

import planner
from tests.support.commands import DELIVERIES, run, run_json, write_task
from tests.support.paths import CASES

SHORT_OF_FUEL = "(drive t1 depot mill)\n(pick-up t1 flour mill)\n(drive t1 mill port)"


def deliveries(old, new):
    return [path.read_text().replace(old, new) for path in DELIVERIES]


def counter(effect, goal, start=1, precondition="(and)", metric=""):
    return (
        f"""(define (domain d) (:requirements :adl :fluents) (:functions (x) (y) (z))
          (:action step :parameters () :precondition {precondition} :effect (and {effect})))""",
        f"""(define (problem p) (:domain d) (:init (= (x) {start}) (= (y) 0))
          (:goal {goal}) {metric})""",
    )


@pytest.mark.parametrize("options", [["--optimal"], ["--anytime"], ["--optimal", "--jobs", 2]])
def test_the_example(options):
    """It drives 12 + 3 * 7.5, and takes ten steps at 0.1."""
    _, record = run_json("plan", *DELIVERIES, *options)
    assert (record["cost"], record["optimal"], len(record["plan"])) == (35.5, True, 10)


def test_several_jobs():
    result = run("plan", *DELIVERIES, "--jobs", 2)
    assert run("validate", *DELIVERIES, "-", stdin=result.stdout).exit_code == 0


def test_a_failure_gives_the_numbers_and_can_be_traced_and_repaired():
    shown = run("validate", *DELIVERIES, "-", "--trace", "--repair", stdin=SHORT_OF_FUEL).stdout
    assert (
        "(>= (fuel t1) (distance mill port)) is false: (fuel t1) is 7, and step 1 took it from 19;"
        " (distance mill port) is 7.5."
    ) in shown
    assert "(= (fuel t1) 7)" in shown
    assert "3 of 3 steps kept" in shown and "+   (refuel t1 mill)" in shown


@pytest.mark.parametrize(
    ("effect", "reason"),
    [
        ("(increase (z) 1) (when (> (z) 0) (increase (x) 1))", "(z) has no value"),
        ("(assign (x) (+ (z) 1))", "(z) has no value"),
        ("(assign (x) (/ 1 (y)))", "(/ 1 (y)) divides by zero"),
        ("(scale-down (x) (y))", "divides by zero"),
        ("(assign (x) 1) (assign (x) 2)", "changes (x) twice"),
        ("(assign (x) 1) (increase (x) 2)", "changes (x) twice"),
    ],
)
def test_an_undefined_step_is_invalid(effect, reason):
    result = planner.validate(*counter(effect, "(and)"), ["(step)"])
    assert (result.status, result.failed_step) == ("invalid", 1)
    assert reason in result.message


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("(= (fuel t1) 19)", "", "(fuel t1) has no value"),
        ("(= (fuel t1) 19)", "(= (fuel t1) 11)", "`(drive t1 depot mill)` never applies. At the"),
        ("(weight flour) 40", "(weight flour) 60", "(weight flour) is 60; (limit t1) is 50."),
        ("(at flour port)", "(> (load t1) 40)", "`(> (load t1) 40)` is false"),
        ("(at flour port)", "(> (limit t1) 50)", "no reachable action changes it"),
        ("(= (load t1) 0)", "", "`(load ?v)` has no value in :init"),
    ],
)
def test_the_reason_for_no_plan(old, new, reason):
    result = planner.solve(*deliveries(old, new))
    assert result.status == "unsolvable"
    assert reason in result.message


def test_an_endless_search_is_not_called_unsolvable():
    task = counter("(increase (x) 2) (assign (y) (- 1 (y)))", "(= (* (x) (x)) 16)")
    assert planner.solve(*task, time_limit=0.3).status == "timeout"


@pytest.mark.parametrize("options", [{}, {"optimal": True}, {"search": "bfs"}])
@pytest.mark.parametrize(
    ("effect", "goal", "steps"),
    [
        ("(scale-up (x) 2)", f"(>= (x) {2**70})", 70),
        (f"(increase (x) {2**60})", f"(= (x) {2**64 + 1})", 16),
        ("(scale-down (x) 3)", f"(<= (* (x) {3**50}) 1)", 50),
        ("(assign (x) (+ 1 (* (x) (x))))", f"(> (x) {10**40})", 8),
    ],
)
def test_numbers_beyond_64_bits(effect, goal, steps, options):
    assert len(planner.solve(*counter(effect, goal), **options).plan) == steps


def test_numbers_past_the_limit():
    task = counter("(assign (x) (* (x) (x)))", "(= (x) 5)", start=2)
    result = planner.solve(*task)
    assert (result.status, "3,000 digits" in result.message) == ("gave-up", True)
    with pytest.raises(planner.InputError, match="3,000 digits"):
        planner.validate(*task, ["(step)"] * 100)


def test_a_metric_that_is_no_decimal_is_rounded():
    task = counter("(scale-down (x) 3)", "(and)", metric="(:metric maximize (x))")
    assert abs(planner.validate(*task, ["(step)"]).cost * 3 - 1) < Decimal("1e-12")


def test_a_maximised_metric_is_improved_but_not_raced():
    files = [CASES / "maximize-metric-refused" / name for name in ("domain.pddl", "problem.pddl")]
    assert run_json("plan", *files, "--anytime")[1]["cost"] == 9
    refused = run("plan", *files, "--optimal")
    assert (refused.exit_code, "no plan can be proved optimal" in refused.stderr) == (34, True)


@pytest.mark.parametrize("options", [["--search", "regression"], ["--parallel"]])
def test_what_cannot_take_numbers_says_so(options):
    result = run("plan", *DELIVERIES, *options)
    assert (result.exit_code, "cannot handle numeric" in result.stderr) == (34, True)


def test_check_finds_a_fluent_without_a_value(tmp_path):
    assert "no warnings" in run("check", *DELIVERIES).output
    files = write_task(tmp_path, *deliveries("(= (weight salt) 25)", ""))
    assert "`(weight salt)` is read, but is never given a value" in run("check", *files).output


def test_inspect():
    views = "--why-not", "--relaxed-plan"
    shown = run("inspect", *DELIVERIES, "--apply", "(drive t1 depot mill)", *views).stdout
    assert "(= (fuel t1) 7)" in shown
    assert "(>= (fuel t1) (distance mill port))" in shown
    assert "(refuel t1 mill)" in shown.partition("Relaxed")[2]


def test_counting_states(tmp_path):
    files = write_task(tmp_path, *counter("(increase (x) 0.5)", "(and)", 1, "(< (x) 4)"))
    assert run_json("inspect", *files, "--states")[1]["states"] == 7
