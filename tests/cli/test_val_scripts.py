"""What scripts written for VAL rely on, from `validate` and from its shims."""

import subprocess

import pytest

from tests.support.benches import GOOD_PLAN
from tests.support.commands import BLOCKS, SUSSMAN, run, write_task
from tests.support.paths import CASES, FAULTS

BROKEN_DOMAIN = CASES / "misspelt-predicate" / "domain.pddl"
PLANS = {
    "good": GOOD_PLAN,
    "chatty": f"Here is the plan:\n{GOOD_PLAN}",
    "stuck": "(pick-up a)\n(pick-up b)\n",
    "short": "(unstack c a)\n",
    "malformed": "(fly a)\n",
}


@pytest.fixture(autouse=True)
def _plans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in PLANS.items():
        (tmp_path / name).write_text(text)


def validate(*arguments):
    return run("validate", BLOCKS, SUSSMAN, *arguments)


def test_one_plan_is_listed_as_successful_or_failed():
    assert validate("good").stdout.endswith("\nSuccessful plans:\nValue: 6\n good\n")
    assert validate("stuck").stdout.endswith("\nFailed plans:\n stuck\n")


def test_the_files_can_be_checked_without_a_plan():
    assert run("validate", BLOCKS).exit_code == validate().exit_code == 0
    assert "Plan valid" not in validate().output
    broken = run("validate", BROKEN_DOMAIN)
    assert (broken.exit_code, "Problem in domain definition!" in broken.stderr) == (31, True)
    assert '"status": "input-error"' in run("validate", BLOCKS, BLOCKS, "--json").stdout


def test_a_malformed_step_is_not_also_a_failure_to_execute():
    lines = validate("malformed").stdout.splitlines()
    assert "Bad plan description!" in lines
    assert "Plan failed to execute" not in lines


def test_silence():
    assert "warning" in validate("chatty").stderr
    assert validate("-q", "chatty").stderr == ""
    assert validate("-s", "chatty").output == ""
    assert validate("-s", "good", "short").stdout.endswith("\nFailed plans:\n short\n")
    assert validate("-S", "good", "stuck", "missing", "chatty").stdout == "6\nfailed\nfailed\n6\n"


def test_the_length_follows_the_value_of_a_metric():
    costly = FAULTS / "json-cost" / "d.pddl", FAULTS / "json-cost" / "p.pddl"
    result = run("validate", "-L", *costly, "-", stdin="(a) (a)")
    assert "Final value: 1.99999999999999998 2\n" in result.stdout
    assert "Final value: 6\n" in validate("-L", "good").stdout


def test_going_on_after_a_failure():
    result = validate("-c", "stuck")
    assert result.exit_code == 1
    for text in ("execute - checking goal", "Step 1, ", "Step 2, ", "Goal not satisfied"):
        assert text in result.stdout
    assert "Advice" not in result.stdout
    advice = validate("-e", "stuck").stdout.partition("Plan Repair Advice:")[2]
    assert advice.count("has an unsatisfied precondition") == 2
    assert "The goal is not satisfied" in advice
    assert validate("-c", "-e", "good").exit_code == 0


@pytest.mark.parametrize("name", ["Validate", "validate"])
def test_the_shims(tmp_path, name):
    folder = tmp_path / "it's here"
    assert run("shims", folder).exit_code == run("shims", folder).exit_code == 0
    (tmp_path / "planner.py").write_text("raise SystemExit(99)")

    def shim(*arguments):
        return subprocess.run([folder / name, *arguments], capture_output=True, text=True)

    valid = shim("-v", "-t", "0.001", BLOCKS, SUSSMAN, "chatty")
    assert (valid.returncode, valid.stderr, "Plan valid" in valid.stdout) == (0, "", True)
    assert shim(BLOCKS, SUSSMAN, "stuck", "good", "short").returncode == 2
    assert shim(BROKEN_DOMAIN).returncode == 255


def test_the_flags_and_exit_codes_of_the_shims():
    assert run("as-val").exit_code == run("as-val", BLOCKS).exit_code == 0
    assert "Advice" not in run("as-val", "-v", "-a", BLOCKS, SUSSMAN, "stuck").stdout
    assert run("as-val", BLOCKS, SUSSMAN, *["short"] * 256).exit_code == 254
    for flags in (["-l"], ["-q", "50"], ["-ra", "0.1"], ["-z"]):
        refused = run("as-val", *flags, BLOCKS, SUSSMAN, "good")
        assert (refused.exit_code, refused.stdout) == (255, "")
        assert flags[0][:2] in refused.stderr


def test_no_other_program_is_overwritten(tmp_path):
    (tmp_path / "validate").write_text("the real one")
    assert run("shims", tmp_path).exit_code == 31
    assert (tmp_path / "validate").read_text() == "the real one"


def advice_of(output):
    return output.split("Plan Repair Advice:\n")[1].split("Failed plans:")[0].strip().splitlines()


@pytest.mark.parametrize(
    ("constraint", "is_executed"),
    [
        ("(sometime (on c b))", True),
        ("(at end (holding a))", True),
        ("(always (not (on a b)))", True),
        ("(always (not (holding b)))", False),
        ("(at-most-once (handempty))", False),
        ("(within 1 (on a b))", False),
    ],
)
def test_a_broken_constraint(tmp_path, constraint, is_executed):
    problem = SUSSMAN.read_text().rstrip()[:-1] + f"(:constraints {constraint}))"
    result = run("as-val", "-v", *write_task(tmp_path, BLOCKS.read_text(), problem), "good")
    first = (
        "Plan executed successfully - checking goal" if is_executed else "Plan failed to execute"
    )
    assert result.exit_code == 1
    assert f"\n{first}\nGoal not satisfied\nPlan invalid\n" in result.stdout
    assert advice_of(result.stdout)[0] == "The goal is not satisfied"


@pytest.mark.parametrize(
    ("bound", "advice"),
    [
        ("(= ?duration 2.5)", "Set the duration to 2.5"),
        ("(>= ?duration 5.5)", "Increase duration by at least 1.5"),
        ("(and (>= ?duration 1) (<= ?duration 3))", "Decrease duration by at least 1"),
    ],
)
def test_a_wrong_duration(tmp_path, bound, advice):
    task = write_task(
        tmp_path,
        f"""(define (domain d) (:predicates (p))
          (:durative-action a :parameters () :duration {bound} :effect (at end (p))))""",
        "(define (problem p) (:domain d) (:init) (:goal (p)))",
    )
    output = run("as-val", "-v", *task, "-", stdin="1: (a) [4]").stdout
    assert "Plan failed because of unsatisfied precondition in:\n(a)\n" in output
    assert advice_of(output) == [
        "(a) has an unsatisfied precondition at time 1",
        f"Failed duration constraint: {advice}",
    ]


def test_steps_that_interfere():
    plan = "1: (unstack c a)\n1: (pick-up b)"
    assert advice_of(run("as-val", "-v", BLOCKS, SUSSMAN, "-", stdin=plan).stdout) == [
        "(pick-up b) has a mutex violation at time 1",
        "Separate these actions!",
    ]


@pytest.mark.parametrize("data", [b"(pick-up", b"No idea.", b"\xff\xfe(\x00", None])
def test_the_shim_blames_only_a_file_that_does_not_open(tmp_path, data):
    if data is not None:
        (tmp_path / "plan").write_bytes(data)
    output = run("as-val", BLOCKS, SUSSMAN, "plan").stdout
    assert ("Bad plan description!" in output) == (data is not None)
    assert ("Bad plan file!" in output) == (data is None)
