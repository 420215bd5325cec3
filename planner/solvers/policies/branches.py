"""Turns a finished controller into a policy, whose edges test the state."""

from collections.abc import Sequence

from planner.model.plan import PolicyNode
from planner.model.policies import Described, laid_out
from planner.solvers.policies.controller import Node
from planner.solvers.policies.outcomes import Outcomes

_Known = dict[int, int]  # a fact for each of some variables


def nodes_from(root: Node) -> dict[Node, list[Node]]:
    """Returns each node that can be reached, with its targets."""
    graph, waiting = dict[Node, list[Node]](), [root]
    while waiting:
        if (node := waiting.pop()) not in graph:
            graph[node] = [target for target in node.targets if target is not None]
            waiting += graph[node]
    return graph


def policy_of(root: Node, outcomes: Outcomes) -> list[PolicyNode]:
    graph, sources = nodes_from(root), dict[Node, list[Node]]()
    for node, targets in graph.items():
        for target in targets:
            sources.setdefault(target, []).append(node)
    order = [node for node in graph if not node.step]
    rank = dict.fromkeys(order, 0)
    for node in order:
        for source in sources.get(node, ()):
            if source not in rank:
                rank[source] = rank[node] + 1
                order.append(source)

    def describe(node: Node) -> Described[Node]:
        if not node.step:
            return None
        nearest_first = sorted(enumerate(graph[node]), key=lambda pair: rank[pair[1]])
        edges = _edges(node, nearest_first, outcomes)
        tests = [
            ([t for fact in facts for t in outcomes.literals(fact)], to) for facts, to in edges
        ]
        return outcomes.name(node.step), tests

    return laid_out(root, describe)


def _edges(
    node: Node, targets: list[tuple[int, Node]], outcomes: Outcomes
) -> list[tuple[list[int], Node]]:
    """Returns tests that each lead to a node which is right for the state.

    If the outcomes can surely be told apart, a fact or two will do, and the nearest comes last.
    Otherwise a test has all that its target needs and an outcome decides. The nearest then comes
    first, so that its outcome is never taken for another.
    """
    unsure = {
        v for writes in node.writes for v, (_, why) in writes.items() if {*why} - {*node.needs}
    }
    written = {variable for writes in node.writes for variable in writes}
    known = [
        {v: node.needs[v] for v in written if v in node.needs and v not in unsure}
        | {v: fact for v, (fact, _) in writes.items() if v not in unsure}
        for writes in node.writes
    ]
    edges, last = [], targets[0][1]
    for outcome, target in reversed(targets):
        others = [known[each] for each, other in targets if other is not target]
        if target is not last:
            if (test := _telling_apart(known[outcome], others)) is None:
                break
            edges += [(test, target)] * ((test, target) not in edges)
    else:
        return [*edges, ([], last)]
    edges = []
    for _, target in targets:
        test = [
            f
            for v, f in sorted(target.needs.items())
            if v in written and any(k.get(v) != f for k in known)
        ]
        if not test or all(t is target for _, t in targets[len(edges) :]):
            return [*edges, ([], target)]
        edges.append((test, target))
    raise AssertionError("the last edge has no test")


def _telling_apart(own: _Known, others: Sequence[_Known]) -> list[int] | None:
    """Returns some of these facts, of which each of the others surely lacks one."""
    test = []
    while others:
        counts = {v: sum(each.get(v, fact) != fact for each in others) for v, fact in own.items()}
        if not any(counts.values()):
            return None
        test.append(fact := own[variable := max(sorted(counts), key=counts.__getitem__)])
        others = [each for each in others if each.get(variable, fact) == fact]
    return test
