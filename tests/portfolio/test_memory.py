"""Near the memory limit, a portfolio drops its hungriest search and goes on."""

from itertools import islice
from types import SimpleNamespace

import pytest

import planner
from planner.search.portfolio.memory_watch import MemoryWatch
from planner.support import budget
from planner.support.budget import Budget
from planner.support.memory import free_bytes, release_memory, resident_bytes
from planner.support.meter import Meter
from planner.support.scheduler import Participant, in_turns
from tests.support.paths import FAULTS


def test_the_hungriest_stream_is_dropped_and_the_other_goes_on():
    release_memory()
    limit = 2 * resident_bytes() + 2**28
    meter = Meter(Budget(memory=limit))

    def stream(name, size):
        kept = []
        while True:
            kept.append(b"x" * size)
            meter.spend(meter.tuning.slice_work)
            yield name

    watch = MemoryWatch(meter)
    streams = [watch.watched(stream("hungry", limit // 100)), watch.watched(stream("frugal", 1000))]
    names = list(islice(in_turns(map(Participant, streams), meter), 400))
    assert "hungry" in names[:10] and set(names[200:]) == {"frugal"}


def test_with_no_limit_a_run_stops_at_a_share_of_the_free_memory(monkeypatch):
    start = resident_bytes()
    monkeypatch.setattr(budget, "free_bytes", lambda: start + 40 * 2**20 - resident_bytes())
    monkeypatch.setattr(budget, "_SECONDS_BETWEEN_DEFAULTS", 0.01)
    task = planner.load(FAULTS / "endless" / "d.pddl", FAULTS / "endless" / "p.pddl")
    result = task.solve(search="bfs", time_limit=120)
    assert (result.status, "default memory limit" in result.message) == ("out-of-memory", True)


def test_a_short_check_does_not_look_up_the_free_memory(monkeypatch):
    now, lookups = [0.0], []
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(budget, "free_bytes", lambda: lookups.append(now[0]) or 2**30)
    run = Budget()
    now[0] = 60
    checking = run.for_checking()
    checking.poll()
    now[0] = 61
    checking.poll()
    assert lookups == [61]


@pytest.mark.parametrize(
    ("membership", "folder", "files"),
    [
        ("0::/jobs/one", "jobs", ("memory.max", "memory.current", "inactive_file")),
        (
            "4:memory:/hidden/from/the/container",
            "memory",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ),
    ],
)
def test_a_containers_limit_counts_and_its_cached_files_do_not(tmp_path, membership, folder, files):
    texts = {
        "proc/self/cgroup": f"5:cpu,cpuacct:/\n{membership}\n",
        "sys/fs/cgroup/jobs/one/memory.max": "max\n",
        f"sys/fs/cgroup/{folder}/{files[0]}": "9000\n",
        f"sys/fs/cgroup/{folder}/{files[1]}": "5000\n",
        f"sys/fs/cgroup/{folder}/memory.stat": f"anon 1\n{files[2]} 300\n",
    }
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert free_bytes(tmp_path) == 4300
    assert free_bytes(tmp_path / "another system") > 2**20
