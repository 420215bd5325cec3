"""Finds an action that lacks a delete which the actions like it have."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from planner.analysis.lint.invariants import Move, moves_of
from planner.model.definitions import Domain
from planner.model.formulas import Add, Atom
from planner.support.budget import Budget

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


def oddities(domain: Domain, budget: Budget) -> Iterator[Oddity]:
    """Yields the plainest cases first."""
    moves = [move for action in domain.actions.values() for move in moves_of(action)]
    plain = {move.action.name: set(move.needs) for move in moves if move.is_plain}
    shapes: dict[Shape, list[Move]] = {}
    consumers: dict[str, list[Move]] = {}  # those that turn an atom into something, by predicate
    keepers: list[tuple[Move, Atom]] = []
    locks: set[Atom] = set()  # what some move needs, deletes and adds
    for move in moves:
        budget.poll()
        shapes.setdefault(_shape(move), []).append(move)
        adds, deletes = set(move.adds), set(move.deletes)
        for atom in dict.fromkeys(move.needs):
            if move.is_plain or atom not in plain[move.action.name]:
                if atom not in deletes:
                    keepers.append((move, atom))
                elif adds:
                    consumers.setdefault(atom.predicate, []).append(move)
                    locks.update({atom} & adds)
    kept_by, symmetric = Counter(atom.predicate for _, atom in keepers), _symmetric(moves)
    yield from _idle(moves)
    for move, atom in keepers:
        budget.poll()
        twins, others = shapes.get(_shape(move, atom.predicate), []), kept_by[atom.predicate] - 1
        heading = f"`{move.action.name}` needs `{atom}` but does not delete it"
        users = consumers.get(atom.predicate, [])
        if move.adds and twins and (len(twins) > others or atom in move.adds):
            yield Oddity(
                move, atom, f"{heading}, unlike `{twins[0].action.name}`, which is otherwise alike"
            )
        elif atom in locks and atom in move.adds:
            yield Oddity(move, atom, f"{heading} before it adds it again, unlike other actions")
        elif (
            len(atom.terms) == 2 and atom.predicate in symmetric and _reversed(atom) in move.deletes
        ):
            yield Oddity(
                move,
                atom,
                f"{heading}, though it deletes the reverse, and other actions"
                " keep the two together",
            )
        elif not others and atom not in move.adds:
            rivals = [each.action.name for each in users if each.action is not move.action]
            if len(rivals) > (0 if atom.terms else 2):
                message = (
                    f"{heading}, unlike every other action that needs `{atom.predicate}`, such"
                    f" as `{rivals[0]}`"
                )
                yield Oddity(move, atom, message, is_doubtful=True)
    yield from _one_delete_short(shapes, budget)


def _one_delete_short(shapes: dict[Shape, list[Move]], budget: Budget) -> Iterator[Oddity]:
    """Yields each move that is alone in its shape, if one more delete would give it a usual one."""
    fuller: dict[Shape, dict[str, list[Move]]] = {}
    for (adds, deletes), alike in shapes.items():
        for predicate, count in deletes if len(alike) > 1 else ():
            budget.poll()
            fewer = deletes - {(predicate, count)} | ({(predicate, count - 1)} - {(predicate, 0)})
            fuller.setdefault((adds, fewer), {})[predicate] = alike
    for shape, (move, *same) in shapes.items():
        for predicate in sorted(fuller.get(shape, ())) if move.adds and not same else ():
            twins = [each for each in fuller[shape][predicate] if each.action is not move.action]
            if len(twins) > 1:
                message = (
                    f"`{move.action.name}` has one delete of `{predicate}` less than"
                    f" `{twins[0].action.name}` and others that are alike"
                )
                yield Oddity(move, None, message)


def _reversed(atom: Atom) -> Atom:
    return replace(atom, terms=atom.terms[::-1])


def _symmetric(moves: list[Move]) -> set[str]:
    """Returns the predicates that are added, and only ever together with their reverse."""
    added, alone = set[str](), set[str]()
    for adds in (set(move.adds) for move in moves):
        added.update(atom.predicate for atom in adds)
        alone.update(atom.predicate for atom in adds if _reversed(atom) not in adds)
    return added - alone


def _idle(moves: list[Move]) -> Iterator[Oddity]:
    """Yields the actions and the conditional effects that can change nothing."""
    for move in moves:
        name, own, needs = move.action.name, move.effects, set(move.needs)
        if all(isinstance(effect, Add) and effect.atom in needs for effect in own):
            what = f"`{name}`" if move.is_plain else f"`{name}` has a conditional effect that"
            yield Oddity(move, None, f"{what} changes nothing, so it probably lacks a delete")
