"""Finds an action that lacks a delete which the actions like it have."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from planner.lint.invariants import Move, moves_of
from planner.model.definitions import Domain
from planner.model.formulas import Add, Atom

# How often a move adds each predicate, and how often it deletes each.
Shape = tuple[frozenset[tuple[str, int]], frozenset[tuple[str, int]]]


class Oddity(NamedTuple):
    """A move that seems to lack a delete, perhaps of the atom `kept`."""

    move: Move
    kept: Atom | None
    message: str
    is_doubtful: bool = False


def _shape(move: Move, also_deleted: str = "") -> Shape:
    deleted = [atom.predicate for atom in move.deletes] + [also_deleted] * bool(also_deleted)
    adds, deletes = Counter(atom.predicate for atom in move.adds), Counter(deleted)
    return frozenset(adds.items()), frozenset(deletes.items())


def oddities(domain: Domain) -> Iterator[Oddity]:
    """Yields the plainest cases first."""
    moves = [move for action in domain.actions.values() for move in moves_of(action)]
    plain = {move.action.name: move for move in moves if move.is_plain}
    shapes: dict[Shape, list[Move]] = {}
    consumers: dict[str, list[Move]] = {}  # those that turn an atom into something, by predicate
    keepers: list[tuple[Move, Atom]] = []
    for move in moves:
        shapes.setdefault(_shape(move), []).append(move)
        for atom in dict.fromkeys(move.needs):
            if move.is_plain or atom not in plain[move.action.name].needs:
                if atom not in move.deletes:
                    keepers.append((move, atom))
                elif move.adds:
                    consumers.setdefault(atom.predicate, []).append(move)
    kept_by = Counter(atom.predicate for _, atom in keepers)
    yield from _idle(moves)
    for move, atom in keepers:
        twins, others = shapes.get(_shape(move, atom.predicate), []), kept_by[atom.predicate] - 1
        heading = f"`{move.action.name}` needs `{atom}` but does not delete it"
        users = consumers.get(atom.predicate, [])
        if move.adds and twins and (len(twins) > others or atom in move.adds):
            yield Oddity(
                move, atom, f"{heading}, unlike `{twins[0].action.name}`, which is otherwise alike"
            )
        elif atom in move.adds and any(atom in m.deletes and atom in m.adds for m in users):
            yield Oddity(move, atom, f"{heading} before it adds it again, unlike other actions")
        elif (
            len(atom.terms) == 2
            and replace(atom, terms=atom.terms[::-1]) in move.deletes
            and _is_symmetric(atom.predicate, moves)
        ):
            yield Oddity(
                move,
                atom,
                f"{heading}, though it deletes the reverse, and other actions"
                " keep the two together",
            )
        elif not others and atom not in move.adds and len(users) > (0 if atom.terms else 2):
            message = (
                f"{heading}, unlike every other action that needs `{atom.predicate}`, such"
                f" as `{users[0].action.name}`"
            )
            yield Oddity(move, atom, message, is_doubtful=True)
    deleted = sorted({atom.predicate for move in moves for atom in move.deletes})
    for move, *same in shapes.values():
        for predicate in deleted if move.adds and not same else ():
            twins = [
                t for t in shapes.get(_shape(move, predicate), []) if t.action is not move.action
            ]
            if len(twins) > 1:
                message = (
                    f"`{move.action.name}` has one delete of `{predicate}` less than"
                    f" `{twins[0].action.name}` and others that are alike"
                )
                yield Oddity(move, None, message)


def _is_symmetric(predicate: str, moves: list[Move]) -> bool:
    """Returns whether the predicate is added, and only ever together with its reverse."""
    added = [(a, m) for m in moves for a in m.adds if a.predicate == predicate]
    return bool(added) and all(replace(a, terms=a.terms[::-1]) in m.adds for a, m in added)


def _idle(moves: list[Move]) -> Iterator[Oddity]:
    """Yields the actions and the conditional effects that can change nothing."""
    for move in moves:
        name, own = move.action.name, move.effects
        if all(isinstance(effect, Add) and effect.atom in move.needs for effect in own):
            what = f"`{name}`" if move.is_plain else f"`{name}` has a conditional effect that"
            yield Oddity(move, None, f"{what} changes nothing, so it probably lacks a delete")
