"""Best-first width search on the schemas, as in Powerlifted (Corrêa and Seipp 2022)."""

from planner.solvers.lifted.state import Matcher
from planner.support.containers.arrays import IntList, Rows
from planner.support.containers.open_list import OpenList
from planner.support.containers.tables import RowTable, TupleTable
from planner.support.meter import Meter

_NOT_NOVEL = 2


class LiftedWidth:
    """A complete search that orders nodes by novelty, then by unmet goals, then by depth.

    A node stores the atoms in which its state differs from the initial one. It is novel if it has
    such an atom, or a pair of them, that no node with as many unmet goals has had.

    A schema may have millions of applicable instances, so expansion is partial: it takes only
    `_share` of them. If there are more, the node is queued again, for eight times as many.
    """

    def __init__(self, matcher: Matcher, goal: list[int], meter: Meter) -> None:
        self.finished = False
        self._longest_for_pairs = meter.tuning.longest_for_pairs
        self._first_successors = meter.tuning.first_successors
        self.plan: list[list[int]] | None = None
        self._states = RowTable(meter)
        self.differences = self._states.rows
        self._matcher, self._state, self._meter = matcher, matcher.state, meter
        self._open = OpenList(meter)
        self._seen = TupleTable(3, meter)  # unmet goals, and a pair of atoms
        self._most_seen = meter.tuning.novelty_words // 8
        self._actions = Rows([[0]])  # for each node, the one that leads to it
        self._parent, self._depth, self._unmet = IntList([-1]), IntList([0]), IntList([0])
        self._share = IntList([self._first_successors])
        self._goal_weight = IntList([0] * matcher.state.is_true.size)  # 1 to be true, -1 false
        self._loaded, self._goals = 0, len(goal)
        for literal in goal:
            self._add_goal(literal)
        self._states.intern()
        self._open.push(0, 0, 0)
        if self._unmet.items[0] == 0:
            self._succeed(0)

    def _add_goal(self, literal: int) -> None:
        self._goal_weight.items[literal >> 1] += -1 if literal & 1 else 1
        self._unmet.items[0] += 0 if self._state.holds(literal) else 1

    def advance(self, work: int) -> bool:
        """Searches for about this much work. Returns whether the search has finished."""
        until = self._meter.work + work
        while not self.finished and self._meter.work < until:
            if self._open.size:
                self._expand(self._open.pop())
            else:
                self.finished = True
        return self.finished

    def _expand(self, node: int) -> None:
        matcher, is_partial = self._matcher, False
        self._toggle(self._loaded)
        self._toggle(node)
        self._loaded = node
        self._meter.expanded += 1
        for schema in range(matcher.schemas.count):
            matcher.reset(schema)
            matcher.begin()
            share = self._share.items[node]
            while share >= 0 and not self.finished and matcher.next():
                share -= 1
                self._add_child(node)
            is_partial |= share < 0
        if is_partial:
            self._share.items[node] = min(self._share.items[node], 2**27) * 8
            self._push(node, _NOT_NOVEL)

    def _toggle(self, node: int) -> None:
        for k in range(self.differences.start[node], self.differences.start[node + 1]):
            self._state.toggle(self.differences.items[k])
        self._meter.spend(50 + 20 * self.differences.length(node))

    def _add_child(self, node: int) -> None:
        self._matcher.find_changes()
        self._meter.generated += 1
        changed, child, unmet = self._matcher.changed, self._parent.size, self._unmet.items[node]
        self._push_differences(node)
        if self._states.intern() != child:
            return
        for k in range(changed.size):
            atom = changed.items[k]
            if atom < self._goal_weight.size:
                unmet += self._goal_weight.items[atom] * (2 * self._state.is_true.items[atom] - 1)
        self._matcher.save(self._actions)
        self._parent.push(node)
        self._depth.push(self._depth.items[node] + 1)
        self._unmet.push(unmet)
        self._share.push(self._first_successors)
        if unmet == 0:
            self._succeed(child)
        else:
            self._push(child, self._novelty(child, node))

    def _push_differences(self, parent: int) -> None:
        """Pushes the atoms that are either in the parent's or changed, but not both."""
        differences, changed = self.differences, self._matcher.changed
        for k in range(differences.start[parent], differences.start[parent + 1]):
            if not changed.includes(differences.items[k]):
                differences.push(differences.items[k])
        for k in range(changed.size):
            if not differences.contains(parent, changed.items[k]):
                differences.push(changed.items[k])
        differences.sort_pending()
        self._meter.spend(60 + differences.length(parent) * (4 + changed.size))

    def _novelty(self, node: int, parent: int) -> int:
        rows, changed, novelty = self.differences, self._matcher.changed, _NOT_NOVEL
        uses_pairs = (
            rows.length(node) <= self._longest_for_pairs and self._seen.count < self._most_seen
        )
        for i in range(changed.size):
            atom = changed.items[i]
            if rows.contains(parent, atom):
                continue
            if self._is_unseen(node, atom, atom):
                novelty = 0
            for k in range(rows.start[node], rows.start[node + 1] if uses_pairs else 0):
                if self._is_unseen(node, min(atom, rows.items[k]), max(atom, rows.items[k])):
                    novelty = min(novelty, 1)
        self._meter.evaluated += 1
        self._meter.spend(10 * changed.size * (rows.length(node) if uses_pairs else 1))
        return novelty

    def _is_unseen(self, node: int, one: int, other: int) -> bool:
        seen, before = self._seen, self._seen.count
        seen.key[0], seen.key[1], seen.key[2] = self._unmet.items[node], one, other
        return seen.intern() == before

    def _push(self, node: int, novelty: int) -> None:
        major = novelty * (self._goals + 1) + self._unmet.items[node]
        self._open.push(major, self._depth.items[node], node)

    def _succeed(self, node: int) -> None:
        plan = []
        while node:
            plan.append(self._actions.row(node))
            node = self._parent.items[node]
        plan.reverse()
        self.plan, self.finished = plan, True
