"""Input past every limit, and output that cannot be written: a short message and no traceback."""

import os
import random
import resource
import subprocess

import pytest

import planner
from planner.parsing import text
from planner.support.tuning import Tuning
from tests.cli.test_limits import TOO_BIG_TO_GROUND
from tests.support.commands import BLOCKS, PLANNER, SUSSMAN, reversed_tower, run, write_task
from tests.support.ground_tasks import solve_with

NESTED = f"(define (problem p) (:goal {'(not ' * 200_000}(handempty){')' * 200_000}))"
BAD_FILES = {
    "nested": (NESTED.encode(), "nested more than 100 deep"),
    "unclosed": (b"(" * 3_000_000, "starts with `(define"),
    "unclosed inside": (b"(define (problem p) " + b"(" * 3_000_000, "nested more than 100 deep"),
    "binary": (random.Random(0).randbytes(1_000_000), "error: a "),
    "empty": (b"", "is empty"),
}


def capped(*arguments, limit=(resource.RLIMIT_AS, 2**31), env=os.environ, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    done = subprocess.run(
        [*PLANNER, *arguments],
        preexec_fn=lambda: resource.setrlimit(limit[0], (limit[1], limit[1])),
        env=env | {"PYTHONDONTWRITEBYTECODE": "1"},  # a limit on files would cut it short
        text=True,
        timeout=120,
        **options,
    )
    assert "Traceback" not in done.stderr
    assert len(done.stderr) < 5000
    return done


@pytest.mark.parametrize("kind", BAD_FILES)
def test_bad_files(kind, tmp_path):
    content, words = BAD_FILES[kind]
    (bad := tmp_path / "bad").write_bytes(content)
    for files in ((bad, SUSSMAN), (BLOCKS, bad)):
        done = capped("plan", *files)
        assert (done.returncode, words in done.stderr) == (31, True)
    if content:
        towers = (
            BLOCKS.with_name("blocks-towers.hddl"),
            SUSSMAN.with_name("blocks-towers-move.hddl"),
        )
        for task in ((BLOCKS, SUSSMAN), towers):
            assert capped("validate", *task, bad).returncode == 31


def test_an_endless_file_is_refused():
    done = capped("plan", BLOCKS, "/dev/zero")
    assert (done.returncode, "larger than 128 MiB" in done.stderr) == (31, True)
    too_long = "\n" * (text.MOST_BYTES + 1)
    assert run("validate", BLOCKS, SUSSMAN, "-", stdin=too_long).exit_code == 31
    with pytest.raises(planner.InputError, match="which is the limit"):
        planner.validate(BLOCKS, SUSSMAN, too_long)


@pytest.mark.parametrize(
    "options, cap, words",
    [
        (["--memory-limit", "500M"], 2**31, "The memory limit of 500 MiB"),
        ([], 2**28, "no more memory"),
    ],
)
def test_a_grounding_that_outgrows_memory_names_the_action(options, cap, words, tmp_path):
    task = write_task(tmp_path, *TOO_BIG_TO_GROUND)
    done = capped("plan", *task, *options, "--search=lazy", limit=(resource.RLIMIT_AS, cap))
    assert done.returncode == 22
    assert words in done.stderr
    assert "the action `a` on line 2" in done.stderr


def test_a_grounding_past_the_stated_limit():
    tuning, problem = Tuning(most_instances=50_000), planner.load(*TOO_BIG_TO_GROUND)._problem
    assert solve_with(tuning, problem).plan == ["(a o1 o2 o3 o4 o5 o6)"]
    result = solve_with(tuning, problem, search="lazy")
    assert result.status == "out-of-memory"
    assert "limit of 50,000 instances" in result.message
    assert "the action `a`" in result.message


@pytest.mark.parametrize("step", [f"({'a' * 500_000})", f"(stack {'a ' * 500_000})"], ids=len)
def test_a_huge_step_is_cut_short(step):
    assert len(run("validate", BLOCKS, SUSSMAN, "-", stdin=step).output) < 2000


@pytest.mark.parametrize(
    "command",
    [
        ["plan", BLOCKS, SUSSMAN],
        ["validate", BLOCKS, SUSSMAN, "/dev/null"],
        ["inspect", BLOCKS, SUSSMAN, "--graph", "-"],
        ["check", BLOCKS],
        ["generate", "blocks", "5"],
        ["plan", "--help"],
    ],
    ids=lambda command: command[0],
)
def test_a_full_disk_and_a_closed_pipe(command):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = capped(*command, stdout=full)
    assert (done.returncode, done.stderr) == (
        31,
        "Cannot write the output: No space left on device.\n",
    )
    with subprocess.Popen(["true"], stdin=subprocess.PIPE) as reader:
        reader.wait()
        done = capped(*command, stdout=reader.stdin)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize("option", ["--plan-file", "--html"])
def test_a_file_that_does_not_fit_is_left_as_it_was(option, tmp_path):
    task = write_task(tmp_path, BLOCKS.read_text(), reversed_tower(20))
    (out := tmp_path / "out").write_text("before")
    done = capped("plan", *task, option, out, limit=(resource.RLIMIT_FSIZE, 100))
    assert (done.returncode, out.read_text(), len(list(tmp_path.iterdir()))) == (31, "before", 3)
    assert "; cost = 40" in done.stdout


@pytest.mark.parametrize("command", ["plan", "validate", "check", "inspect", "generate", "bench"])
def test_help_has_examples(command):
    assert "Examples:" in run(command, "-h").stdout


def test_the_shell_completes_a_search():
    variables = {"_PLANNER_COMPLETE": "bash_complete", "COMP_WORDS": "planner plan --search df"}
    done = capped(env=variables | {"COMP_CWORD": "3"})
    assert done.stdout.split() == ["plain,dfs", "plain,dfid"]


def test_a_looping_link_and_a_closed_input(tmp_path):
    (loop := tmp_path / "loop").symlink_to("loop")
    assert run("plan", BLOCKS, SUSSMAN, "--html", loop).exit_code == 2
    command = ["sh", "-c", '"$@" <&-', "sh", *PLANNER, "validate", BLOCKS, SUSSMAN, "-"]
    assert subprocess.run(command, capture_output=True).returncode == 31
