"""Shortens a numeric plan by dropping pairs of actions that undo each other."""

from collections import Counter
from itertools import groupby

from planner.grounding.task.task import State
from planner.search.context import SearchContext


def without_opposites(context: SearchContext, plan: list[int]) -> list[int]:
    """Returns the plan without such pairs, wherever the actions that are left still apply.

    It looks at each run of actions that have an opposite in the plan. A run ends in the same state
    either way, so the rest of the plan needs no check.
    """
    effects = {action: context.task.numbers.steady_effect(action) for action in set(plan)}
    present = set(effects.values()) - {()}
    opposite = {each: tuple((slot, -amount) for slot, amount in each) for each in effects.values()}
    state, trial, shorter = context.initial_state(), State(context.task), []
    for may_cancel, actions in groupby(plan, lambda each: opposite[effects[each]] in present):
        run = list(actions)
        counts = Counter(effects[action] for action in run)
        surplus = {effect: count - counts[opposite[effect]] for effect, count in counts.items()}
        kept = []
        for action in run:
            if not may_cancel or surplus[effects[action]] > 0:
                surplus[effects[action]] -= 1
                kept.append(action)
        trial.copy_from(state)
        if not _apply_all(context, trial, kept):
            trial.copy_from(state)
            _apply_all(context, trial, kept := run)
        state, trial = trial, state
        shorter += kept
    return shorter


def _apply_all(context: SearchContext, state: State, actions: list[int]) -> bool:
    for action in actions:
        if not context.simulator.applies(state, action):
            return False
        context.simulator.apply(state, action)
    return True
