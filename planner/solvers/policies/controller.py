"""A policy as it grows: a graph of steps on partial states (Muise, McIlraith and Beck 2024)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from planner.solvers.policies.outcomes import Facts, Outcomes, Step
from planner.support.meter import Meter


class Node:
    """A step, or with none a goal, for each state that has the facts that it `needs`.

    They are those of its `witness`, by variable. Its `main` outcome leads on towards a goal.
    """

    def __init__(self, witness: Facts, step: Step, main: int, bit: int, outcomes: Outcomes) -> None:
        self.witness, self.step, self.main, self.bit = witness, step, main, bit
        self.writes = [outcomes.writes(action, witness) for action in step]
        self.needs: dict[int, int] = {}
        self.targets: list[Node | None] = [None] * len(step)
        self.sources: dict[tuple[Node, int], None] = {}
        self.depth, self.is_removed = 0, False

    def main_line(self) -> "Iterator[Node]":
        node: Node | None = self
        while node is not None:
            yield node
            node = node.targets[node.main] if node.step else None


class Controller:
    """Keeps two things true. Main outcomes lead from each node to a goal. And an outcome with a
    target leads from every state that its node is for to one that the target is for.

    So each new edge is regressed, which makes the nodes before it need more. An edge whose witness
    no longer fits is opened again, or if it is a main one, gets a copy of its old way.
    """

    def __init__(self, outcomes: Outcomes, meter: Meter) -> None:
        self._outcomes, self._meter, self._goal = outcomes, meter, outcomes.task.goal.tolist()
        self._nodes: list[Node] = []
        self._present = 0  # this and the next two are sets of nodes, as bits
        self._needing_variable, self._needing_fact = dict[int, int](), defaultdict[int, int](int)
        self._unfit: dict[Node, None] = {}  # their main edges
        self.changes = 0

    def match(self, state: Facts, avoiding: Node | None = None) -> Node | None:
        """Returns the node for a state that is nearest to a goal, on a way that avoids a node."""
        is_goal, reasons = self._outcomes.reasons(self._goal, state)
        fitting, needing = self._present, self._needing_fact
        self._meter.spend(100 * len(self._needing_variable))
        for variable, nodes in self._needing_variable.items():
            if not (fitting := fitting & ~(nodes ^ needing[state[variable]])):
                break
        found = []
        while fitting:
            found.append(self._nodes[fitting.bit_length() - 1])
            fitting ^= found[-1].bit
        found.sort(key=lambda node: node.depth)
        if is_goal and not (found and not found[0].step):
            self._require(node := self._new_node(state, (), 0), reasons)
            return node
        return next((n for n in found if avoiding is None or avoiding not in n.main_line()), None)

    def _new_node(self, state: Facts, step: Step, main: int) -> Node:
        self._nodes.append(node := Node(state, step, main, 1 << len(self._nodes), self._outcomes))
        self._present |= node.bit
        return node

    def until_match(
        self, state: Facts, plan: Iterable[int], avoiding: Node | None = None
    ) -> tuple[list[tuple[Facts, int]], Node]:
        """Follows a plan up to a state that has a node. Returns the way there, and the node."""
        path, actions = [], iter(plan)
        while (node := self.match(state, avoiding)) is None:
            path.append((state, action := next(actions)))
            state = self._outcomes.after(action, state)
        return path, node

    def add(
        self, path: list[tuple[Facts, int]], end: Node, source: tuple[Node, int] | None
    ) -> None:
        """Adds nodes for a path that leads to a node, and lets an open outcome lead to them."""
        self._add(path, end, source)
        while self._unfit:
            node, _ = self._unfit.popitem()
            plan = [each.step[each.main] for each in node.main_line() if each.step]
            state = self._outcomes.after(plan[0], node.witness)
            self._add(*self.until_match(state, plan[1:], avoiding=node), (node, node.main))

    def _add(
        self, path: list[tuple[Facts, int]], end: Node, source: tuple[Node, int] | None
    ) -> None:
        self.changes += 1
        for state, action in reversed(path):
            step, precondition = self._outcomes.step_of(action), self._outcomes.task.precondition
            node = self._new_node(state, step, step.index(action))
            node.depth = end.depth + 1
            self._require(node, self._outcomes.reasons(precondition.row(action), state)[1])
            self._connect(node, node.main, end)
            end = node
        if source is not None:
            self._connect(*source, end)

    def _connect(self, node: Node, outcome: int, target: Node) -> None:
        node.targets[outcome], target.sources[node, outcome] = target, None
        self._require(node, self._regressed(node, outcome, target.needs) or ())

    def _regressed(self, node: Node, outcome: int, needs: dict[int, int]) -> list[int] | None:
        """Returns the variables that make an outcome give these facts, or None if it does not."""
        writes, witness, variables = node.writes[outcome], node.witness, list[int]()
        self._meter.spend(1000 + 100 * len(needs))
        for variable, needed in needs.items():
            fact, reasons = writes.get(variable) or (witness[variable], (variable,))
            if fact != needed:
                return None
            variables += reasons
        return variables

    def _require(self, node: Node, variables: Iterable[int]) -> None:
        waiting = {node: set(variables)}
        while waiting:
            node, more = waiting.popitem()
            new = {variable: node.witness[variable] for variable in more.difference(node.needs)}
            node.needs |= new
            for variable, fact in new.items():
                self._needing_variable[variable] = (
                    self._needing_variable.get(variable, 0) | node.bit
                )
                self._needing_fact[fact] |= node.bit
            for source, outcome in list(node.sources) if new else ():
                if (regressed := self._regressed(source, outcome, new)) is not None:
                    waiting.setdefault(source, set()).update(regressed)
                    continue
                del node.sources[source, outcome]
                if outcome == source.main:
                    self._unfit[source] = None
                else:
                    source.targets[outcome] = None

    def remove(self, node: Node) -> None:
        """Removes a node, and each whose main line goes through it."""
        self.changes += 1
        doomed = [node]
        for each in doomed:
            each.is_removed, self._present = True, self._present & ~each.bit
            for outcome, target in enumerate(each.targets):
                if target is not None:
                    target.sources.pop((each, outcome), None)
            for source, outcome in each.sources:
                source.targets[outcome] = None
                if outcome == source.main:
                    doomed.append(source)
