"""In a checkout, an extension that is out of date gives way to its source, with a warning."""

import os
import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES

import pytest

from planner.support.build import IS_COMPILED
from tests.support.commands import BLOCKS, SUSSMAN
from tests.support.paths import ROOT

pytestmark = pytest.mark.skipif(not IS_COMPILED, reason="there are no extensions")

SCRIPT = f"""
import pathlib, planner, planner.support.build as build
print(planner.solve(*map(pathlib.Path, {[str(BLOCKS), str(SUSSMAN)]})).cost, build.IS_COMPILED)
"""


@pytest.fixture
def checkout(tmp_path):
    for name in ("planner", "grammars"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / "setup.py").touch()
    return tmp_path


def solve_in(folder):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=folder, capture_output=True, text=True
    )
    return done.stdout, done.stderr


@pytest.mark.parametrize(
    ("change", "ending"),
    [
        (os.utime, ".py"),
        (os.utime, ".pxd"),
        (os.remove, ".pxd"),
        (os.remove, EXTENSION_SUFFIXES[0]),
    ],
)
def test_a_changed_kernel_runs_interpreted(checkout, change, ending):
    assert solve_in(checkout) == ("6 True\n", "")
    change(checkout / f"planner/grounding/task/simulator{ending}")
    output, warning = solve_in(checkout)
    assert output == "6 False\n"
    assert "simulator.py has changed" in warning and "pip install" in warning


def test_an_installed_package_is_not_judged_by_the_times_of_its_files(checkout):
    (checkout / "setup.py").unlink()
    os.utime(checkout / "planner/grounding/task/simulator.py")
    assert solve_in(checkout) == ("6 True\n", "")
