"""Reaches the goals of a lifted task one at a time, by means-ends analysis. It may fail."""

from collections import Counter, deque
from collections.abc import Generator, Iterator

from planner.solvers.lifted.goal_order import LiftedGoalOrder
from planner.solvers.lifted.means_ends import MeansEnds
from planner.solvers.lifted.task import LiftedTask, Step
from planner.support.containers.arrays import Rows

_Work = Generator[None, None, bool]  # it yields between slices, and returns whether it succeeded


class LiftedAgenda:
    """Works through a goal agenda, and starts again with another strategy if that fails.

    A goal is *ready* when all goals ordered before it are settled. It is *settled* once it is
    reached in its turn. After a failure, the next attempt adds one of these:

    - If a settled goal that others come after was undone, it first achieves the `clearing` atoms of
      all goals. In Blocksworld, that takes the towers apart.
    - If a goal could not be reached, the goals with the same achievers go first, since they may
      need a scarce resource.
    - If that does not help, it applies each harmless action as soon as it is applicable.
    """

    def __init__(self, task: LiftedTask) -> None:
        self._task, self._goals, self._state = task, task.goal, task.state
        self._order = order = LiftedGoalOrder(task.lifted, task.meter)
        self._enabled_by = {
            task.literal(atom) >> 1: goals for atom, goals in order.enablers.items()
        }
        self._position_of = {goal >> 1: position for position, goal in enumerate(task.goal)}
        self._solver = MeansEnds(task)
        self._tuning = task.meter.tuning
        self._sequence = list(range(len(task.goal)))
        self._clears_first = False
        self._harmless: list[int] = []  # the schemas to apply at once
        self._failed = 0
        self._has_broken_chain = self._has_lost_goal = False

    def plans(self) -> Iterator[list[Step] | None]:
        """Yields None between slices of work, and last the plan, if it finds one."""
        if not self._goals:
            yield from [[]] * (not self._task.effects.unmet_tests())
            return
        promotions, retries = 0, self._tuning.lifted_retries
        while not (yield from self._attempt()):
            self._solver.undo(0)
            if self._has_lost_goal and "order" in retries:
                continue  # the solver has learnt an order, which it does only so often
            if self._has_broken_chain and not self._clears_first and "clearing" in retries:
                self._clears_first = True
            elif promotions < self._tuning.lifted_promotions and self._promote(self._failed):
                promotions += 1
            elif "harmless" in retries and not self._harmless:
                self._harmless = list(self._harmless_schemas())
                if not self._harmless:
                    return
            else:
                return
        yield self._solver.plan

    def _attempt(self) -> _Work:
        self._has_broken_chain = self._has_lost_goal = False
        trace = self._task.meter.trace
        trace.line("The agenda starts from the initial state.")
        self._take_harmless_steps()
        for _ in range(self._tuning.lifted_rounds):
            self._begin_round()
            if self._clears_first and not (yield from self._clear_the_way()):
                return False
            for position in self._agenda():
                self._failed = position
                if trace.is_on:
                    trace.line(f"Next goal: {self._task.goal_text(position)}")
                if not (yield from self._achieve(self._goals[position], True)):
                    return False
                self._settle(position)
            if all(map(self._state.holds, self._goals)):
                return not self._task.effects.unmet_tests()
        return False

    def _begin_round(self) -> None:
        self._solver.chainer.make_room()
        self._is_settled = self._solver.chainer.is_settled
        self._done = [False] * len(self._goals)
        self._waiting = Counter(other for later in self._order.later for other in later)
        self._ready = deque(each for each in self._sequence if not self._waiting[each])
        for goal in self._goals:
            self._is_settled.items[goal] = 0
        for position in list(self._ready):
            self._settle(position)

    def _agenda(self) -> Iterator[int]:
        """Yields the ready goals. If a cycle in the order leaves none ready, it yields another."""
        for fallback in self._sequence:
            while not self._done[fallback]:
                position = self._ready.popleft() if self._ready else fallback
                if not self._done[position]:
                    yield position

    def _settle(self, position: int) -> None:
        waiting = [position]
        while waiting:
            position = waiting.pop()
            if not self._done[position] and self._state.holds(self._goals[position]):
                self._done[position] = True
                self._is_settled.items[self._goals[position]] = 1
                for other in self._order.later[position]:
                    self._waiting[other] -= 1
                    if not self._waiting[other]:
                        self._ready.append(other)
                        waiting.append(other)

    def _clear_the_way(self) -> _Work:
        """Achieves the `clearing` atoms. It takes no goal on the way, which could block others."""
        for position in self._sequence:
            for atom in () if self._done[position] else self._order.clearing[position]:
                if not (yield from self._achieve(self._task.literal(atom), False)):
                    return False
        return True

    def _achieve(self, literal: int, takes_goals: bool) -> _Work:
        solver, steps = self._solver, 0
        solver.pursue(literal)
        while solver.is_busy:
            length, steps = len(solver.plan), steps + 1
            if not solver.step():
                return False
            if len(solver.plan) > length:
                self._follow_up(solver.changes[-1], takes_goals)
            elif len(solver.plan) < length:
                settled = (goal for goal in self._goals if self._is_settled.items[goal])
                self._has_lost_goal = not all(map(self._state.holds, settled))
            if self._has_lost_goal or (self._has_broken_chain and not self._clears_first):
                solver.give_up()
                return False
            if steps % self._tuning.lifted_steps_in_a_slice == 0:
                yield None
        yield None
        return True

    def _follow_up(self, changed: list[int], takes_goals: bool) -> None:
        """Notes the goals that a step has undone, and reaches any ready one that it has enabled."""
        for atom in changed:
            position = self._position_of.get(atom)
            if position is not None and self._is_settled.items[self._goals[position]]:
                self._is_settled.items[self._goals[position]] = 0
                self._has_broken_chain |= bool(self._order.later[position])
            if takes_goals and self._state.holds(2 * atom):
                for other in self._enabled_by.get(atom, ()):
                    self._take_if_ready(other)
        self._take_harmless_steps()

    def _take_if_ready(self, position: int) -> None:
        goal = self._goals[position]
        if not (self._done[position] or self._waiting[position] or self._state.holds(goal)):
            self._solver.achieve_at_once(goal)
            self._settle(position)

    def _take_harmless_steps(self) -> None:
        matcher = self._task.matcher
        for schema in self._harmless:
            matcher.reset(schema)
            matcher.begin()
            while matcher.next():
                found = Rows()
                self._solver.apply(found, matcher.save(found))
                matcher.reset(schema)
                matcher.begin()

    def _harmless_schemas(self) -> Iterator[int]:
        """Yields the schemas that consume a precondition, and delete only what is safe to lose.

        An atom is safe to lose if no other schema needs it and no schema adds it.
        """
        lifted = self._task.lifted
        for number, action in enumerate(lifted.actions if lifted.is_strips else ()):
            deleted = [each._replace(positive=True) for each in action.effects if not each.positive]
            rivals = [
                (each, a) for a in lifted.actions if a is not action for each in a.precondition
            ]
            self._task.meter.spend(300 * len(rivals) * len(deleted))
            if any(atom in action.precondition for atom in deleted) and not any(
                lifted.may_be_achieved(atom, action)
                or any(lifted.may_be_same(atom, action, *rival) for rival in rivals)
                for atom in deleted
            ):
                yield number

    def _promote(self, failed: int) -> bool:
        """Moves goals with the same achievers as `failed` to the front. Tells if any moved."""
        kind, before = self._kind(failed), self._sequence
        self._sequence = sorted(before, key=lambda position: self._kind(position) != kind)
        return self._sequence != before

    def _kind(self, position: int) -> list[int]:
        """Returns the effects that can achieve a goal, as far as the static atoms tell."""
        matcher, goal = self._task.matcher, self._goals[position]
        schemas, effects = matcher.schemas, []
        for effect in schemas.writers.row(2 * self._state.atoms.row(goal >> 1)[0] + (goal & 1)):
            matcher.reset(schema := schemas.schema_of.items[effect])
            first = schemas.first_row.items[schema]
            for row, each in enumerate(self._task.lifted.achievers[schema].precondition, first):
                matcher.is_skipped[row] = each.predicate in self._task.lifted.fluents
            if matcher.unify(effect, goal >> 1):
                effects += [effect] * matcher.has_binding()
        return effects
