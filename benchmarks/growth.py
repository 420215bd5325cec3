"""What ten times the input costs to read and validate, and whether repeated calls grow the process:
python benchmarks/growth.py
"""

import gc
import time
import tracemalloc
from pathlib import Path

import psutil

import planner

DOMAINS = Path(__file__).resolve().parent.parent / "domains"
BLOCKS, TOWERS = DOMAINS / "blocks.pddl", DOMAINS / "blocks-towers.hddl"
SIZE = 5_000
ROUNDS = 5


def each(pattern, size, separator=" "):
    return separator.join(pattern.format(n=n, next=n + 1) for n in range(size))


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


def main():
    warm = resident_after(100)
    print(f"1,000 more calls: from {warm:.1f} MiB to {resident_after(1000):.1f} MiB")
    for name, (expected, make) in INPUTS.items():
        small, large = (cost(expected, make(size)) for size in (SIZE, 10 * SIZE))
        time_ratio, memory_ratio = large[0] / small[0], large[1] / small[1]
        print(f"{name}: {time_ratio:.1f} times the time, {memory_ratio:.1f} times the memory")


if __name__ == "__main__":
    main()
