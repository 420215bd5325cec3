"""What scripts written for Fast Downward rely on, from its shim."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import planner
from tests.support.commands import BLOCKS, SUSSMAN, WORKSHOP, reversed_tower, run
from tests.support.paths import CASES

LAB_READS = (
    r"Plan length: 6 step\(s\)\.\n",
    r"Plan cost: 6\n",
    *(rf"{word} \d+ state\(s\)\." for word in ("Expanded", "Evaluated", "Generated", "Reopened")),
    r"Dead ends: \d+ state\(s\)\.",
    r"Evaluations: \d+",
    r"Search time: [\d.]+s",
    r"Total time: [\d.]+s",
    r"Peak memory: \d+ KB",
    r"Initial heuristic value for lmcut: \d+\n",
    r"translate exit code: 0",
    r"search exit code: 0",
    r"Planner time: [\d.]+s",
)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def downward(*arguments):
    return run("as-fast-downward", *arguments)


def test_the_command_line_of_planbench():
    run("shims", "shims")
    assert run("shims", "shims").exit_code == 0
    call = ["shims/fast-downward.py", BLOCKS, SUSSMAN, "--search", "astar(lmcut())"]
    log = subprocess.run(call, capture_output=True, text=True, check=True).stdout
    lines = Path("sas_plan").read_text().splitlines()
    assert [line for line in lines if ";" in line] == ["; cost = 6 (unit cost)"] == lines[-1:]
    assert planner.validate(BLOCKS, SUSSMAN, lines).cost == 6
    assert [len(re.findall(pattern, log)) for pattern in LAB_READS] == [1] * len(LAB_READS)
    assert "This is planner" in log


def test_the_command_line_of_llm_plus_p():
    run("shims", "shims")
    flags = "--alias seq-opt-fdss-1 --search-time-limit 10 --plan-file F --sas-file S"
    call = [sys.executable, "shims/fast-downward.py", *flags.split(), BLOCKS, SUSSMAN]
    log = subprocess.run(call, capture_output=True, text=True, check=True).stdout
    (found,) = Path().glob("F.*")
    assert found.read_text() == Path("F").read_text()
    assert found.read_text().splitlines()[-1] == "; cost = 6 (unit cost)"
    assert Path("S").read_text().startswith("begin_version\n3\n")
    assert "The alias seq-opt-fdss-1 runs as `plan --optimal`." in log


def test_an_anytime_alias_numbers_its_plans_and_removes_stale_ones():
    for number in range(1, 9):
        Path(f"sas_plan.{number}").write_text("; cost = 1 (unit cost)\n")
    result = downward("--alias", "lama", "--validate", BLOCKS, SUSSMAN)
    costs = [planner.validate(BLOCKS, SUSSMAN, path).cost for path in sorted(Path().iterdir())]
    assert result.exit_code == 0 and costs == sorted(set(costs), reverse=True) and costs[-1] == 6
    assert "\nunstack c a (1)\n" in result.stdout and "Plan valid" in result.stdout


@pytest.mark.parametrize(
    ("options", "becomes"),
    [
        (["--search", "eager_greedy([ff()])"], "--search gbfs --heuristic hff"),
        (["--search", "let(h, add(), eager_wastar([h], w=3))"], "hadd --weight 3"),
        (["--evaluator", "h=hmax()", "--search", "astar(h)"], "--search astar --heuristic hmax"),
        (["--search-options", "--search", "astar( blind )"], "--heuristic blind"),
    ],
)
def test_searches_that_the_planner_has(options, becomes):
    result = downward(BLOCKS, SUSSMAN, *options)
    assert result.exit_code == 0 and becomes in result.stdout


@pytest.mark.parametrize(
    ("arguments", "code", "named"),
    [
        ([BLOCKS, SUSSMAN, "--search", "astar(ipdb())"], 34, "astar(ipdb())"),
        ([BLOCKS, SUSSMAN, "--search", "astar(lmcut(), bound=3)"], 34, "bound=3"),
        ([BLOCKS, SUSSMAN, "--translate-options", "--full-encoding"], 34, "--translate-options"),
        (["--alias", "lama-first", *WORKSHOP], 34, "durative"),
        (["--alias", "llama", BLOCKS, SUSSMAN], 36, "llama"),
        (["--overall-time-limit", "soon", BLOCKS, SUSSMAN], 36, "soon"),
        ([BLOCKS, SUSSMAN], 36, "--alias"),
        (["output.sas", "--search", "astar(blind())"], 37, "SAS"),
        (["--alias", "lama-first", BLOCKS, "absent.pddl"], 31, "absent.pddl"),
    ],
)
def test_refusals(arguments, code, named):
    result = downward(*arguments)
    assert result.exit_code == code and named in result.stderr
    assert not Path("sas_plan").exists()


def test_no_plan_leaves_no_file_and_a_domain_is_found_beside_its_problem():
    Path("sas_plan").write_text("; cost = 1 (unit cost)\n")
    result = downward("--alias", "lama-first", CASES / "unsolvable-only-by-search" / "problem.pddl")
    assert result.exit_code == 11 and not Path("sas_plan").exists()


def test_the_limit_of_the_search_and_translating_alone():
    Path("p.pddl").write_text(reversed_tower(30))
    result = downward(
        "--search-time-limit", "0.2", BLOCKS, "p.pddl", "--search", "astar(goalcount())"
    )
    assert result.exit_code == 23 and "Search stopped without" in result.stdout
    assert downward("--translate", BLOCKS, SUSSMAN).exit_code == 0
    assert Path("output.sas").read_text() == run("export", BLOCKS, SUSSMAN).stdout
