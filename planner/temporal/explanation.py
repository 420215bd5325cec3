"""Why a temporal problem has no plan, once the search over starts and ends has run out."""

from fractions import Fraction

from planner.grounding.grounder import Unsolvable
from planner.model.formulas import Add, Delete, Update
from planner.run.numbers import time_text
from planner.search.streams import GaveUp
from planner.temporal.constants import TICKS_PER_UNIT
from planner.temporal.search import TimedSearch
from planner.temporal.stage import Stage
from planner.temporal.timetable import Miss


def why_no_plan(
    stage: Stage, search: TimedSearch, miss: Miss | None, is_proof: bool
) -> Unsolvable | GaveUp:
    reason = missed_deadline(miss) if miss else _exhaustion(stage, search)
    if is_proof:
        return Unsolvable(reason)
    if search.has_refused_overlap:
        reason += " It did not try to run an action twice at the same time."
    return GaveUp(f"No plan was found. {reason}")


def missed_deadline(miss: Miss) -> str:
    effect = miss.deadline.effect
    assert isinstance(effect, Add | Delete | Update)
    if isinstance(effect, Update):
        change = f"`{effect.target}` changes"
    else:
        change = f"`{effect.atom}` becomes {'true' if isinstance(effect, Add) else 'false'}"
    return (
        f"The deadline at {time_text(miss.deadline.time)}, when {change}, is missed by"
        f" {time_text(miss.amount)}: `{miss.action}` is that late in the best schedule found."
    )


def _exhaustion(stage: Stage, search: TimedSearch) -> str:
    states = search.states.count()
    counted = f"{states:,} state{'' if states == 1 else 's'}"
    sentence = f"No order of starts and ends works, in any of {counted}."
    if (block := search.network.overrun_block) >= 0:
        step = list(stage.timing.table.block).index(block)
        late = time_text(Fraction(search.network.overrun, TICKS_PER_UNIT))
        sentence += (
            f" In the nearest try, `{stage.timing.name_of(step)}` is {late} too short for what must"
            " happen while it runs."
        )
    return sentence
