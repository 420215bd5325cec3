"""Scores, CSV and the HTML report, from a stored results file of format 1."""

import csv
import os
import re
import shutil
import subprocess

import pytest

from planner.bench.errors import BenchError
from planner.bench.store import read_results
from planner.interfaces.pages.scores import scores
from tests.report.pages import BROWSER
from tests.support.benches import bench
from tests.support.paths import ROOT

FORMAT_1 = ROOT / "tests" / "report" / "format-1.jsonl"
HOSTILE = "=1+1 </script><img src=x onerror=\"document.title='hacked'\">"


@pytest.fixture
def out(tmp_path):
    shutil.copy(FORMAT_1, tmp_path / "results.jsonl")
    assert bench("--report-only", "--out", tmp_path).exit_code == 0
    return tmp_path


def test_scores():
    """The limit is 100 s. One solves both tasks, in 0.5 s and 10 s, at costs 10 and 8; the other
    solves the first at cost 5. The second has a known cost of 4."""
    one, other = scores(read_results(FORMAT_1))
    assert one[1:5] == (2, 2, pytest.approx(1.5), pytest.approx(1.0))
    assert (other[1:5], other.failures_text) == ((2, 1, 1, 1), "1 timeout")


def test_a_name_cannot_become_a_formula(out):
    rows = list(csv.DictReader((out / "results.csv").read_text().splitlines()))
    assert [row["configuration"] for row in rows[:2]] == ["auto", f"'{HOSTILE}"]
    assert (rows[0]["cost"], rows[0]["expanded"]) == ("10", "100")


def test_files_that_are_not_ours_to_read(tmp_path):
    path, lines = tmp_path / "results.jsonl", FORMAT_1.read_text().splitlines(keepends=True)
    for text, cause in [
        ('{"format": 2}\n', "newer"),
        ("notes\n", "header"),
        ("".join([*lines[:2], "{oops\n", *lines[2:]]), ":3:"),
    ]:
        path.write_text(text)
        with pytest.raises(BenchError, match=cause):
            read_results(path)


@pytest.mark.skipif(BROWSER is None, reason="needs Chromium")
def test_the_report_draws_in_a_browser_with_no_network(out):
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom enable-logging=stderr"
    flags += " no-sandbox" if os.geteuid() == 0 else ""
    command = [BROWSER, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={out}/profile"]
    command += ["--host-resolver-rules=MAP * ~NOTFOUND", (out / "report.html").as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    page = re.sub(r"<script.*?</script>", "", done.stdout, flags=re.DOTALL)
    assert "CONSOLE" not in done.stderr  # no script error, and no request refused
    assert "<title>Benchmark report</title>" in page
    assert page.count('js-plotly-plot"') == 5
    assert len(re.findall(r'<path class="point"', page)) == 3 + 2 + 1 + 3 + 3
    assert page.split('id="runs"')[1].count("<tr>") == 5
    assert "&lt;/script&gt;&lt;img" in page
    assert not re.findall(r'(?:src|href)="(?!data:)', page)
