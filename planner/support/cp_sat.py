"""Runs CP-SAT in a thread of its own, so that this one can watch the limits."""

from collections.abc import Generator
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from planner.support.budget import Budget

_SECONDS_BETWEEN_POLLS = 0.02


def solving(
    solver: Any,
    model: Any,
    budget: Budget,
    news: SimpleQueue[Any] | None = None,
    listener: Any = None,
) -> Generator[Any, None, None]:
    """Yields what the solver's callbacks put into `news`, or None after a wait, and last its
    status.
    """
    queue = SimpleQueue[Any]() if news is None else news
    solver.parameters.catch_sigint_signal = False

    def solve() -> None:
        try:
            queue.put(solver.solve(model, listener))
            queue.put(StopIteration())
        except BaseException as error:
            queue.put(error)

    (thread := Thread(target=solve, daemon=True)).start()
    try:
        while True:
            budget.poll()
            try:
                item = queue.get(timeout=_SECONDS_BETWEEN_POLLS)
            except Empty:
                item = None
            if isinstance(item, StopIteration):
                return
            if isinstance(item, BaseException):
                raise item
            yield item
    finally:
        while thread.is_alive():
            solver.stop_search()
            thread.join(_SECONDS_BETWEEN_POLLS)
