"""A new kind of effect or formula cannot be passed over: mypy names each place that lacks it."""

import shutil
import subprocess
import sys

from tests.support.paths import ROOT

DUMMIES = """
class DummyEffect(Element):
    pass

class DummyFormula(Element):
    pass
"""
READERS = {
    "DummyEffect": [
        "planner/grounding/datalog/schemas.py",
        "planner/validation/semantics/effects.py",
        "planner/validation/semantics/prepared.py",
        "planner/model/features.py",
        "tests/support/reference.py",
    ],
    "DummyFormula": [
        "planner/grounding/datalog/conditions.py",
        "planner/validation/semantics/normal_form.py",
        "planner/validation/semantics/unmet.py",
        "planner/model/features.py",
        "tests/support/reference.py",
    ],
}


def test_mypy_names_the_grounder_the_checker_and_the_reference(tmp_path):
    for folder in ("planner", "tests/support"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.so"))
    for name in ("pyproject.toml", "tests/__init__.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    model = tmp_path / "planner/model/formulas.py"
    text = model.read_text().replace("\nFormula = ", f"{DUMMIES}\nFormula = DummyFormula | ")
    model.write_text(text.replace("\nEffect = ", "\nEffect = DummyEffect | "))

    files = {path for paths in READERS.values() for path in paths}
    command = [sys.executable, "-m", "mypy", *files]
    errors = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    for dummy, readers in READERS.items():
        lines = [line for line in errors.splitlines() if "assert_never" in line and dummy in line]
        assert {line.partition(":")[0] for line in lines} >= set(readers), errors
