"""Directed graphs, given as the successors of each node. Nothing here recurses."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable(starts: Iterable[Node], successors: Mapping[Node, Iterable[Node]]) -> set[Node]:
    """Returns these nodes, and all that they lead to."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        for node in successors.get(waiting.pop(), ()):
            if node not in found:
                found.add(node)
                waiting.append(node)
    return found


def is_cyclic(component: list[Node], successors: Mapping[Node, Iterable[Node]]) -> bool:
    """Returns whether a strongly connected component has a cycle."""
    return len(component) > 1 or component[0] in successors[component[0]]


def strong_components(successors: Mapping[Node, Iterable[Node]]) -> list[list[Node]]:
    """Returns the strongly connected components, each after those it leads to (Tarjan 1972).

    The nodes are the keys. A successor that is not a key is passed over.
    """
    components: list[list[Node]] = []
    stack: list[Node] = []
    lowest: dict[Node, int] = {}  # the lowest place on the stack that a node is known to reach
    done = len(successors)  # the value of a node that has left the stack
    for root in successors:
        if root in lowest:
            continue
        lowest[root] = 0
        stack.append(root)
        path = [(root, 0, iter(successors[root]))]
        while path:
            node, place, unseen = path[-1]
            for successor in unseen:
                if successor in lowest:
                    lowest[node] = min(lowest[node], lowest[successor])
                elif successor in successors:
                    lowest[successor] = len(stack)
                    path.append((successor, len(stack), iter(successors[successor])))
                    stack.append(successor)
                    break
            else:
                path.pop()
                if lowest[node] == place:
                    components.append(stack[place:])
                    lowest.update(dict.fromkeys(stack[place:], done))
                    del stack[place:]
                else:
                    parent = path[-1][0]
                    lowest[parent] = min(lowest[parent], lowest[node])
    return components
