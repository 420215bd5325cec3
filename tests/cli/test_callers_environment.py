"""The commands and the shims, whatever the caller's PYTHONPATH and locale."""

import os
import subprocess

import pytest

from tests.support.commands import BLOCKS, PLANNER, SUSSMAN, run, write_task
from tests.support.paths import ROOT

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
DOMAIN = "(define (domain d) (:predicates (tür)) (:action 開く :parameters () :effect (tür)))"
PROBLEM = "(define (problem käse) (:domain ö) (:init) (:goal (tür)))"


def call(folder, environment, *command):
    return subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True)


@pytest.mark.parametrize(
    ("name", "options", "phrase"),
    [
        ("Validate", [], b"have no errors"),
        ("lib/popf/popf", [], b"Solution Found"),
        ("fast-downward.py", ["--search", "astar(blind())"], b"Plan cost: 6"),
    ],
)
def test_a_shim_beside_other_packages_with_our_names(tmp_path, name, options, phrase):
    run("shims", tmp_path)
    for package in ("planner", "click"):
        (tmp_path / "theirs" / package).mkdir(parents=True)
        (tmp_path / "theirs" / package / "__init__.py").write_text("raise SystemExit(99)")
    path = {"PYTHONPATH": str(tmp_path / "theirs")}
    done = call(tmp_path / "theirs", path, tmp_path / name, BLOCKS, SUSSMAN, *options)
    assert (done.returncode, phrase in done.stdout) == (0, True)


def test_a_shim_keeps_the_path_by_which_the_planner_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{ROOT}")
    run("shims", tmp_path)
    assert f"{ROOT}:{tmp_path}" in (tmp_path / "popf").read_text()


def test_the_folder_of_shims_is_a_ros_overlay(tmp_path):
    """`ros2 run` looks a package up in the index, and wants one program of that name in `lib`."""
    assert run("shims", tmp_path).exit_code == run("shims", tmp_path).exit_code == 0
    assert (tmp_path / "share/ament_index/resource_index/packages/popf").is_file()
    (program,) = (tmp_path / "lib/popf").rglob("*")
    assert program.name == "popf" and os.access(program, os.X_OK)
    program.write_text("the real one")
    assert (run("shims", tmp_path).exit_code, program.read_text()) == (31, "the real one")


@pytest.mark.parametrize("locale", [ASCII, {"PYTHONIOENCODING": "cp1252"}])
def test_the_streams_and_the_files_are_utf8(tmp_path, locale):
    task = write_task(tmp_path, DOMAIN, PROBLEM)
    options = "--plan-file", "plan", "--html", "page"
    done = call(tmp_path, locale, *PLANNER, "plan", *task, *options)
    assert done.returncode == 0 and "(:domain ö)" in done.stderr.decode()
    assert done.stdout == (tmp_path / "plan").read_bytes()
    assert done.stdout.decode().startswith("(開く)\n")
    assert (tmp_path / "page").read_bytes().decode().startswith("<!")


def test_a_file_is_named_after_a_problem_in_any_locale(tmp_path):
    task = write_task(tmp_path, DOMAIN, PROBLEM)
    done = call(tmp_path, ASCII, *PLANNER, "generate", "from", *task, "--walk=1", "--out=out")
    assert done.returncode == 0
    assert (tmp_path / "out" / "käse-0-1-walk1.pddl").is_file()
