"""Reports and replanning for a fleet: python -m benchmarks.execution DATA [RUNS]"""

import sys
import time
from pathlib import Path

import planner
from tests.support.fleet import simulate


def timed(call, *arguments, **options):
    started = time.perf_counter()
    return call(*arguments, **options), 1000 * (time.perf_counter() - started)


def follow(execution, until, reports):
    """Reports each start and end as planned, up to a time."""
    while True:
        if ready := execution.ready():
            reports.append(timed(execution.started, ready[0])[1])
            continue
        step = min(execution.running, key=lambda each: each.start + each.duration)
        if (end := step.start + step.duration) > until:
            return
        reports.append(timed(execution.ended, step, end)[1])


def owners(steps):
    words = (each.action[1:-1].split() for each in steps)
    return {order: robot for action, robot, order, *_ in words if action == "drop"}


def breakdown(execution, robot):
    """Takes a robot away. What it carries is put back on a shelf."""
    before = owners(execution.pending)
    for step in [each for each in execution.running if f" {robot} " in each.action]:
        execution.failed(step)
    load = [atom.split()[2][:-1] for atom in execution.state if f"(carrying {robot} " in atom]
    execution.withdraw(objects=[robot])
    execution.observe(true=[("waiting", order, "s0") for order in load])
    result, milliseconds = timed(execution.replan)
    after, others = owners(execution.pending), [o for o in before if before[o] != robot]
    kept = sum(after.get(order) == before[order] for order in others)
    print(
        f"{robot} breaks down: {result.status} in {milliseconds:.0f} ms, {kept}/{len(others)} kept"
    )


def main(data):
    folder = data / "operations" / "warehouse"
    task = planner.load(folder / "domain.pddl", folder / "10-100-deadlines-1.pddl")
    plan, reports = task.solve(), []
    for robot, until in (("r0", 100), ("r3", 400), ("r7", 800)):
        follow(execution := task.execute(plan), until, reports)
        step = execution.running[0]
        _, report = timed(execution.delayed, step, step.start + step.duration + 5)
        result, replanning = timed(execution.replan)
        changed = len(result.added + result.dropped)
        print(f"A delay at {until}: {report + replanning:.1f} ms, {changed} steps changed")
        reports.append(timed(execution.observe, values={"(battery r1)": 100})[1])
        breakdown(execution, robot)
    print(f"A report: {sum(reports) / len(reports):.2f} ms, and {max(reports):.2f} at most")
    task = planner.load(folder / "domain.pddl", folder / "5-30-deadlines-1.pddl")
    plan = task.solve()
    for seed in range(int(sys.argv[2]) if sys.argv[2:] else 5):
        (given_up, _), milliseconds = timed(simulate, execution := task.execute(plan), seed)
        history, text = execution.history()
        verdict = history.validate(text).status
        print(
            f"Seed {seed}: {verdict}, {len(given_up)} orders given up, {milliseconds / 1000:.1f} s"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
