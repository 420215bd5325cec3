"""Small suites and stand-in planners for the benchmark's tests."""

import json
import shlex
import sys
import time

import psutil

from tests.support.commands import BLOCKS, SUSSMAN, run

GOOD_PLAN = "(unstack c a)\n(put-down c)\n(pick-up b)\n(stack b c)\n(pick-up a)\n(stack a b)\n"


def sussman_suite(folder, count=1):
    suite = folder / "suite"
    suite.mkdir()
    (suite / "domain.pddl").write_text(BLOCKS.read_text())
    for number in range(count):
        (suite / f"p{number}.pddl").write_text(f"; task {number}\n{SUSSMAN.read_text()}")
    return suite


def fake_peer(folder, name, body, template="{domain} {problem} {plan}"):
    """The options that name a planner whose whole code is `body`."""
    script = folder / f"{name}.py"
    script.write_text(f"import os, subprocess, sys, time\nGOOD = {GOOD_PLAN!r}\n{body}\n")
    return "--peer", f"{name}={shlex.join([sys.executable, str(script)])} {template}"


def bench(*arguments):
    return run("bench", *arguments)


def records(out):
    return [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()[1:]]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
