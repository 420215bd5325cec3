"""A benchmark on a real Dask cluster, on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack

import psutil

from tests.support.benches import bench, fake_peer, records, sussman_suite, wait_until
from tests.support.commands import PLANNER

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def outcomes(out):
    return sorted((r["task"], r["configuration"], r["outcome"], r["cost"]) for r in records(out))


def test_a_cluster_that_loses_a_worker_gives_the_local_outcomes(tmp_path):
    suite, hold = sussman_suite(tmp_path, 4), tmp_path / "hold"
    (suite / "broken.pddl").write_text("(define (problem")
    body = f"""task = open(sys.argv[2]).readline().split()[-1]
if task == '1' and not os.path.exists({str(hold)!r}):
    open({str(hold)!r}, 'w').write(str(os.getppid()))
    time.sleep(600)
open(sys.argv[3], 'w').write(GOOD if task != '2' else '(pick-up a)')"""
    arguments = [suite, *fake_peer(tmp_path, "peer", body), "--time-limit", "120"]

    with ExitStack() as stack:

        def start(*command):
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        info = tmp_path / "scheduler.json"
        start(*DASK, "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", info)
        wait_until(lambda: info.exists() and info.read_text().endswith("}"))
        address = json.loads(info.read_text())["address"]
        command = *DASK, "worker", address, *LOOPBACK, "--nthreads", "1", "--no-nanny"
        workers = {worker.pid: worker for worker in (start(*command), start(*command))}
        client = start(*PLANNER, "bench", *arguments, "--scheduler", address, "--out", "cluster")
        wait_until(lambda: hold.exists() and hold.read_text())
        workers[psutil.Process(int(hold.read_text())).ppid()].kill()
        assert client.wait(120) == 0

    assert bench(*arguments, "--out", tmp_path / "local").exit_code == 0
    assert outcomes(tmp_path / "cluster") == outcomes(tmp_path / "local")
    assert len(outcomes(tmp_path / "local")) == 10
