"""Best-first width search on the schemas, as in Powerlifted (Corrêa and Seipp 2022)."""

from typing import TYPE_CHECKING

from planner.solvers.lifted.novelty import LiftedNovelty, Signatures
from planner.support.containers.arrays import IntList, Rows
from planner.support.containers.open_list import Alternation
from planner.support.containers.tables import RowTable

if TYPE_CHECKING:
    from planner.solvers.lifted.task import LiftedTask

_BY_WIDTH, _BY_REPEATS, _BY_RARITY = 0, 1, 2
_NOT_NOVEL, _MOST_REPEATS = 2, 3


class LiftedWidth:
    """A search that orders nodes by novelty, and then by unmet goals.

    A node stores the atoms in which its state differs from the initial one. Three queues take
    turns, with the measures of `LiftedNovelty`.

    A schema may have millions of applicable instances, so expansion is partial: it takes only
    `_share` of them. If there are more, the node is queued again, for eight times as many. An entry
    of a queue is twice the node, plus one in that case.

    If it `skips_twins`, it tries only one of several objects with the same signature. It is
    complete unless the matcher `has_skipped` any, since two hashes may agree by chance.
    """

    def __init__(self, task: "LiftedTask", skips_twins: bool) -> None:
        self.finished = False
        self.plan: list[list[int]] | None = None
        self._matcher, self._effects, self._state = task.matcher, task.effects, task.state
        self._meter = meter = task.meter
        self._first_successors = meter.tuning.first_successors
        self._states = RowTable(meter)
        self.differences = self._states.rows
        self._changes = Rows()  # for each new child of the node that is being expanded
        self._signatures = Signatures(self._state, self._matcher.schemas, task.goal)
        self._novelty = LiftedNovelty(self.differences, self._signatures, meter)
        self._matcher.signatures, self._matcher.skips_twins = self._signatures.whole, skips_twins
        self._open = Alternation(3, meter)
        self._actions = Rows([[0]])  # for each node, the one that leads to it
        self._parent, self._depth, self._share = IntList([-1]), IntList([0]), IntList([0])
        self._unmet = IntList([self._effects.unmet_tests()])
        self._goal_weight = IntList([0] * self._state.is_true.size)  # 1 to be true, -1 false
        self._loaded, self._goals = 0, len(task.goal) + self._matcher.schemas.goals.size
        for literal in task.goal:
            self._add_goal(literal)
        self._states.intern()
        self._push(_BY_WIDTH, 0, 0, 0)
        if self._unmet.items[0] == 0:
            self._succeed(0)

    def _add_goal(self, literal: int) -> None:
        self._goal_weight.items[literal >> 1] += -1 if literal & 1 else 1
        self._unmet.items[0] += 0 if self._state.holds(literal) else 1

    def advance(self, work: int) -> bool:
        """Searches for about this much work. Returns whether the search has finished."""
        until = self._meter.work + work
        while not self.finished and self._meter.work < until:
            entry = self._open.pop()
            self.finished = entry < 0
            if entry >= 0 and (entry & 1 or not self._share.items[entry >> 1]):
                self._expand(entry >> 1)
        return self.finished

    def _expand(self, node: int) -> None:
        matcher, is_partial = self._matcher, False
        self._load(node)
        self._meter.expanded += 1
        self._changes.clear()
        self._share.items[node] = max(
            self._first_successors, min(self._share.items[node], 2**27) * 8
        )
        for schema in range(matcher.schemas.actions):
            matcher.reset(schema)
            matcher.begin()
            share = self._share.items[node]
            while share >= 0 and not self.finished and matcher.next():
                share -= 1
                self._add_child(node)
            is_partial |= share < 0
        if self._changes.count and not self.finished:
            self._queue_children(node)
        if is_partial:
            self._push(_BY_WIDTH, _NOT_NOVEL, self._depth.items[node], 2 * node + 1)

    def _load(self, node: int) -> None:
        self._flip(self.differences, self._loaded)
        self._flip(self.differences, node)
        self._loaded = node
        self._effects.derive()

    def _flip(self, atoms: Rows, row: int) -> None:
        for k in range(atoms.start[row], atoms.start[row + 1]):
            self._state.toggle(atoms.items[k])
            self._signatures.toggle(atoms.items[k])
        self._meter.spend(50 + 40 * atoms.length(row))

    def _add_child(self, node: int) -> None:
        self._meter.generated += 1
        changed, child, unmet = self._effects.changed, self._parent.size, self._unmet.items[node]
        if not self._effects.find():
            return
        self._push_differences(node)
        if self._states.intern() != child:
            return
        for k in range(changed.size):
            atom = changed.items[k]
            self._changes.push(atom)
            if atom < self._goal_weight.size:
                unmet += self._goal_weight.items[atom] * (2 * self._state.is_true.items[atom] - 1)
        self._changes.end_row()
        self._matcher.save(self._actions)
        self._parent.push(node)
        self._depth.push(self._depth.items[node] + 1)
        self._unmet.push(unmet)
        self._share.push(0)
        if unmet == 0 and not self._matcher.schemas.goals.size:
            self._succeed(child)

    def _push_differences(self, parent: int) -> None:
        """Pushes the atoms that are either in the parent's or changed, but not both."""
        differences, changed = self.differences, self._effects.changed
        for k in range(differences.start[parent], differences.start[parent + 1]):
            if not changed.includes(differences.items[k]):
                differences.push(differences.items[k])
        for k in range(changed.size):
            if not differences.contains(parent, changed.items[k]):
                differences.push(changed.items[k])
        differences.sort_pending()
        self._meter.spend(60 + differences.length(parent) * (4 + changed.size))

    def _queue_children(self, node: int) -> None:
        """This comes after the matching, since the goal's tests need the state of each child."""
        changes, before = self._changes, self._effects.unmet_tests()
        for step in range(changes.count):
            child = self._parent.size - changes.count + step
            if self._matcher.schemas.goals.size:
                self._flip(changes, step)
                self._effects.derive()
                self._unmet.items[child] += self._effects.unmet_tests() - before
                self._flip(changes, step)
            unmet, depth = self._unmet.items[child], self._depth.items[child]
            if unmet == 0:
                self._succeed(child)
                return
            self._meter.evaluated += 1
            repeats = min(self._novelty.repeats(unmet, changes, step), _MOST_REPEATS)
            width = self._novelty.width(child, node, unmet, changes, step)
            self._push(_BY_WIDTH, width, depth, 2 * child)
            self._push(_BY_REPEATS, repeats, depth, 2 * child)
            self._push(_BY_RARITY, repeats, self._novelty.rarity(child, unmet), 2 * child)

    def _push(self, queue: int, novelty: int, tie: int, entry: int) -> None:
        rank = novelty * (self._goals + 1) + self._unmet.items[entry >> 1]
        self._open.queue(queue).push(rank, tie, entry)

    def _succeed(self, node: int) -> None:
        plan = []
        while node:
            plan.append(self._actions.row(node))
            node = self._parent.items[node]
        plan.reverse()
        self.plan, self.finished = plan, True
