"""Splits the variables of a STRIPS task into a centre, and leaves that touch only the centre."""

from collections.abc import Iterator
from itertools import product
from math import prod

from planner.grounding.task.task import Task
from planner.support.containers.arrays import IntList, Rows
from planner.support.meter import Meter

Leaf = frozenset[int]  # its variables


def leaves_of(task: Task, meter: Meter) -> list[Leaf]:
    """Returns leaves of which none has an action that reads another. It tries to find many.

    A candidate is the set of variables that some action changes. Those in the fewest conflicts go
    first.
    """
    variable_of, first, reads = (
        task.variable_of.tolist(),
        task.first_fact.tolist(),
        dict[Leaf, set[int]](),
    )
    for action in range(task.actions):
        meter.spend(1500)
        changed = frozenset(variable_of[fact] for fact in task.effect.row(action))
        reads.setdefault(changed, set(changed)).update(
            variable_of[f] for f in task.precondition.row(action)
        )
    sizes = {each: prod(first[v + 1] - first[v] for v in each) for each in reads if each}
    candidates = [
        each for each, size in sizes.items() if size <= meter.tuning.most_states_of_a_leaf
    ]
    holders: dict[int, list[Leaf]] = {}
    for each in candidates:
        for variable in each:
            holders.setdefault(variable, []).append(each)
    if (
        sum(len(holders.get(v, ())) for c in candidates for v in reads[c])
        > meter.tuning.most_conflicts
    ):
        return []
    conflicts = {each: set[Leaf]() for each in candidates}
    for each in candidates:
        for other in (o for variable in reads[each] for o in holders.get(variable, ())):
            meter.spend(200)
            conflicts[each].add(other)
            conflicts[other].add(each)
    leaves, barred, room = [], set[Leaf](), meter.tuning.most_leaf_states
    for each in sorted(candidates, key=lambda c: (len(conflicts[c]), -len(c))):
        if each not in barred and sizes[each] <= room:
            leaves.append(each)
            barred |= conflicts[each]
            room -= sizes[each]
    return leaves


class Factoring:
    """Numbers the states of all leaves in one range. Leaf k has those from `first_state[k]`.

    A *leaf action* changes one leaf, and reads only that and the centre. `moves` has for each leaf
    state pairs of such an action and its target. The others are `centre_actions`. For each of
    those, `touched` has the leaves that it reads or changes, and `images` has a row for each of
    them: the state that each of the leaf's states becomes, or -1 if it lacks the precondition.
    """

    def __init__(self, task: Task, leaves: list[Leaf], meter: Meter) -> None:
        self._task, self._meter, self._variable_of = task, meter, task.variable_of.tolist()
        first = task.first_fact.tolist()
        self._leaf_of = {variable: k for k, leaf in enumerate(leaves) for variable in leaf}
        self._states = [
            list(product(*(range(first[v], first[v + 1]) for v in sorted(leaf)))) for leaf in leaves
        ]
        every = [facts for states in self._states for facts in states]
        self._number = {facts: number for number, facts in enumerate(every)}
        self.facts = Rows(every)
        self.first_state = IntList([*(self._number[each[0]] for each in self._states), len(every)])
        start, goal = set(task.initial.tolist()), task.goal.tolist()
        self.is_initial = IntList(start.issuperset(facts) for facts in every)
        self.is_goal = IntList(
            set(facts).issuperset(self._of_leaf(goal, k))
            for k, states in enumerate(self._states)
            for facts in states
        )
        self.centre_goal = IntList(self._of_leaf(goal, None))
        self.centre_precondition, self.centre_effect = (
            Rows(self._of_leaf(rows.row(action), None) for action in range(task.actions))
            for rows in (task.precondition, task.effect)
        )
        self._divide_actions()

    def _of_leaf(self, facts: list[int], leaf: int | None) -> list[int]:
        return [fact for fact in facts if self._leaf_of.get(self._variable_of[fact]) == leaf]

    def _divide_actions(self) -> None:
        task, moves = self._task, [list[int]() for _ in range(self.facts.count)]
        centre, touched, images = list[int](), list[list[int]](), list[list[int]]()
        for action in range(task.actions):
            facts = task.precondition.row(action) + task.effect.row(action)
            owners = (self._leaf_of.get(self._variable_of[fact]) for fact in facts)
            leaves = sorted({each for each in owners if each is not None})
            if len(leaves) == 1 and not self.centre_effect.length(action):
                first = self.first_state.items[leaves[0]]
                for source, target in enumerate(self._images(action, leaves[0]), first):
                    if target not in (-1, source):
                        moves[source] += action, target
            else:
                centre.append(action)
                touched.append(leaves)
                images += (list(self._images(action, leaf)) for leaf in leaves)
        self.moves, self.centre_actions = Rows(moves), IntList(centre)
        self.touched, self.images = Rows(touched), Rows(images)

    def _images(self, action: int, leaf: int) -> Iterator[int]:
        variable_of, needed = (
            self._variable_of,
            set(self._of_leaf(self._task.precondition.row(action), leaf)),
        )
        made = {variable_of[fact]: fact for fact in self._task.effect.row(action)}
        self._meter.spend(3000 + 100 * len(self._states[leaf]))
        for facts in self._states[leaf]:
            if needed.issubset(facts):
                yield self._number[tuple([made.get(variable_of[f], f) for f in facts])]
            else:
                yield -1
