"""A seeded simulation of a warehouse fleet, whose steps run late and fail, and get new orders."""

import random
from decimal import Decimal


def simulate(execution, seed, orders=4, on_report=lambda: None):
    """Dispatches until nothing is left. Returns the goals that were given up, and those added."""
    rng, ends, given_up, added = random.Random(seed), {}, [], []
    arrivals = sorted(Decimal(rng.randrange(20, 400)) for _ in range(orders))
    shelves = sorted({atom.split()[2][:-1] for atom in execution.state if "(waiting " in atom})
    while True:
        while not execution.outlook().works and (result := execution.replan()).status != "solved":
            assert result.lost, result
            given_up += result.lost
            execution.withdraw(goals=result.lost)
        if ready := execution.ready():
            execution.started(step := ready[0])
            length = step.duration * Decimal(rng.randrange(100, 131)) / 100
            ends[step.number] = execution.now + length, rng.random() < 0.05
            continue
        times = [*(time for time, _ in ends.values()), *arrivals[:1], execution.next_start]
        if (time := min(filter(None, times), default=None)) is None:
            return given_up, added
        if due := [number for number, (end, _) in ends.items() if end == time]:
            (execution.failed if ends.pop(due[0])[1] else execution.ended)(due[0], time)
        elif arrivals[:1] == [time]:
            name = f"new{len(added)}"
            added.append(f"(delivered {name})")
            execution.add(
                arrivals.pop(0),
                objects={name: "order"},
                true=[
                    ("waiting", name, rng.choice(shelves)),
                    ("dest", name, "desk1"),
                    ("open", name),
                ],
                goals=added[-1],
                timed=[(time + 900, f"(not (open {name}))")],
            )
        else:
            execution.advance(time)
        on_report()
