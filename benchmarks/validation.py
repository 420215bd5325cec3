"""How fast plans are read and checked through the library: python benchmarks/validation.py"""

import random
import time
from pathlib import Path

import planner

DOMAIN = Path(__file__).resolve().parent.parent / "domains" / "blocks.pddl"
BLOCKS = [f"b{number}" for number in range(11)]
PLANS = 2000
LONG_PLAN = 100_000
ROUNDS = 3


def problem() -> str:
    """Every block starts on the table, and all but the first must end up on another."""
    init = " ".join(f"(ontable {block}) (clear {block})" for block in BLOCKS)
    goal = " ".join(f"(not (ontable {block}))" for block in BLOCKS[1:])
    return f"""(define (problem tower) (:domain blocks) (:requirements :negative-preconditions)
      (:objects {" ".join(BLOCKS)}) (:init (handempty) {init}) (:goal (and (handempty) {goal})))"""


def tower(rng: random.Random) -> list[str]:
    """Twenty steps that build a tower, in a random order of the blocks."""
    steps, below = [], BLOCKS[0]
    for block in rng.sample(BLOCKS[1:], len(BLOCKS) - 1):
        steps += [f"(pick-up {block})", f"(stack {block} {below})"]
        below = block
    return steps


def seconds(texts: list[str], status: str) -> float:
    """The best of a few rounds, each on a task that has just been loaded."""
    times = []
    for _ in range(ROUNDS):
        task = planner.load(DOMAIN, problem())
        started = time.perf_counter()
        statuses = {task.validate(text).status for text in texts}
        times.append(time.perf_counter() - started)
        assert statuses == {status}, statuses
    return min(times)


def main() -> None:
    rng = random.Random(0)
    plans = [tower(rng) for _ in range(PLANS)]
    kinds = {
        "valid": ("valid", plans),
        "valid, as a numbered list": (
            "valid",
            [[f"{number}. {step}" for number, step in enumerate(plan, 1)] for plan in plans],
        ),
        "invalid at the last step": ("invalid", [[*plan[:-1], plan[1]] for plan in plans]),
        "with the goal missed": ("invalid", [[*plan[:-2], *_detour(plan)] for plan in plans]),
    }
    for name, (status, variants) in kinds.items():
        rate = PLANS / seconds(["\n".join(plan) for plan in variants], status)
        print(f"plans of 20 steps, {name}: {rate:,.0f} a second")
    long_plan = _detour(plans[0]) * (LONG_PLAN // 2 - 10) + plans[0]
    elapsed = seconds(["\n".join(long_plan)], "valid")
    print(f"a plan of {len(long_plan):,} steps: {elapsed:.2f} s")


def _detour(plan: list[str]) -> list[str]:
    """Pick up the last block of the tower, and put it down again."""
    return [plan[-2], plan[-2].replace("pick-up", "put-down")]


if __name__ == "__main__":
    main()
