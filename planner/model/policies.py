"""Lays a policy out, and writes it as a program or as a graph."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

from planner.model.plan import Edge, Instruction, Jump, Plan, PolicyNode

Node = TypeVar("Node", bound=Hashable)
# The step of a node and its edges, each with the literals that choose it. None is a goal.
Described = tuple[str, Sequence[tuple[list[str], Node]]] | None


def laid_out(root: Node, describe: Callable[[Node], Described[Node]]) -> list[PolicyNode]:
    """Numbers the nodes so that each is followed by the end of its last edge, where it can be."""
    numbers, waiting = dict[Node, int | None](), [root]
    steps: list[tuple[str, Sequence[tuple[list[str], Node]]]] = []
    while waiting:
        if (node := waiting.pop()) not in numbers:
            described = describe(node)
            numbers[node] = None if described is None else len(steps)
            if described is not None:
                steps.append(described)
                waiting += [target for _, target in described[1]]
    return [
        PolicyNode(action, [Edge(tests, numbers[target]) for tests, target in edges])
        for action, edges in steps
    ]


def as_plain_plan(policy: Sequence[PolicyNode]) -> list[str] | None:
    """Returns the steps of a policy that has no branch and no loop."""
    ends = [*range(1, len(policy)), None]
    if all(node.next == [Edge([], end)] for node, end in zip(policy, ends, strict=False)):
        return [node.action for node in policy]
    return None


def _condition(literals: Sequence[str]) -> str:
    return literals[0] if len(literals) == 1 else f"(and {' '.join(literals)})"


def _jumps(policy: Sequence[PolicyNode], number: int) -> Iterator[Edge]:
    """Yields the edges of a node, but for a last one that leads to the next line."""
    return (edge for edge in policy[number].next if edge != Edge([], number + 1))


def program_lines(policy: Sequence[PolicyNode]) -> Iterator[tuple[int, str]]:
    """Yields each line that `validate` reads, with its node. Only a jump's target has a label."""
    targets = {edge.node for number in range(len(policy)) for edge in _jumps(policy, number)}
    labels = {n: f"L{k}" for k, n in enumerate(sorted(n for n in targets if n is not None), 1)}
    width = max([len(label) + 2 for label in labels.values()], default=0)
    for number, node in enumerate(policy):
        label = f"{labels[number]}:" if number in labels else ""
        yield number, label.ljust(width) + node.action
        for literals, target in _jumps(policy, number):
            test = f"if {_condition(literals)} " if literals else ""
            yield (
                number,
                " " * width + test + ("stop" if target is None else f"goto {labels[target]}"),
            )


def program_text(policy: Sequence[PolicyNode]) -> str:
    return "".join(f"{line}\n" for _, line in program_lines(policy))


def text_of_nodes(items: Sequence[Any]) -> str | None:
    """Returns the program of a result's `policy`, or of its JSON. Any other list gives None."""
    if not items or not all(isinstance(each, PolicyNode | dict) for each in items):
        return None
    try:
        nodes = [
            PolicyNode(each["action"], [Edge(**edge) for edge in each["next"]])
            if isinstance(each, dict)
            else each
            for each in items
        ]
        ends = {edge.node for node in nodes for edge in node.next}
        is_closed = ends <= {None, *range(len(nodes))} and not any(n.next[-1].when for n in nodes)
        return program_text(nodes) if is_closed else None
    except (LookupError, TypeError):
        return None


def instructions_of(plan: Plan) -> Sequence[Instruction]:
    """Returns the program of a policy, or that of a plain plan."""
    ends = [*range(1, len(plan.steps)), None][: len(plan.steps)]
    return plan.program or [Instruction(n, (Jump((), end),)) for n, end in enumerate(ends)]


def nodes_of(plan: Plan) -> list[PolicyNode]:
    """Returns a policy that has been read. A node that only tests has the empty action."""
    nodes = []
    for step, jumps in instructions_of(plan):
        edges: list[Edge] = []
        for literals, target in jumps:
            if not edges or edges[-1].when:
                edges.append(
                    Edge([f"{a}" if truth else f"(not {a})" for a, truth in literals], target)
                )
        nodes.append(PolicyNode("" if step is None else str(plan.steps[step]), edges))
    return nodes


def policy_dot(policy: Sequence[PolicyNode]) -> str:
    """Returns the graph in DOT."""

    def quoted(*lines: str) -> str:
        return '"' + "\\n".join(x.replace("\\", "\\\\").replace('"', '\\"') for x in lines) + '"'

    lines = ["digraph policy {", "  node [shape=box];", "  start [shape=oval];"]
    lines += ["  goal [shape=oval];", f"  start -> {0 if policy else 'goal'};"]
    for number, node in enumerate(policy):
        lines.append(f"  {number} [label={quoted(node.action)}];")
        for literals, target in node.next:
            label = quoted(*literals or ["else"] * (len(node.next) > 1))
            lines.append(f"  {number} -> {'goal' if target is None else target} [label={label}];")
    return "\n".join([*lines, "}", ""])
