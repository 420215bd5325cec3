"""What ten times the input costs, and whether repeated calls grow the process.

python benchmarks/growth.py             reading and validating, through the library
python benchmarks/growth.py commands    `plan` and `validate` as processes, on POSIX
"""

import gc
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import psutil
from growing_tasks import KINDS, each

import planner

DOMAINS = Path(__file__).resolve().parent.parent / "domains"
BLOCKS, TOWERS = DOMAINS / "blocks.pddl", DOMAINS / "blocks-towers.hddl"
SIZE = 5_000
ROUNDS = 5
TASK_SIZE = 500


def problem(size, goal="", rest=""):
    return f"""(define (problem p) (:domain blocks) (:objects {each("b{n}", size)}) {rest}
      (:init (handempty) {each("(ontable b{n}) (clear b{n})", size)}) (:goal (and {goal})))"""


def hierarchical(size):
    network = f"(:htn :ordered-subtasks (and {each('(clear-top b{n})', size)}))"
    lines = each("{n} clear-top b{n} -> already-clear", size, "\n")
    return TOWERS, problem(size, rest=network), f"root {each('{n}', size)}\n{lines}"


def steps(pattern, size, separator="\n"):
    return BLOCKS, problem(1), each(pattern, size, separator)


INPUTS = {
    "objects and atoms": ("valid", lambda n: (BLOCKS, problem(n, each("(clear b{n})", n)), "")),
    "plan steps": ("valid", lambda n: steps("(pick-up b0)\n(put-down b0)", n)),
    "plan steps on one line": ("valid", lambda n: steps("pick-up(b0), put-down(b0),", n, " ")),
    "tasks of a hierarchical plan": ("valid", hierarchical),
    "unmet goals": ("invalid", lambda n: (BLOCKS, problem(n, each("(holding b{n})", n)), "")),
    "errors in a problem": ("error", lambda n: (BLOCKS, problem(n, each("(on x{n})", n)), "")),
    "warnings in a plan": ("valid", lambda n: steps("(pick-up b0) - why {n}\n(put-down b0)", n)),
    "errors in a plan": ("error", lambda n: steps("(pick-up b{n}", n)),
}


def outcome(files):
    try:
        return planner.validate(*files).status
    except planner.InputError:
        return "error"


def cost(expected, files):
    """The least time of a few rounds, and the peak of the memory that Python allocates."""
    times = []
    for _ in range(ROUNDS):
        gc.collect()
        started = time.perf_counter()
        assert outcome(files) == expected
        times.append(time.perf_counter() - started)
    tracemalloc.start()
    outcome(files)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak


def resident_after(calls):
    for _ in range(calls):
        task = planner.load(BLOCKS, problem(6, each("(on b{n} b{next})", 5)))
        assert task.validate(task.solve().text).status == "valid"
    return psutil.Process().memory_info().rss / 2**20


def process_cost(arguments, output):
    """The CPU time and the peak memory of one command."""
    with output.open("w") as stream:
        command = [sys.executable, "-m", "planner", *arguments]
        child = subprocess.Popen(command, stdout=stream, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def command_costs(make, size):
    with tempfile.TemporaryDirectory() as folder:
        domain, problem, plan, verdict = (Path(folder, n) for n in ("d", "p", "plan", "verdict"))
        *task, known_plan = make(size)
        for path, text in zip((domain, problem), task, strict=True):
            path.write_text(text)
        planning = process_cost(["plan", domain, problem], plan)
        if known_plan is not None:
            plan.write_text(known_plan)
        return planning, process_cost(["validate", domain, problem, plan], verdict)


def commands():
    for name, make in KINDS.items():
        costs = (command_costs(make, size) for size in (TASK_SIZE, 10 * TASK_SIZE))
        for command, small, large in zip(("plan", "validate"), *costs, strict=True):
            report(f"{name}, {command} ({large[0]:.1f} s)", small, large)


def report(name, small, large):
    time_ratio, memory_ratio = large[0] / small[0], large[1] / small[1]
    print(f"{name}: {time_ratio:.1f} times the time, {memory_ratio:.1f} times the memory")


def library():
    warm = resident_after(100)
    print(f"1,000 more calls: from {warm:.1f} MiB to {resident_after(1000):.1f} MiB")
    for name, (expected, make) in INPUTS.items():
        report(name, *(cost(expected, make(size)) for size in (SIZE, 10 * SIZE)))


if __name__ == "__main__":
    commands() if sys.argv[1:] == ["commands"] else library()
