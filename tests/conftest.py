"""Guards that CI switches on: the right build is loaded, and no test is skipped."""

import os
import sys
from pathlib import Path

import pytest

import planner
import planner.solvers.ground.solver  # loads the kernels


def pytest_configure():
    expected = os.environ.get("PLANNER_TEST_BUILD")
    root = Path(planner.__file__).parent
    kernels = {
        ".".join(p.relative_to(root.parent).with_suffix("").parts) for p in root.rglob("*.pxd")
    }
    builds = {
        "interpreted" if sys.modules[name].__file__.endswith(".py") else "compiled"
        for name in kernels & sys.modules.keys()
    }
    if expected and builds != {expected}:
        raise pytest.UsageError(f"the kernels should be {expected}, but are {builds}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("PLANNER_TEST_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def _no_diagnosis_in_bulk(request, monkeypatch):
    """These prove thousands of random tasks unsolvable. The cause of that has its own tests."""
    bulk = (
        "test_properties",
        "test_generators",
        "test_optimal",
        "test_satisficing",
        "test_many_plans",
    )
    if request.path.stem in bulk:
        monkeypatch.setattr("planner.solving.no_plan.with_cause", lambda result, *_: result)
