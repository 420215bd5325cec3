"""Decides whether actions that all apply in a state may be one parallel step.

They may if none deletes a precondition or an add effect of another, nor adds what another needs
false. A condition that is more than a conjunction of literals must hold whichever of the others'
changes have been made, and conditional effects must come out the same. So every order of the
actions is executable and ends in the same state.

No action may update a fluent that another reads, nor one that another updates, unless both only
increase or decrease it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from planner.model.subtypes import ObjectsByType
from planner.model.traversal import ADDITIVE
from planner.support.diagnostics import Diagnostic
from planner.validation.semantics.arithmetic import as_change
from planner.validation.semantics.derived import DerivedPredicates
from planner.validation.semantics.facts import Fact, as_pddl
from planner.validation.semantics.operators import Changes
from planner.validation.semantics.prepared import PreparedProblem
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.unmet import unmet_parts
from planner.validation.semantics.updates import GroundUpdate
from planner.validation.verdict import Cause, Fault, NumberedStep, heading, name_step


def interference(
    group: Sequence[NumberedStep], state: CheckerState, prepared: PreparedProblem
) -> Fault | None:
    """Returns the fault of the first step that does not go with those before it, if any."""
    changes = [each.action.changes(state, as_written=True) for each in group]
    step = _ParallelStep(group, changes, state, prepared.objects)
    faults = [*step.faults(), *(step.numeric_faults(prepared.rules) if prepared.is_numeric else ())]
    return min(faults, key=lambda fault: fault.number or 0, default=None)


def stricter_fault(group: Sequence[NumberedStep], state: CheckerState) -> Diagnostic | None:
    """Returns a warning if VAL would refuse this step, in which the actions do not interfere.

    VAL lets no action add or delete an atom that is in the precondition of another, even if that
    can only help.
    """
    writers: dict[str, dict[Fact, dict[int, str]]] = {}
    for number, _, action in group:
        deletes, adds = action.changes(state, as_written=True)
        for verb, facts in (("deletes", deletes), ("adds", adds)):
            for fact in facts:
                writers.setdefault(fact[0], {}).setdefault(fact, {})[number] = verb
    for number, step, action in group:
        state.poll()
        for fact in action.operator.reads_among(writers, action.precondition.binding):
            for other, verb in writers[fact[0]][fact].items():
                if other != number:
                    return step.span.warning(
                        f"step {other} {verb} {as_pddl(fact)}, which is in the precondition of "
                        f"step {number} at the same time; that does no harm, but VAL refuses it"
                    )
    return None


class _ParallelStep:
    """Finds the faults in one parallel step. An action is known by its position in the group."""

    def __init__(
        self,
        group: Sequence[NumberedStep],
        changes: Sequence[Changes],
        state: CheckerState,
        objects: ObjectsByType,
    ) -> None:
        self._group = group
        self._changes = changes
        self._state = state
        self._objects = objects
        self._deleters: dict[Fact, list[int]] = {}
        self._adders: dict[Fact, list[int]] = {}
        for position, (deletes, adds) in enumerate(changes):
            for fact in deletes:
                self._deleters.setdefault(fact, []).append(position)
            for fact in adds:
                self._adders.setdefault(fact, []).append(position)

    def faults(self) -> Iterator[Fault]:
        for victim, instance in enumerate(self._group):
            self._state.poll()
            yield from self._direct_faults(victim)
            if instance.action.precondition.rest or instance.action.operator.is_conditional:
                yield from self._indirect_faults(victim)

    def numeric_faults(self, rules: DerivedPredicates) -> Iterator[Fault]:
        updaters: dict[str, dict[Fact, dict[int, GroundUpdate]]] = {}
        for position, (_, _, action) in enumerate(self._group):
            updates = action.operator.updates
            for each in updates.active(self._state, action.precondition.binding) if updates else ():
                change = as_change(each.fluent)
                others = updaters.setdefault(change[0], {}).setdefault(change, {})
                other, earlier = next(iter(others.items()), (position, each))
                operations = {earlier.update.operation, each.update.operation}
                if other != position and not operations.issubset(ADDITIVE):
                    harm = f"changes {as_pddl(each.fluent)}, and so does step {self._number(other)}"
                    yield self._fault(other, position, harm)
                others[position] = each
        for victim, (number, _, action) in enumerate(self._group):
            self._state.poll()
            read = list(action.operator.values_read_among(updaters, action.precondition.binding))
            derived = rules.under(action.operator.tables_read & rules.predicates)
            read += [change for table in sorted(derived) for change in updaters.get(table, ())]
            for change in read:
                for culprit, each in updaters[change[0]][change].items():
                    if culprit != victim:
                        harm = f"changes {as_pddl(each.fluent)}, which step {number} reads"
                        yield self._fault(victim, culprit, harm)
                        break

    def _direct_faults(self, victim: int) -> Iterator[Fault]:
        required, forbidden, _, _ = self._group[victim].action.precondition
        for facts, writers, verb, role in (
            (required, self._deleters, "deletes", "needs"),
            (forbidden, self._adders, "adds", "needs to be false"),
            (self._changes[victim].adds, self._deleters, "deletes", "adds"),
        ):
            for fact in facts:
                culprit = next((other for other in writers.get(fact, ()) if other != victim), None)
                if culprit is not None:
                    harm = f"{verb} {as_pddl(fact)}, which step {self._number(victim)} {role}"
                    yield self._fault(victim, culprit, harm)

    def _indirect_faults(self, victim: int) -> Iterator[Fault]:
        others = [other for other in range(len(self._group)) if other != victim]
        if self._disturbance(victim, others) is None:
            return
        for count, culprit in enumerate(others, 1):
            if harm := self._disturbance(victim, others[:count]):
                yield self._fault(victim, culprit, harm)
                return

    def _disturbance(self, victim: int, others: Sequence[int]) -> str | None:
        """Returns how the changes of the other actions can harm the victim, or else None."""
        number, _, action = self._group[victim]
        _, _, rest, binding = action.precondition
        lower, upper = self._state.bounds(
            {fact: None for other in others for fact in self._changes[other].deletes},
            {fact: None for other in others for fact in self._changes[other].adds},
        )
        if rest and rest(self._state, binding) and not rest(lower, binding):
            unmet = unmet_parts(action.operator.action.precondition, binding, lower, self._objects)
            return f"can undo {unmet[0].formula}, which step {number} needs"
        if updates := action.operator.updates:
            sure, possible = ([str(u) for u in updates.active(s, binding)] for s in (lower, upper))
            if uncertain := Counter(possible) - Counter(sure):
                return f"can change whether step {number} does {min(uncertain)}"
        surely = action.changes(lower, as_written=True)
        possibly = action.changes(upper, as_written=True)
        for verb, fewest, most in zip(("deletes", "adds"), surely, possibly, strict=True):
            if doubtful := set(most) - set(fewest):
                return f"can change whether step {number} {verb} {as_pddl(min(doubtful))}"
        return None

    def _number(self, position: int) -> int:
        return self._group[position].number

    def _fault(self, victim: int, culprit: int, harm: str) -> Fault:
        earlier, later = self._group[min(victim, culprit)], self._group[max(victim, culprit)]
        message = (
            f"{heading(later.number, later.step)} has the same time stamp as "
            f"{name_step(earlier.number, earlier.step)}, but they interfere: "
            f"step {self._number(culprit)} {harm}."
        )
        return Fault(Cause.INTERFERENCE, later.number, message)
