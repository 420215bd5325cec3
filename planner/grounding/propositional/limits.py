"""Says which action is at fault when grounding reaches a limit."""

from collections.abc import Iterator
from contextlib import contextmanager

from planner.grounding.datalog.database import Database
from planner.grounding.datalog.schemas import Program
from planner.model.actions import Action
from planner.model.definitions import Axiom
from planner.support.budget import LimitReached

_FEWEST_WORTH_NAMING = 10_000


@contextmanager
def naming_largest_part(program: Program, database: Database) -> Iterator[None]:
    try:
        yield
    except (LimitReached, MemoryError) as stop:
        limit = LimitReached.of(stop)
        sizes = [database.tables[schema.name].count for schema in program.schemas]
        if limit.status == "interrupted" or max(sizes, default=0) < _FEWEST_WORTH_NAMING:
            raise
        # The schemas that serve a condition come just before the one that has it.
        owners = (schema.origin for schema in program.schemas[sizes.index(max(sizes)) :])
        culprit = _described(next(filter(None, owners), None))
        message = f"{limit} The largest part is {culprit}, with {max(sizes):,} instances so far."
        raise LimitReached(limit.status, message) from None


def _described(origin: Action | Axiom | None) -> str:
    if origin is None:
        return "the goal"
    what = (
        f"action `{origin.name}`"
        if isinstance(origin, Action)
        else f"rule for `{origin.predicate}`"
    )
    return f"the {what} on line {origin.span.line}"
