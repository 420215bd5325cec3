"""A small task loads little, since its whole run is start-up."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TASK = [ROOT / "domains/blocks.pddl", ROOT / "problems/blocks-tower.pddl"]

# It prints the modules that the command adds to those of a few libraries that it needs.
SCRIPT = """
import atexit, signal, sys
import array, bisect, click, dataclasses, decimal, fractions, graphlib, heapq, locale, pathlib, zlib
before = set(sys.modules)
from planner.interfaces.cli import launch
from planner.support import budget
budget._SECONDS_BETWEEN_DEFAULTS = 1e9  # on a busy machine it would measure the memory
try:
    getattr(launch, sys.argv.pop(1))()
finally:
    print(*sys.modules.keys() - before, file=sys.stderr)
"""
SMALL = ("gc", "encodings", "importlib", "cython", "_cython")


@pytest.mark.parametrize(("command", "most"), [("plan", 172), ("validate", 84)])
def test_a_small_task_loads_few_modules(command, most, tmp_path):
    (plan := tmp_path / "plan").touch()
    line = [sys.executable, "-c", SCRIPT, command, *TASK, *[plan] * (command == "validate")]
    run = {"capture_output": True, "text": True}
    plan.write_text(subprocess.run([*line[:3], "plan", *TASK], check=True, **run).stdout)
    loaded = subprocess.run(line, check=True, **run).stderr.splitlines()[-1].split()
    ours = [name for name in loaded if name.startswith("planner")]
    assert [name for name in loaded if not name.startswith(("planner", *SMALL))] == []
    assert 0 < len(ours) <= most


@pytest.mark.parametrize("has_plug_in", [False, True])
def test_nothing_that_was_written_is_lost_at_the_end(has_plug_in, tmp_path):
    script = f"""
from planner.interfaces.cli import launch
if {has_plug_in}:
    import planner.solvers.plug_ins
    log = open("log", "w")
    log.write("left open")
try:
    launch.validate()
finally:
    print("not flushed", end="")
"""
    (tmp_path / "plan").touch()
    line = [sys.executable, "-E", "-c", script, *TASK, "plan"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and done.stdout.endswith("not flushed")
    assert not has_plug_in or (tmp_path / "log").read_text() == "left open"
