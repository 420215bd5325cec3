"""Each way in which a run can end, and resuming a benchmark."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from planner.bench.outputs import read_claim
from tests.support.benches import bench, fake_peer, is_gone, records, sussman_suite, wait_until
from tests.support.commands import DELIVERIES, PLANNER, reversed_tower, run

WRITE = "open(sys.argv[3], 'w').write"
PEERS = {
    "good": (f"{WRITE}(GOOD)", "solved"),
    "anytime": (f"{WRITE}(GOOD); time.sleep(600)", "solved"),
    "hangs": ("import signal; signal.signal(2, signal.SIG_IGN); time.sleep(600)", "timeout"),
    "torn": (f"{WRITE}(GOOD[:20]); time.sleep(600)", "timeout"),
    "torn-second": (
        "open('sas_plan.1', 'w').write(GOOD); open('sas_plan.2', 'w').write(GOOD[:20]); "
        "time.sleep(600)",
        "solved",
    ),
    "greedy": ("x = b'x' * 400_000_000; time.sleep(600)", "out-of-memory"),
    "wrong": (f"{WRITE}('(pick-up a)')", "invalid-plan"),
    "wrong-then-hangs": (f"{WRITE}('(pick-up a)'); time.sleep(600)", "invalid-plan"),
    "garbled": (f"{WRITE}('(pick-up')", "invalid-plan"),
    "crashes": ("os.abort()", "crash"),
    "raises": ("raise RuntimeError('broken')", "crash"),
    "silent": ("pass", "gave-up"),
}


def test_outcomes(tmp_path):
    peers = [word for name, (body, _) in PEERS.items() for word in fake_peer(tmp_path, name, body)]
    peers += fake_peer(tmp_path, "prints", "print(GOOD)", "{domain} {problem}")
    peers += fake_peer(tmp_path, "prints-wrong", "print('(pick-up a)')", "{domain} {problem}")
    limits = "--time-limit", "8s", "--memory-limit", "200M", "--jobs", 4
    result = bench(sussman_suite(tmp_path), *peers, *limits, "--out", tmp_path / "out")
    assert result.exit_code == 0
    found = {record["configuration"]: record for record in records(tmp_path / "out")}
    expected = {name: outcome for name, (_, outcome) in PEERS.items()}
    expected |= {"auto": "solved", "prints": "solved", "prints-wrong": "invalid-plan"}
    assert {name: record["outcome"] for name, record in found.items()} == expected
    assert (found["good"]["cost"], found["good"]["objects"]) == (6, 3)
    assert found["greedy"]["peak_bytes"] > 200 * 2**20 > found["good"]["peak_bytes"] > 0
    assert found["auto"]["stats"]["expanded"] > 0
    assert "(clear a)" in found["wrong"]["message"]
    assert "broken" in found["raises"]["message"]


@pytest.mark.parametrize("new_session", [False, *([True] if sys.platform == "linux" else [])])
def test_no_child_is_left_behind(tmp_path, new_session):
    body = f"""child = subprocess.Popen(['sleep', '600'], start_new_session={new_session})
open({str(tmp_path / "pid")!r}, 'w').write(str(child.pid))"""
    assert bench(sussman_suite(tmp_path), *fake_peer(tmp_path, "parent", body)).exit_code == 0
    assert is_gone(int((tmp_path / "pid").read_text()))


def test_broken_tasks_are_rows_and_a_timeout_keeps_its_statistics(tmp_path):
    suite = sussman_suite(tmp_path)
    (suite / "broken.pddl").write_text("(define (problem p) (:init (on a")
    (suite / "hard.pddl").write_text(reversed_tower(30))
    names = "broken", "missing", "hard", "p0"
    rows = "".join(f"domain.pddl\t{name}.pddl\n" for name in names)
    (tmp_path / "table.tsv").write_text(f"domain\tproblem\n{rows}")
    options = "--root", suite, "--config", "bfs", "--time-limit", 6, "--out", tmp_path / "out"
    assert bench(tmp_path / "table.tsv", *options).exit_code == 0
    found = records(tmp_path / "out")
    assert [r["outcome"] for r in found] == ["input-error", "input-error", "timeout", "solved"]
    assert found[2]["stats"]["expanded"] > 0


def test_a_killed_benchmark_resumes_with_nothing_lost_or_repeated(tmp_path):
    log, hold, out = tmp_path / "log", tmp_path / "hold", tmp_path / "out"
    body = f"""task = open(sys.argv[2]).readline().split()[-1]
if task == '2' and not os.path.exists({str(hold)!r}):
    open({str(hold)!r}, 'w').write(str(os.getpid()))
    time.sleep(600)
open({str(log)!r}, 'a').write(task)
{WRITE}(GOOD)"""
    arguments = [sussman_suite(tmp_path, 4), *fake_peer(tmp_path, "peer", body), "--out", out]
    with subprocess.Popen([*PLANNER, "bench", *arguments]) as process:
        wait_until(lambda: hold.exists() and hold.read_text())
        assert bench(*arguments).exit_code == 31  # the file is in use
        process.kill()
    wait_until(lambda: is_gone(int(hold.read_text())))
    before = records(out)
    assert len(before) == 5
    with (out / "results.jsonl").open("a") as file:
        file.write('{"task": "suite/p2.pddl", "doma')

    assert bench(*arguments).exit_code == 0
    after = records(out)
    assert after[:5] == before
    assert len({(r["task"], r["configuration"]) for r in after}) == len(after) == 8
    assert log.read_text() == "0123"


def test_other_limits_and_inputs_are_never_mixed_in(tmp_path):
    suite, out = sussman_suite(tmp_path), tmp_path / "out"
    assert bench(suite, "--config", "bfs", "--config", "x=gbfs", "--out", out).exit_code == 0
    saved = (out / "results.jsonl").read_bytes()
    refusal = bench(suite, "--out", out, "--time-limit", 5)
    assert (refusal.exit_code, (out / "results.jsonl").read_bytes()) == (31, saved)
    assert "20 s" in refusal.stderr

    (suite / "p0.pddl").write_text(reversed_tower(2))
    table = bench(suite, "--config", "x=gbfs", "--out", out).stdout
    assert ("bfs" in table, "1/1" in table) == (False, True)
    bench(suite, "--config", "x=astar", "--out", out)
    assert [record["cost"] for record in records(out)] == [6, 6, 4, 4]
    assert len((out / "results.csv").read_text().splitlines()) == 2


def test_what_is_reported_before_the_first_run(tmp_path):
    suite, out = sussman_suite(tmp_path), tmp_path / "out"
    (tmp_path / "empty").mkdir()
    (tmp_path / "file").write_text("")
    for arguments, code, cause in [
        ([suite, "--peer", "x=no-such-program {problem}"], 31, "no-such-program"),
        ([suite, "--peer", "nonsense"], 2, "preset"),
        ([suite, "--config", "astar:nope"], 2, "nope"),
        ([suite, "--config", "--bogus"], 2, "--bogus"),
        ([tmp_path / "empty"], 31, "no tasks"),
        ([tmp_path / "absent"], 31, "absent"),
        ([suite, "--out", tmp_path / "file" / "out"], 31, "cannot write"),
    ]:
        result = bench("--out", out, *arguments)
        assert (result.exit_code, cause in result.stderr) == (code, True), result.stderr
        assert not out.exists()


def test_the_ladder_needs_no_suite(tmp_path):
    assert bench("--config", "auto", "--time-limit", 30, "--out", tmp_path).exit_code == 0
    assert [r["objects"] for r in records(tmp_path) if r["outcome"] == "solved"][:3] == [4, 6, 8]


def test_a_peer_finds_every_program_on_the_path_but_ours(tmp_path, monkeypatch):
    ours, shims, others = Path(sys.executable).parent, tmp_path / "shims", tmp_path / "others"
    assert (ours / "validate").exists()
    run("shims", shims)
    for helper in (shims / "helper", others / "validate"):
        helper.parent.mkdir(exist_ok=True)
        helper.write_text("#!/bin/sh\necho theirs\n")
        helper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{shims}:{ours}:{others}")
    body = f"""import shutil
assert not any(map(shutil.which, ["plan", "planner", "Validate"]))
assert subprocess.check_output("helper") == subprocess.check_output("validate") == b"theirs\\n"
subprocess.check_call(["python", "-c", "import lark"])
{WRITE}(GOOD)"""
    bench(sussman_suite(tmp_path), *fake_peer(tmp_path, "peer", body), "--out", tmp_path / "out")
    assert [(r["outcome"], r["message"]) for r in records(tmp_path / "out")] == [("solved", "")] * 2


def test_fast_downward_without_a_plan_within_its_bound_has_not_crashed():
    assert read_claim("fast-downward", 13, "").outcome == "gave-up"


def test_the_enhsp_preset_finds_its_archive_and_its_plan_is_checked(tmp_path, monkeypatch):
    archive = tmp_path / "peers/lib/python3.11/site-packages/up_enhsp/ENHSP/enhsp.jar"
    java = tmp_path / "bin" / "java"
    for path in (archive, java):
        path.parent.mkdir(parents=True)
    archive.write_text(run("plan", *DELIVERIES, "--optimal").stdout)
    java.write_text('#!/bin/sh\ncp "$2" "$8"; echo Expanded Nodes:17\n')
    java.chmod(0o755)
    monkeypatch.setenv("PATH", f"{java.parent}:{os.environ['PATH']}")
    (tmp_path / "suite.tsv").write_text("domain\tproblem\n{}\t{}\n".format(*DELIVERIES))
    peer = "--peer", "enhsp", "--peer-env", tmp_path / "peers"
    bench(tmp_path / "suite.tsv", *peer, "--out", tmp_path / "out")
    theirs = next(each for each in records(tmp_path / "out") if each["configuration"] == "enhsp")
    assert (theirs["outcome"], theirs["cost"], theirs["stats"]["expanded"]) == ("solved", 35.5, 17)
