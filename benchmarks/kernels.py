"""Measures what each kernel gains from being compiled.

    python benchmarks/kernels.py DATA

It needs an editable install, which has the `.pxd` files that mark the kernels.

Each run is made twice, compiled and interpreted, and does the same work both times. A kernel's
figure is the time that it takes interpreted, over the time of the whole compiled run. That is about
how much longer the run would take if this kernel alone were not compiled. The highest figure of all
runs is shown. The times are sampled, so a figure under 30% is rough.
"""

import json
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import planner
from planner.support.extensions import Finder

PACKAGE = Path(planner.__file__).parent
SAMPLE_SECONDS = 0.004

RUNS = [
    ("ipc/elevators-sat11-strips/p07.pddl", {}),
    ("ipc/nurikabe-sat18-adl/p07.pddl", {}),
    ("ipc/psr-middle/p16-s60-n4-l5-f10.pddl", {}),
    ("ipc/scanalyzer-sat11-strips/p07.pddl", {}),
    ("ipc/tidybot-sat11-strips/p07.pddl", {}),
    ("ipc/tpp/p10.pddl", {"search": "agenda"}),
    ("ipc/driverlog/p05.pddl", {"anytime": True}),
    ("ipc/floortile-opt11-strips/opt-p03-005.pddl", {"optimal": True}),
    ("ipc/hiking-opt14-strips/ptesting-1-2-8.pddl", {"optimal": True}),
    ("ipc/woodworking-opt08-strips/p07.pddl", {"optimal": True}),
    *(("ipc/floortile-opt11-strips/opt-p01-001.pddl", {"search": name}) for name in ("bfs", "dfs")),
    ("ipc/blocks/probBLOCKS-6-2.pddl", {"search": "dfid"}),
    ("ipc/woodworking-opt08-strips/p01.pddl", {"search": "astar", "heuristic": "hmax"}),
    ("ipc/floortile-opt11-strips/opt-p01-001.pddl", {"search": "astar", "heuristic": "blind"}),
    ("ipc/floortile-opt11-strips/opt-p01-001.pddl", {"heuristic": "goalcount"}),
    ("ipc/floortile-opt11-strips/opt-p01-001.pddl", {"heuristic": "hadd"}),
    ("ipc/blocksworld-2023/easy-p30.pddl", {"search": "lifted"}),
    ("numeric/expedition/pfile10.pddl", {}),
    ("numeric/sailing/pfile4.pddl", {}),
    ("temporal/2002-rovers-time/instance-3.pddl", {}),
    ("hddl/Woodworking/08--p03-part2.hddl", {}),
    ("hddl/Logistics-Learned-ECAI-16/probLOGISTICS-22-0.hddl", {}),
]


def measure(data, build):
    """Prints the processor seconds of each run: in all, and in each source file."""
    if build == "interpreted":
        sys.meta_path.insert(0, Finder(compiled=False))
    samples = Counter()
    signal.signal(signal.SIGPROF, lambda _, frame: samples.update([frame.f_code.co_filename]))
    for name, options in RUNS:
        problem = Path(data, name)
        task = planner.load(problem.with_stem("domain"), problem)
        if build == "compiled":
            task.solve(**options)  # so that the imports do not count
        samples.clear()
        started = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, SAMPLE_SECONDS, SAMPLE_SECONDS)
        task.solve(**options)
        signal.setitimer(signal.ITIMER_PROF, 0)
        seconds = time.process_time() - started
        print(json.dumps([seconds, {f: seconds * n / samples.total() for f, n in samples.items()}]))


def main(data, build=None):
    if build:
        return measure(data, build)
    compiled, interpreted = (
        map(
            json.loads, subprocess.check_output([sys.executable, __file__, data, each]).splitlines()
        )
        for each in ("compiled", "interpreted")
    )
    loss = {types.with_suffix(".py"): 0.0 for types in PACKAGE.rglob("*.pxd")}
    for (whole, _), (_, by_file) in zip(compiled, interpreted, strict=True):
        for kernel in loss:
            loss[kernel] = max(loss[kernel], by_file.get(str(kernel), 0) / whole)
    for kernel in sorted(loss, key=loss.get):
        print(f"{loss[kernel]:7.0%}  {kernel.relative_to(PACKAGE)}")
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
