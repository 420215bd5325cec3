"""Goal-stack planning, the strategy of STRIPS (Fikes and Nilsson 1971)."""

from collections.abc import Iterator
from typing import NamedTuple, assert_never

from planner.grounding.task.strips import StripsTask, holds
from planner.heuristics.relaxation.relaxed_costs import RelaxedCosts, RelaxedRule
from planner.model.solutions import GaveUp
from planner.search.context import SearchContext
from planner.search.streams import SearchResult, Stream
from planner.support.trace import listed


class Goal(NamedTuple):
    literal: int


class CompoundGoal(NamedTuple):
    """A conjunction of goals. `failed_in` has the states in which it was found false."""

    literals: tuple[int, ...]
    failed_in: tuple[frozenset[int], ...] = ()


class Operator(NamedTuple):
    action: int
    purpose: int  # the literal that it is there to give


StackItem = Goal | CompoundGoal | Operator


class StackState(NamedTuple):
    """A node of the search. The stack's top is its first item, and `note` says what led here."""

    state: frozenset[int]
    stack: tuple[StackItem, ...]
    plan: tuple[int, ...]
    note: str


class GoalStack:
    """Searches depth first over two choices: the action for a goal, and the order of a conjunction.

    Two loops are cut. A goal may not be pursued for the sake of itself, and a conjunction may not
    fail twice in the same state.
    """

    def __init__(self, context: SearchContext, strips: StripsTask) -> None:
        self._strips = strips
        self._action_name = context.task.action_name
        self._meter = context.meter
        rules = [RelaxedRule(action.preconditions, action.effects, 1) for action in strips.actions]
        self._relaxed = RelaxedCosts(rules, context.meter)

    def run(self) -> Stream:
        strips, trace = self._strips, self._meter.trace
        choices = [iter([StackState(strips.initial, _wanted(strips.goal), (), "Start")])]
        dead_ends, is_backtracking = 0, False
        while choices and dead_ends < self._meter.tuning.goal_stack_dead_ends:
            current = next(choices[-1], None)
            if current is None:
                choices.pop()
                dead_ends += not is_backtracking
                is_backtracking = True
                continue
            if trace.is_on:
                self._show(current, len(choices), is_backtracking)
            if not current.stack:
                yield SearchResult(list(current.plan))
                return
            is_backtracking = False
            choices.append(self._options(current))
            self._meter.expanded += 1
            self._meter.spend(2000)
            yield None
        why = f"met {dead_ends:,} dead ends" if choices else "ran out of choices"
        raise GaveUp(f"Goal-stack planning {why}. It is incomplete, so there may yet be a plan.")

    def _options(self, current: StackState) -> Iterator[StackState]:
        state, (top, *below), plan, _ = current
        match top:
            case Operator(action):
                after = self._strips.actions[action].applied_to(state)
                yield StackState(
                    after, (*below,), (*plan, action), self._applied(action, state, after)
                )
            case Goal(literal) if holds(literal, state):
                yield StackState(state, (*below,), plan, f"{self._item(top)} holds")
            case Goal(literal):
                pursued = {item.purpose for item in below if isinstance(item, Operator)}
                for action in self._achievers(literal, state, pursued):
                    preconditions = _wanted(self._strips.actions[action].preconditions)
                    note = f"Choose {self._action_name(action)} for {self._item(top)}"
                    yield StackState(
                        state, (*preconditions, Operator(action, literal), *below), plan, note
                    )
            case CompoundGoal(literals) if all(holds(each, state) for each in literals):
                yield StackState(state, (*below,), plan, "The conjunction holds")
            case CompoundGoal(literals, failed_in) if state not in failed_in:
                again = CompoundGoal(literals, (*failed_in, state))
                parts = [Goal(each) for each in literals if not (failed_in and holds(each, state))]
                note = "Push the parts that were undone" if failed_in else "Push the parts"
                for first, part in enumerate(parts):
                    if first == 0 or not holds(part.literal, state):
                        order = (*parts[first:], *parts[:first])
                        yield StackState(state, (*order, again, *below), plan, note)
            case CompoundGoal():
                return  # it has failed in this state before
            case _:
                assert_never(top)

    def _achievers(self, literal: int, state: frozenset[int], pursued: set[int]) -> list[int]:
        """Returns the achievers that need no goal already being pursued, least h_add first."""
        if literal in pursued:
            return []
        strips = self._strips
        true = [2 * atom + (atom not in state) for atom in range(strips.atoms)]
        cost = self._relaxed.starting_from(true, sum, pursued | {literal})
        preconditions = {
            action: strips.actions[action].preconditions for action in strips.achievers[literal]
        }
        usable = [
            action
            for action in preconditions
            if all(each in cost for each in preconditions[action])
        ]
        return sorted(usable, key=lambda action: sum(cost[each] for each in preconditions[action]))

    def _applied(self, action: int, before: frozenset[int], after: frozenset[int]) -> str:
        note = f"Apply {self._action_name(action)}"
        for goal in self._strips.goal if self._meter.trace.is_on else ():
            if holds(goal, before) != holds(goal, after):
                change = "reached" if holds(goal, after) else "undone"
                note += f"; the goal {self._strips.literal_name(goal)} is {change}"
        return note

    def _show(self, current: StackState, number: int, after_dead_end: bool) -> None:
        trace = self._meter.trace
        if after_dead_end:
            trace.line(f"That is a dead end. Go back to step {number}.")
        trace.line(f"{number}. {current.note}.")
        trace.line(f"    stack: {listed(list(map(self._item, current.stack)), ' | ')}")
        trace.line(f"    state: {listed(sorted(self._strips.names(2 * p for p in current.state)))}")

    def _item(self, item: StackItem) -> str:
        match item:
            case Goal(literal):
                return self._strips.literal_name(literal)
            case CompoundGoal(literals):
                return f"(and {' '.join(self._strips.names(literals))})"
            case Operator(action):
                return f"do {self._action_name(action)}"
            case _:
                assert_never(item)


def _wanted(literals: tuple[int, ...]) -> tuple[StackItem, ...]:
    return (CompoundGoal(literals),) if len(literals) > 1 else tuple(map(Goal, literals))
