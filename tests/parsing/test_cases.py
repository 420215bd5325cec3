"""The reader on whole files: the cases, competition tasks, and problems by language models."""

import json
import re
from pathlib import Path

import pytest

from planner.parsing.reader import read_problem
from planner.support.budget import Budget
from planner.support.diagnostics import InputError
from tests.support.paths import CASES, DATA, needs_data, table


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda case: case.name)
def test_case(case):
    expected = json.loads((case / "expect.json").read_text())
    files = (case / "domain.pddl", case / "problem.pddl")
    is_refused = expected["result"] in ("input-error", "unsupported")
    if not is_refused or expected.get("file") == "plan.txt":
        problem, warnings = read_problem(*files, Budget())
        assert problem.domain.name and problem.name
        assert all(warning.severity == "warning" for warning in warnings)
        return
    with pytest.raises(InputError) as raised:
        read_problem(*files, Budget())
    errors = [d for d in raised.value.diagnostics if d.severity == "error"]
    assert raised.value.status == expected["result"]
    if "file" in expected:
        assert Path(errors[0].file).name == expected["file"]
        others = [error for error in errors[1:] if "SHOP" not in error.message]  # both files are
        assert {(each.file, each.line) for each in [errors[0], *others]} == {
            (errors[0].file, expected["line"])
        }
    for mention in expected["mentions"]:
        notes = [error._related for error in errors if error._related]
        assert any(mention in each.message for each in errors + notes)


def competition_tasks():
    suites = ("small", "agile", "optimal", "blocks-2000", "blocks-2023")
    rows = (row for suite in suites for row in table(f"suites/{suite}.tsv"))
    return sorted({(row["domain"], row["problem"]) for row in rows})


@needs_data
def test_the_suites_cover_every_competition_file():
    listed = {DATA / name for task in competition_tasks() for name in task}
    assert listed == set(DATA.glob("ipc/*/*.pddl"))


@needs_data
@pytest.mark.parametrize(("domain", "problem"), competition_tasks())
def test_competition_task(domain, problem):
    model, warnings = read_problem(DATA / domain, DATA / problem, Budget())
    text = re.sub(";.*", "", (DATA / domain).read_text(errors="replace").lower())
    assert len(model.domain.actions) == text.count("(:action")
    assert len(model.domain.axioms) == text.count("(:derived")
    assert all(re.search("in `:requirements`|a space is missing", w.message) for w in warnings)


@needs_data
@pytest.mark.parametrize("row", table("llm-problems/index.tsv"), ids=lambda row: row["file"])
def test_problem_by_a_language_model(row):
    files = [DATA / "llm-problems" / row[column] for column in ("domain_file", "file")]
    try:
        _, diagnostics = read_problem(*files, Budget())
    except InputError as error:
        diagnostics = error.diagnostics
    errors = [d for d in diagnostics if d.severity == "error"]
    if row["fast_downward"] != "error":
        assert not errors
        return
    if fault := re.match(r"Got: \(?([\w-]+)", row["error_last_line"]):
        candidates = diagnostics if "tyreworld" in row["file"] else errors
        blamed = next(d for d in candidates if f"`{fault[1]}`" in d.message)
        name = fault[1]
    else:
        blamed = next(d for d in errors if d.message.startswith("undeclared type"))
        name = blamed.message.split("`")[1]
    assert name in Path(blamed.file).read_text().lower().splitlines()[blamed.line - 1]


@needs_data
def test_planbench_problems():
    folder = DATA / "plans" / "planbench"
    rows = [json.loads(line) for line in (folder / "plans.jsonl").read_text().splitlines()]
    for domain, text in {(row["domain"], row["problem"]) for row in rows}:
        problem, _ = read_problem(folder / domain, text, Budget())
        assert f"(problem {problem.name})" in text.lower()
        assert problem.init
