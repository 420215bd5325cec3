"""A complete search of an AND/OR graph, for what the quicker methods leave open."""

from collections.abc import Callable, Generator, Hashable, Iterable, Mapping
from heapq import heappop, heappush
from typing import TypeVar

from planner.support.meter import Meter

Node = TypeVar("Node", bound=Hashable)
Label = TypeVar("Label")
Move = tuple[Label, list[Node]]  # the agent chooses it, and then any of its nodes may follow


def winning_moves(
    start: Node,
    moves: Callable[[Node], Iterable[Move[Label, Node]]],
    estimate: Callable[[Node], int | None],
    allows_loops: bool,
    meter: Meter,
) -> Generator[None, None, Mapping[Node, Move[Label, Node] | None] | None]:
    """Returns a move for each node that a policy needs, or None if there is no policy.

    A goal has the `estimate` 0, and no move. None marks a dead end. Nodes are expanded best first,
    and each time that their number has doubled, it looks for a policy without loops among them.
    """
    graph: dict[Node, list[Move[Label, Node]]] = {}
    nodes, goals, queue, seen, due = (
        list[Node](),
        list[Node](),
        list[tuple[int, int, int]](),
        set[Node](),
        16,
    )

    def add(node: Node, depth: int) -> None:
        seen.add(node)
        if (distance := estimate(node)) == 0:
            goals.append(node)
        elif distance is not None:
            heappush(queue, (depth + 2 * distance, len(nodes), depth))
            nodes.append(node)

    add(start, 0)
    while queue:
        _, number, depth = heappop(queue)
        graph[nodes[number]] = own = list(moves(nodes[number]))
        for target in (target for _, targets in own for target in targets):
            if target not in seen:
                add(target, depth + 1)
        yield None
        if len(graph) >= due:
            due *= 2
            if start in (won := _backwards(graph, goals, None, meter)):
                return won
    won = _backwards(graph, goals, None, meter)
    safe = {*graph, *goals}
    while start not in won and allows_loops and start in safe:
        if len(hopeful := _backwards(graph, goals, safe, meter)) == len(safe):
            return hopeful
        safe = set(hopeful)
    return won if start in won else None


def _backwards(
    graph: Mapping[Node, list[Move[Label, Node]]],
    goals: list[Node],
    safe: set[Node] | None,
    meter: Meter,
) -> dict[Node, Move[Label, Node] | None]:
    """Wins each node with a move whose ends are all won, or are all `safe` with one that is won."""
    watchers: dict[Node, list[tuple[Node, Move[Label, Node], list[int]]]] = {}
    for node, own in graph.items():
        meter.spend(1000 * len(own))
        for move in own:
            if safe is None or (node in safe and safe.issuperset(move[1])):
                missing = [len(move[1]) if safe is None else 1]
                for target in move[1]:
                    watchers.setdefault(target, []).append((node, move, missing))
    won: dict[Node, Move[Label, Node] | None] = dict.fromkeys(goals)
    order = list(goals)
    for target in order:
        for node, move, missing in watchers.get(target, ()):
            missing[0] -= 1
            if missing[0] == 0 and node not in won:
                won[node] = move
                order.append(node)
    return won
