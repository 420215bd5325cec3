"""Plans as the commands print them and save them."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from planner.interfaces.cli.reporting import tell, try_to_save
from planner.model.results import PlanResult
from planner.support.numbers import digits


def plan_texts(result: PlanResult, has_unit_costs: bool) -> list[str]:
    """Returns the text of each plan of a result, with its cost in a comment at the end."""
    if result.plans is None:
        return [_text(result, has_unit_costs)]
    return [
        _text(replace(result, plan=plan, cost=cost), has_unit_costs) for plan, cost in result.plans
    ]


def _text(result: PlanResult, has_unit_costs: bool) -> str:
    if result.cost is None or result.decomposition is not None:
        return result.text
    if result.plan is None:
        expected = (
            "" if result.expected_cost is None else f"; expected cost = {result.expected_cost}\n"
        )
        return f"{result.text}; guarantee = {result.guarantee}\n{expected}"
    if result.durations is not None:
        span, cost = digits(result.makespan or 0), digits(result.cost)
        return f"{result.text}; makespan = {span}\n; cost = {cost}\n"
    footer = f"; cost = {digits(result.cost)} ({'unit' if has_unit_costs else 'general'} cost)"
    makespan = "" if result.times is None else f"; makespan = {result.makespan}\n"
    return f"{result.text}{makespan}{footer}\n"


def numbered(path: Path, number: int) -> Path:
    return path.with_name(f"{path.name}.{number}")


def save_numbered(path: Path, texts: Sequence[str], inputs: Collection[Path]) -> bool:
    """Saves plans as `path`.1, .2 and so on. Returns whether that worked."""
    for number, text in enumerate(texts, 1):
        target = numbered(path, number)
        if target.exists() and any(each.exists() and target.samefile(each) for each in inputs):
            tell(f"Cannot write {target}: it is one of the input files.")
            return False
        if not try_to_save(target, text):
            return False
    remove_stale(path, len(texts) + 1)
    return True


def remove_stale(path: Path, first: int) -> None:
    """Removes the numbered plans of an earlier run, from this number on."""
    for number in count(first):
        if not remove_plan(numbered(path, number)):
            return


def remove_plan(path: Path) -> bool:
    """Removes a file only if it is a plan that ends with its cost. Returns whether it did."""
    with suppress(OSError):
        if path.is_file() and path.read_bytes().rstrip().rpartition(b"\n")[2].startswith(
            b"; cost = "
        ):
            path.unlink()
            return True
    return False
