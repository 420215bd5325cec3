"""Where test inputs live."""

import csv
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
FAULTS = ROOT / "tests" / "faults"

# Other people's tasks and plans, which are not part of this repository.
DATA = Path(os.environ.get("PLANNER_TEST_DATA", ROOT.parent / "shared"))

needs_data = pytest.mark.skipif(
    not (DATA / "suites").is_dir(), reason="outside data is absent; see PLANNER_TEST_DATA"
)


def table(name):
    """The rows of a tab-separated file of the outside data, or none if it is absent."""
    path = DATA / name
    if not path.exists():
        return []
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def seeds(count):
    """The seeds of a property test. PLANNER_TEST_SEEDS=2000 makes a longer run."""
    return range(int(os.environ.get("PLANNER_TEST_SEEDS", count)))
