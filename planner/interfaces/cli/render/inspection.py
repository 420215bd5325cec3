"""The views of `planner inspect` as text, from the record that `--json` prints."""

from collections.abc import Iterator, Mapping
from typing import Any

from planner.analysis.inspection.relaxed_plan import RelaxedPlan
from planner.support.numbers import Cost, digits
from planner.support.trace import listed


def text_lines(record: Mapping[str, Any]) -> Iterator[str]:
    yield f"State: {listed(record['state'])}"
    if "heuristics" in record:
        yield from _summary(record)
    if "applicable" in record:
        yield from _section("Applicable", record["applicable"])
    if "inapplicable" in record:
        lacking = [
            f"{a['action']} lacks {listed(a['unsatisfied'])}" for a in record["inapplicable"]
        ]
        yield from _section("Not applicable", lacking)
    if "relevant" in record:
        goals = [f"{a['action']} leaves {listed(a['regressed_goal'])}" for a in record["relevant"]]
        yield from _section("Relevant, each with the regressed goal", goals)
    if "relaxed_plan" in record:
        yield from _relaxed_plan(record["relaxed_plan"])
    if "states" in record:
        yield f"Reachable states: {record['states']:,}"
    if graph := record.get("graph"):
        plan = (
            "no plan" if graph["plan"] is None else f"a plan of length {len(graph['plan'])} in red"
        )
        yield f"Graph: {graph['states']:,} states, {graph['edges']:,} edges and {plan}"
    if record["message"]:
        yield record["message"]


def _section(title: str, lines: list[str]) -> Iterator[str]:
    yield f"{title}:"
    yield from (f"  {line}" for line in lines or ["(none)"])


def _cost(cost: Cost | None) -> str:
    return "infinite" if cost is None else digits(cost)


def _summary(record: Mapping[str, Any]) -> Iterator[str]:
    for kind in ("atoms", "actions"):
        reachable = f"{record[f'reachable_{kind}']:,} reachable if deletes are ignored"
        yield f"{kind.title()}: {record[kind]:,}, with {reachable}"
    yield f"Static atoms: {record['static_atoms']:,}"
    yield from _section("Mutex groups", list(map(listed, record["mutex_groups"])))
    values = [
        f"{name:<10} {'at least ' * (value == record['highest_estimate'])}{_cost(value)}"
        for name, value in record["heuristics"].items()
    ]
    yield from _section("Heuristics", values)


def _relaxed_plan(view: RelaxedPlan) -> Iterator[str]:
    for number, layer in enumerate(view["layers"]):
        yield f"Layer {number}:"
        yield f"  new atoms: {listed(layer['atoms'])}"
        yield f"  new actions: {listed(layer['actions'])}"
    costs = [
        f"{g['goal']} h_max {_cost(g['hmax'])}, h_add {_cost(g['hadd'])}" for g in view["goals"]
    ]
    yield from _section("Goals", costs)
    yield from _section(f"Relaxed plan, h_FF {_cost(view['hff'])}", view["plan"] or [])
