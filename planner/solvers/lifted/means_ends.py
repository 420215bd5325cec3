"""Achieves one literal by means-ends analysis on the action schemas."""

from dataclasses import dataclass, field

from planner.solvers.lifted.backchaining import Backchainer
from planner.solvers.lifted.task import LiftedTask, Step
from planner.support.containers.arrays import Rows


@dataclass(slots=True)
class _Frame:
    """A literal to achieve. `start` is the length of the plan when the work on it began.

    `achieved` has the row and the literal of each precondition that has been pursued for it.
    """

    literal: int
    start: int
    achieved: list[tuple[int, int]] = field(default_factory=list)
    tries: int = 0


class MeansEnds:
    """Extends `plan`, and keeps the task's state at its end.

    It picks an action for the literal by a relaxed plan, achieves one false precondition of that,
    and then picks again. If achieving one precondition undoes another, it takes those steps back,
    and from then on achieves the two in the opposite order.
    """

    def __init__(self, task: LiftedTask) -> None:
        self.plan: list[Step] = []
        self.chainer = Backchainer(task.matcher, task.effects, task.meter)
        self._tuning = task.meter.tuning
        self.changes: list[list[int]] = []  # beside the plan
        self._task, self._state, self._matcher = task, task.state, task.matcher
        self._rank = [0] * task.matcher.schemas.rows.count
        self._stack: list[_Frame] = []

    def pursue(self, literal: int) -> None:
        self.chainer.make_room()
        self.chainer.is_pursued.items[literal] = 1
        self._stack.append(_Frame(literal, len(self.plan)))

    @property
    def is_busy(self) -> bool:
        return bool(self._stack)

    def step(self) -> bool:
        """Works on the top literal of the stack. On failure, empties it and returns False."""
        frame, holds = self._stack[-1], self._state.holds
        self._task.meter.spend(1000)
        if holds(frame.literal):
            self._pop()
            return True
        self._learn_order(frame)
        frame.tries += 1
        action = (
            self._supporter(frame.literal) if frame.tries <= self._tuning.means_ends_tries else -1
        )
        if action < 0:
            self.give_up()
            return False
        if missing := self.chainer.missing(action):
            _, row, literal = max(missing, key=lambda each: (self._rank[each[1]], each[0]))
            frame.achieved.append((row, literal))
            self.chainer.needs.items[literal] += 1
            self.pursue(literal)
        else:
            self.apply(self.chainer.actions, action)
        return True

    def give_up(self) -> None:
        while self._stack:
            self._pop()

    def _pop(self) -> None:
        frame = self._stack.pop()
        self.chainer.is_pursued.items[frame.literal] = 0
        self._forget_achieved(frame)

    def _forget_achieved(self, frame: _Frame) -> None:
        for _, literal in frame.achieved:
            self.chainer.needs.items[literal] -= 1
        frame.achieved.clear()

    def _learn_order(self, frame: _Frame) -> None:
        if len(frame.achieved) < 2:
            return
        (earlier, undone), (later, _) = frame.achieved[-2:]
        schema_of, rank = self._matcher.schemas.schema_of.items, self._rank
        is_news = (
            schema_of[earlier] == schema_of[later]
            and rank[later] <= rank[earlier] < self._tuning.most_precondition_rank
        )
        if is_news and earlier != later and not self._state.holds(undone):
            rank[later] = rank[earlier] + 1
            self.undo(frame.start)
            self._forget_achieved(frame)

    def _supporter(self, literal: int) -> int:
        chainer, work = self.chainer, self._tuning.backchaining_work
        until = self._task.meter.work + work
        for width in range(self._tuning.backchaining_widenings + 1):
            action = chainer.supporter(literal, width, True, work)
            if action < 0 and chainer.has_spared:
                action = chainer.supporter(literal, width, False, work)
            if action >= 0 or not chainer.is_partial or self._task.meter.work >= until:
                break
        return action

    def achieve_at_once(self, literal: int) -> None:
        """Achieves a literal by one applicable action that undoes no settled goal, if any does."""
        action = self.chainer.supporter(literal, 0, True, 0)
        if action >= 0 and not self.chainer.missing(action):
            self.apply(self.chainer.actions, action)

    def apply(self, actions: Rows, action: int) -> None:
        """Applies an action, and pops the stack past each literal that it has achieved."""
        self._matcher.load(actions, action)
        self._task.effects.find()
        self.plan.append(actions.row(action))
        if self._task.meter.trace.is_on:
            [name] = self._task.names(self.plan[-1:])
            self._task.meter.trace.line(f"  Step {len(self.plan)}: {name}")
        self.changes.append(self._task.effects.changed.tolist())
        for atom in self.changes[-1]:
            self._state.toggle(atom)
        if not self._task.lifted.is_strips:  # what was dead may have waited for a test
            self._task.effects.derive()
            self.chainer.forget_dead_ends()
        self.chainer.make_room()
        for atom in self.changes[-1]:
            gained = 2 * atom + (not self._state.holds(2 * atom))
            while self.chainer.is_pursued.items[gained]:
                self._pop()

    def undo(self, length: int) -> None:
        """Takes back steps until the plan has this length."""
        self.chainer.forget_dead_ends()
        while len(self.plan) > length:
            self.plan.pop()
            for atom in self.changes.pop():
                self._state.toggle(atom)
        self._task.effects.derive()
