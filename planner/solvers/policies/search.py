"""Finds a policy for outcomes that the agent sees, by one classical plan after another."""

from collections.abc import Generator, Iterator

from planner.grounding.task.assembly import starting_in
from planner.grounding.task.constants import DEAD_END
from planner.grounding.task.registry import StateRegistry
from planner.grounding.task.task import State, Task
from planner.model.plan import PolicyNode
from planner.model.solutions import Unsolvable
from planner.solvers.policies.branches import nodes_from, policy_of
from planner.solvers.policies.controller import Controller, Node
from planner.solvers.policies.exhaustive import winning_moves
from planner.solvers.policies.outcomes import Facts, Outcomes, Step
from planner.solvers.policies.safety import Safety
from planner.solvers.policies.sub_plans import sub_plan
from planner.support.containers.arrays import IntList
from planner.support.containers.graphs import is_cyclic, strong_components
from planner.support.meter import Meter


class PolicySearch:
    """Gives each open outcome a plan to the goal, or to a state that the policy covers already.

    An outcome without a plan is a dead end. Its step is ruled out, and all that relied on it goes.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._task, self._meter, self._outcomes = task, meter, Outcomes(task, meter)
        self._start = tuple(task.initial.tolist())
        self._controller, self._safety = (
            Controller(self._outcomes, meter),
            Safety(self._outcomes, meter),
        )

    def policy(self, strong: bool) -> Generator[None, None, list[PolicyNode]]:
        """Returns a policy, or raises Unsolvable. A `strong` one has no loop."""
        for step in self._outcomes.uncertain if strong else ():
            if any(map(self._does_nothing, step)):
                self._safety.require(step, frozenset())
        root = yield from self._closed_root(strong)
        graph = nodes_from(root)
        if strong and any(is_cyclic(each, graph) for each in strong_components(graph)):
            root = yield from self._without_loops()
        return policy_of(root, self._outcomes)

    def _does_nothing(self, action: int) -> bool:
        sure, needed = self._task.effect.row(action), self._task.precondition.row(action)
        return set(sure).issubset(needed) and not self._outcomes.conditional(action)

    def _closed_root(self, strong: bool) -> Generator[None, None, Node]:
        controller = self._controller
        while True:
            changes = controller.changes
            if (root := controller.match(self._start)) is None:
                if not (yield from self._cover(self._start, None)):
                    raise Unsolvable(self._why_none(strong))
                continue
            waiting, seen = [root], {root}
            while waiting:
                node = waiting.pop()
                for outcome, action in enumerate(node.step):
                    if not node.is_removed and node.targets[outcome] is None:
                        yield from self._close(node, outcome, action)
                new = [t for t in dict.fromkeys(node.targets) if t is not None and t not in seen]
                waiting += [] if node.is_removed else new
                seen.update(new)
            if controller.changes == changes:
                return root

    def _close(self, node: Node, outcome: int, action: int) -> Generator[None, None, None]:
        state, safety = self._outcomes.after(action, node.witness), self._safety
        if not safety.allows(node.step, node.witness):
            self._controller.remove(node)
        elif not (yield from self._cover(state, (node, outcome))):
            self._learn(action, node.witness, safety.context.dead_ends.vital_facts(state))
            self._controller.remove(node)

    def _cover(self, state: Facts, source: tuple[Node, int] | None) -> Generator[None, None, bool]:
        """Gives a state a node, and lets an outcome lead there. Returns False for a dead end."""
        yield None
        plan: list[int] | None = []
        while True:
            if self._controller.match(state) is None:
                expected = source and source[0].targets[source[0].main]
                if (plan := (yield from self._plan_from(state, expected))) is None:
                    return False
            path, end = self._controller.until_match(state, plan or ())
            if self._is_safe(path):
                self._controller.add(path, end, source)
                return True

    def _plan_from(
        self, state: Facts, expected: Node | None
    ) -> Generator[None, None, list[int] | None]:
        """Tries briefly to rejoin the policy where it was meant to go on, and then for the goal."""
        context, visits = self._safety.context, self._meter.tuning.rejoining_states
        if expected is not None:
            for goals in (sorted(expected.needs.values()), self._task.goal.tolist()):
                if (plan := context.short_plans.find(state, goals, visits)) is not None:
                    return plan
            if context.short_plans.finished:
                return None
        return (yield from sub_plan(starting_in(context.task, state), self._meter))

    def _is_safe(self, path: list[tuple[Facts, int]]) -> bool:
        """Learns from each plain dead end that is one outcome away from a path."""
        context, is_safe = self._safety.context, True
        for state, taken in path:
            step = self._outcomes.step_of(taken)
            for action in step:
                if action != taken and self._safety.allows(step, state):
                    vital = context.dead_ends.vital_facts(self._outcomes.after(action, state))
                    if vital is not None:
                        self._learn(action, state, vital)
                        is_safe = False
        return is_safe

    def _learn(self, action: int, before: Facts, vital: list[int] | None) -> None:
        self._meter.dead_ends += 1
        self._safety.learn(action, before, vital)
        if self._meter.trace.is_on:
            self._meter.trace.line(f"Dead end: {self._outcome_text(action, before)}.")

    def _outcome_text(self, action: int, before: Facts) -> str:
        outcomes, after = self._outcomes, self._outcomes.after(action, before)
        others = [outcomes.after(each, before) for each in outcomes.step_of(action)]
        own = [fact for v, fact in enumerate(after) if any(other[v] != fact for other in others)]
        names = [self._task.atom_name(fact) for fact in own]
        lost = (
            o[v]
            for o in others
            for v, f in enumerate(after)
            if f != o[v] and not self._task.atom_name(f)
        )
        literals = dict.fromkeys(
            [*filter(None, names), *(f"(not {self._task.atom_name(f)})" for f in lost)]
        )
        return f"{outcomes.name(outcomes.step_of(action))} may end with {' '.join(literals)}"

    def _why_none(self, strong: bool) -> str:
        if self._safety.fatal is None:
            return _ONLY_WITH_LOOPS if strong else "No outcomes of any steps reach the goal."
        loop = "a loop or " * strong
        outcome = self._outcome_text(*self._safety.fatal)
        opening = f"Every way to the goal risks {loop}a dead end."
        return f"{opening} For one, {outcome}, and then no policy is left."

    def _without_loops(self) -> Generator[None, None, Node]:
        context, outcomes, applicable = self._safety.context, self._outcomes, IntList()
        registry, buffer = StateRegistry(context.task, self._meter), State(context.task)

        def loaded(state: Facts) -> State:
            for variable, fact in enumerate(state):
                buffer.facts[variable] = fact
            registry.load(registry.insert(buffer), buffer)
            return buffer

        def estimate(state: Facts) -> int | None:
            distance = context.hff.evaluate(loaded(state))
            return None if distance == DEAD_END else max(distance, not context.task.is_goal(buffer))

        def moves(state: Facts) -> Iterator[tuple[Step, list[Facts]]]:
            self._meter.expanded += 1
            context.successors.collect(loaded(state), applicable)
            for step in dict.fromkeys(map(outcomes.step_of, applicable.tolist())):
                yield step, [outcomes.after(action, state) for action in step]

        won = yield from winning_moves(self._start, moves, estimate, False, self._meter)
        if won is None:
            raise Unsolvable(_ONLY_WITH_LOOPS)
        nodes = {s: Node(s, move[0] if move else (), 0, 0, outcomes) for s, move in won.items()}
        for state, move in won.items():
            nodes[state].needs = dict(enumerate(state))
            nodes[state].targets = [nodes[each] for each in move[1]] if move else []
        return nodes[self._start]


_ONLY_WITH_LOOPS = "No policy without a loop reaches the goal."
