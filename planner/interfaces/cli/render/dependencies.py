"""The dependencies of a plan as lines of text, and as a graph in the DOT language."""

from collections.abc import Iterator, Sequence

from planner.model.results import PlanResult
from planner.model.validation_results import Dependency, ValidationResult
from planner.support.numbers import digits

Result = PlanResult | ValidationResult


def dependency_lines(steps: Sequence[str], result: Result) -> Iterator[str]:
    """Yields each step, with its slack and all that it must come after or before."""
    reasons: list[list[str]] = [[] for _ in steps]
    is_timed = result.slack is not None
    for each in result.dependencies or ():
        how = (
            f"{each.after_end}s after {each.before} {each.before_end}s"
            if is_timed
            else f"after {each.before}"
        )
        why = "which supplies" if each.purpose == "supplies" else "to protect"
        reasons[each.after - 1].append(f"{how}, {why} {each.fact}")
    for step, end, after, before, fact in result.windows or ():
        when = f"before {digits(before or 0)}" if after is None else f"after {digits(after)}"
        reasons[step - 1].append(f"{end}s {when.replace(' ', ' time ')}, for {fact}")
    yield "Dependencies:"
    for number, (text, own) in enumerate(zip(steps, reasons, strict=True), 1):
        slack = f", slack {digits(result.slack[number - 1])}" if result.slack else ""
        yield f"{number} {text}{slack}"
        yield from (f"    {reason}" for reason in own)


def dot_text(steps: Sequence[str], result: Result) -> str:
    """Returns the graph. A solid edge supplies a fact, and a dashed one protects one.

    Nothing needs escaping, since no name has a quote or a backslash.
    """
    lines = ["digraph plan {", "  node [shape=box];"]
    for number, step in enumerate(steps, 1):
        slack = f"\\nslack {digits(result.slack[number - 1])}" if result.slack else ""
        lines.append(f'  {number} [label="{number}: {step}{slack}"];')
    facts: dict[tuple[object, object], list[str]] = {}
    for before, after, fact in result.causal_links or ():
        facts.setdefault((before or "start", after or "goal"), []).append(fact)
    lines += ["  start [shape=oval];", "  goal [shape=oval];"] * (result.causal_links is not None)
    for (source, target), own in facts.items():
        label = "\\n".join(own)
        lines.append(f'  {source} -> {target} [label="{label}"];')
    others = (each for each in result.dependencies or () if each[:2] not in facts)
    lines += [_edge(each, result.slack is not None) for each in others]
    return "\n".join([*lines, "}", ""])


def _edge(each: Dependency, is_timed: bool) -> str:
    ends = f"\\n{each.before_end} to {each.after_end}" * is_timed
    style = ", style=dashed" * (each.purpose == "protects")
    return f'  {each.before} -> {each.after} [label="{each.fact}{ends}"{style}];'
