"""Recognises a blocks world by what its actions do, whatever the names."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from planner.model.actions import Action
from planner.model.definitions import Domain
from planner.model.formulas import Atom, conjuncts
from planner.validation.semantics.effects import split_effects
from planner.validation.semantics.facts import Fact, as_tuple


class Roles(NamedTuple):
    """The predicates that play the parts of a blocks world.

    `upper` is the position of the upper block among the arguments of `on`. `held` gives that of the
    block for each predicate that means "in the hand". Those of `away` put it somewhere else.
    """

    on: str
    upper: int
    clear: str
    held: dict[str, int]
    away: set[str]

    def pair(self, fact: Fact) -> tuple[str, str]:
        return fact[1 + self.upper], fact[2 - self.upper]


class _Lists(NamedTuple):
    preconditions: list[Fact]
    adds: list[Fact]
    deletes: list[Fact]


def roles_in(domain: Domain) -> Roles | None:
    """Returns the roles of the predicates, or None if the domain is no blocks world.

    It is one if an action takes a clear x off y and so clears y, and another action does the
    reverse.
    """
    actions = list(map(_lists, domain.actions.values()))
    for (on, upper, clear), stack in product(dict.fromkeys(_liftings(actions)), actions):
        for put in stack.adds:
            if put[0] == on and (clear, put[2 - upper]) in stack.deletes:
                return _with_hand(
                    Roles(on, upper, clear, {}, set()), actions, stack, put[1 + upper]
                )
    return None


def _lists(action: Action) -> _Lists:
    deletes, adds, *_ = split_effects(action.effects, {})
    atoms = [as_tuple(part) for part in conjuncts(action.precondition) if isinstance(part, Atom)]
    return _Lists(atoms, adds, deletes)


def _liftings(actions: list[_Lists]) -> Iterator[tuple[str, int, str]]:
    for preconditions, adds, deletes in actions:
        for on, upper, added in product(deletes, (0, 1), adds):
            is_cleared = len(on) == 3 and added[1:] == (on[2 - upper],)
            if is_cleared and (added[0], on[1 + upper]) in preconditions:
                yield on[0], upper, added[0]


def _with_hand(roles: Roles, actions: list[_Lists], stack: _Lists, block: str) -> Roles:
    """Adds the predicates that say a block is held.

    Such an atom is deleted by stacking the block, and also by an action that stacks nothing.
    """
    others = [action for action in actions if all(fact[0] != roles.on for fact in action.adds)]
    for fact, action in product(stack.deletes, others):
        if block not in fact[1:] or fact[0] in (roles.on, roles.clear):
            continue
        for ended in (each for each in action.deletes if each[0] == fact[0]):
            column = roles.held[fact[0]] = fact[1:].index(block)
            roles.away.update(
                f[0] for f in action.adds if len(f) > 2 and ended[1 + column] in f[1:]
            )
    return roles
