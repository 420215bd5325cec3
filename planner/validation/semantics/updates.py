"""What an action does to the numeric fluents."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from planner.model.actions import Action
from planner.model.formulas import Update, expression_text, parenthesised
from planner.model.subtypes import ObjectsByType
from planner.model.traversal import ADDITIVE, renamed
from planner.support.diagnostics import InputError
from planner.support.numbers import Rational, is_too_long, simplest
from planner.support.records import NamedTuple
from planner.validation.semantics.arithmetic import evaluator, term_tuple, why_undefined
from planner.validation.semantics.effects import guarded_updates
from planner.validation.semantics.facts import Fact, Substitution, as_pddl, ground
from planner.validation.semantics.state import CheckerState


class UndefinedUpdate(Exception):
    """The new value of a fluent is not defined. The message is a clause that says why."""


class GroundUpdate(NamedTuple):
    """An update that takes place under a binding. `amount` is the value of its right-hand side."""

    fluent: Fact
    amount: Rational | None
    update: Update
    binding: Substitution

    def __str__(self) -> str:
        operation, value = self.update.operation, renamed(self.update.value, self.binding)
        return parenthesised(operation, as_pddl(self.fluent), expression_text(value))


class PreparedUpdates:
    """The numeric effects of an action schema."""

    def __init__(self, action: Action, objects: ObjectsByType) -> None:
        self._groups = [
            (
                search,
                variables,
                [(each, term_tuple(each.target), evaluator(each.value)) for each in updates],
            )
            for search, variables, updates in guarded_updates(action, objects)
        ]

    def active(self, state: CheckerState, binding: Substitution) -> Iterator[GroundUpdate]:
        """Yields the updates whose conditions hold, once for each instance of their `forall`s."""
        for search, variables, updates in self._groups:
            for inner in {
                ground(variables, each): each for each in search(state, binding)
            }.values():
                for update, target, amount in updates:
                    yield GroundUpdate(
                        ground(target, inner), amount(state.values, inner), update, inner
                    )

    def new_values(self, state: CheckerState, binding: Substitution) -> dict[Fact, Rational]:
        return values_after(self.active(state, binding), state)


def values_after(updates: Iterable[GroundUpdate], state: CheckerState) -> dict[Fact, Rational]:
    """Returns the value of each fluent that is updated, or raises UndefinedUpdate.

    Increases and decreases of one fluent add up. No other two updates of it go together.
    """
    values: dict[Fact, Rational] = {}
    first: dict[Fact, GroundUpdate] = {}
    for each in updates:
        earlier = first.setdefault(each.fluent, each)
        operations = earlier.update.operation, each.update.operation
        if earlier is not each and not set(operations).issubset(ADDITIVE):
            name = as_pddl(each.fluent)
            raise UndefinedUpdate(f"it changes {name} twice, by {earlier} and by {each}")
        old = values.get(each.fluent, state.values.get(each.fluent))
        values[each.fluent] = simplest(_updated(each, old, state))
    for fluent, value in values.items():
        if is_too_long(value):
            message = f"{as_pddl(fluent)} would have over 3,000 digits, which is the limit"
            raise InputError([first[fluent].update.span.error(message)], "unsupported")
    return values


def _updated(update: GroundUpdate, old: Rational | None, state: CheckerState) -> Rational:
    operation, amount = update.update.operation, update.amount
    if amount is None:
        reason = why_undefined(renamed(update.update.value, update.binding), state.values)
        raise UndefinedUpdate(f"in {update}, {reason}")
    if operation == "assign":
        return amount
    if old is None:
        raise UndefinedUpdate(f"in {update}, {as_pddl(update.fluent)} has no value")
    if operation in ADDITIVE:
        return old + amount if operation == "increase" else old - amount
    if operation == "scale-up":
        return old * amount
    if amount == 0:
        raise UndefinedUpdate(f"{update} divides by zero")
    return Fraction(old, amount)
