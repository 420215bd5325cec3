"""Writes the page of `--html`, within the limits of the run."""

from collections.abc import Sequence
from pathlib import Path

from planner.interfaces.cli.reporting import (
    EXIT_CODES,
    Failure,
    Refusal,
    replace_stale_page,
    tell,
    try_to_save,
)
from planner.interfaces.cli.signals import enforced
from planner.interfaces.pages import plan_page, policy_page
from planner.model.definitions import Problem
from planner.model.features import UNCERTAINTY, features_of
from planner.model.plan import Plan
from planner.support.budget import Budget, LimitReached
from planner.validation.verdict import Verdict


def save_page(
    path: Path,
    checked: tuple[Problem, Plan, Verdict],
    file_name: str,
    budget: Budget,
    repair: Sequence[str] = (),
) -> int:
    """Writes the page and returns 0, or says why it could not and returns the exit code for that.

    The page has the same time to spare as the check, so a search that used all its time gets one.
    """
    limits = budget.for_checking()
    limits.memory = budget.memory
    try:
        with enforced(limits):
            if UNCERTAINTY.isdisjoint(features_of(checked[0])):
                page = plan_page.plan_html(*checked, file_name, repair, limits)
            else:
                page = policy_page.policy_html(*checked, file_name, limits)
    except (LimitReached, MemoryError) as error:
        failure = Failure.of(error)
        message = f"The page was not made. {failure.message}"
        tell(message)
        replace_stale_page(path, message)
        return EXIT_CODES[failure.status]
    return 0 if try_to_save(path, page) else Refusal.exit_code
