"""The shim for Fast Downward, as Downward Lab's own parsers read it."""

import re
import signal
from pathlib import Path

import pytest
from downward.parsers.anytime_search_parser import AnytimeSearchParser
from downward.parsers.exitcode_parser import ExitcodeParser
from downward.parsers.planner_parser import PlannerParser
from downward.parsers.single_search_parser import SingleSearchParser
from downward.parsers.translator_parser import TranslatorParser
from lab.tools import Properties

from planner.interfaces.cli.commands import as_fast_downward
from tests.support.commands import BLOCKS, SUSSMAN, reversed_tower, run, write_task
from tests.support.paths import CASES

DEFAULTS = ["--validate", "--overall-time-limit", "30m", "--overall-memory-limit", "300G"]
BLIND = "--search", "astar(goalcount())"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hard.pddl").write_text(reversed_tower(30))


def lab(*arguments, parser=SingleSearchParser):
    """Lab's properties of a run that it takes for no failure."""
    result = run("as-fast-downward", *DEFAULTS, *arguments)
    Path("run.log").write_text(result.stdout)
    Path("driver.log").write_text(
        f"node: n\nplanner wall-clock time: 1.0s\nplanner exit code: {result.exit_code}\n"
    )
    found = Properties()
    for kind in (ExitcodeParser, TranslatorParser, parser, PlannerParser):
        kind().parse(".", found)
    assert (result.stderr, found.get("unexplained_errors")) == ("", None)
    return found


def test_a_solved_task_with_a_warning_has_every_score(tmp_path):
    domain = BLOCKS.read_text().replace("(define", "Some prose. ; Plan cost: 1\n(define", 1)
    task = write_task(tmp_path, domain, SUSSMAN.read_text())
    found = lab("--search-time-limit", "5m", *task, "--search", "astar(lmcut())")
    assert "warning" in Path("run.log").read_text()
    assert (found["error"], found["coverage"], found["cost"]) == ("success", 1, 6)
    assert (found["planner_time_limit"], found["limit_search_time"]) == (1800, 300)
    assert found["planner_memory_limit"] == found["limit_search_memory"] == 300 * 1024
    assert found["planner_memory"] >= found["translator_peak_memory"] > 0
    for name in ("total_time", "search_time", "memory", "planner_time", "planner_memory"):
        assert found[f"score_{name}"] > 0
    assert "translator_time_done" in found


def test_an_anytime_run():
    found = lab("--alias", "lama", BLOCKS, SUSSMAN, parser=AnytimeSearchParser)
    assert (found["cost"], found["memory"] > 0) == (6, True)


def test_an_unsolvable_task():
    found = lab(CASES / "unsolvable-only-by-search" / "problem.pddl", *BLIND)
    assert (found["error"], found["unsolvable"]) == ("search-unsolvable", 1)


@pytest.mark.parametrize(
    ("limit", "error"),
    [
        ("--search-time-limit=1ms", "search-out-of-time"),
        ("--search-memory-limit=1M", "search-out-of-memory"),
        ("--time-limit=0.01ms", "translate-out-of-time"),
        ("--memory-limit=1M", "translate-out-of-memory"),
    ],
)
def test_a_run_that_is_cut_short_has_only_its_peak_memory(limit, error):
    found = lab(limit, BLOCKS, "hard.pddl", *BLIND)
    assert (found["error"], found["coverage"], found["raw_memory"] > 0) == (error, 0, True)
    assert not {"memory", "total_time", "expansions"} & found.keys()


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("read_problem", "translate-out-of-time"),
        ("translator_lines", "search-out-of-time"),
    ],
)
def test_sigxcpu_is_the_time_limit(monkeypatch, name, error):
    monkeypatch.setattr(as_fast_downward, name, lambda *_: signal.raise_signal(signal.SIGXCPU))
    assert lab(BLOCKS, "hard.pddl", *BLIND)["error"] == error
    assert re.search(r"SIGXCPU.*Time limit has been reached", Path("run.log").read_text(), re.S)
