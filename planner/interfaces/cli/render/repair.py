"""A repair as text: what was kept, dropped and inserted, in the manner of a diff."""

from collections.abc import Iterator

from planner.model.plan import Plan
from planner.model.results import Repair
from planner.support.diagnostics import clipped
from planner.support.numbers import digits
from planner.validation.verdict import counted


def repair_lines(plan: Plan, repair: Repair) -> Iterator[str]:
    yield ""
    if repair.plan is None or repair.origins is None or repair.cost is None:
        cause = "the task has no plan. " if repair.status == "unsolvable" else "none was found. "
        yield f"No repair: {cause}{repair.message}"
        return
    inserted = repair.origins.count(None)
    kept = f"{len(repair.plan) - inserted} of {counted(len(plan.steps), 'step')}"
    summary = f"Repaired, with {kept} kept and {inserted} inserted, at cost {digits(repair.cost)}:"
    yield f"{repair.message} {summary}".lstrip()
    if repair.times is not None:  # a schedule may have the old steps in another order
        yield from _schedule_lines(plan, repair)
        return
    shown, new, width = 0, list[str](), len(str(len(plan.steps)))
    for step, origin in [*zip(repair.plan, repair.origins, strict=True), ("", len(plan.steps) + 1)]:
        if origin is None:
            new.append(f"+ {'':{width}} {step}")
            continue
        yield from (clipped(f"- {n:{width}} {plan.steps[n - 1]}") for n in range(shown + 1, origin))
        yield from new
        shown, new = origin, []
        if step:
            yield f"  {origin:{width}} {step}"


def _schedule_lines(plan: Plan, repair: Repair) -> Iterator[str]:
    origins, width = repair.origins or [], len(str(len(plan.steps)))
    for number in sorted(set(range(1, len(plan.steps) + 1)).difference(origins)):
        yield clipped(f"- {number:{width}} {plan.steps[number - 1]}")
    for origin, line in zip(origins, repair.text.splitlines(), strict=True):
        yield f"+ {'':{width}} {line}" if origin is None else f"  {origin:{width}} {line}"
