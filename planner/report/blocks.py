"""Recognises a blocks world by what its actions do, whatever the names, and lays out its towers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count, permutations
from typing import NamedTuple, TypedDict

from planner.model.definitions import Action, Problem
from planner.model.formulas import Add, Atom, Delete, conjuncts
from planner.report.replay import Replay
from planner.validation.facts import Fact, pattern_of

HELD = -1  # a place is a block's number, this, or -2 - n for spot n on the table


class Roles(NamedTuple):
    """The predicate `on`, which of its arguments is the upper block, and where each predicate that
    means "held" has its block."""

    on: str
    upper: int
    held: dict[str, int]

    def pair(self, fact: Fact) -> tuple[str, str]:
        return fact[1 + self.upper], fact[2 - self.upper]


class Scene(TypedDict):
    """`places` are at the start. `moves` has (block, from, to) for each step, and `goal` the towers
    that it asks for, from the bottom."""

    names: list[str]
    places: list[int]
    moves: list[list[tuple[int, int, int]]]
    goal: list[list[int]]


def scene(problem: Problem, replay: Replay) -> Scene | None:
    """None unless it is a blocks world, and every state is one of towers."""
    found = next(_roles(list(problem.domain.actions.values())), None)
    if found is None:
        return None
    roles, clear = found
    wanted = [pattern_of(goal) for goal in replay.goals if isinstance(goal, Atom)]
    facts = [*replay.start, *(fact for frame in replay.frames for fact in frame.added), *wanted]
    pairs = [roles.pair(fact) for fact in facts if fact[0] == roles.on]
    # A table that is an object is a constant, or bears several blocks, and rests on nothing.
    loads = Counter(roles.pair(fact)[1] for fact in replay.start if fact[0] == roles.on)
    tables = {*problem.domain.constants, *(name for name in loads if loads[name] > 1)}
    tables -= {upper for upper, _ in pairs}
    used = {name for pair in pairs for name in pair}
    used.update(fact[1] for fact in facts if fact[0] == clear)
    used.update(fact[1 + roles.held[fact[0]]] for fact in facts if fact[0] in roles.held)
    names = [name for name in problem.objects if name in used and name not in tables]

    layout = _Layout(roles, names)
    layout.change([], replay.start, range(len(names)))
    places = layout.places.copy()
    moves = [layout.change(frame.removed, frame.added, ()) for frame in replay.frames]
    if not layout.is_sound or sum(map(len, _towers(places))) != len(names):
        return None
    goal = _Layout(roles, names)
    goal.change([], wanted, range(len(names)))
    placed = {name for fact in wanted for name in fact[1:]}
    towers = [tower for tower in _towers(goal.places) if names[tower[0]] in placed]
    return Scene(names=names, places=places, moves=moves, goal=towers if goal.is_sound else [])


def _atoms(action: Action, kind: type[Add | Delete] | None) -> set[Fact]:
    """What it adds, what it deletes, or with None what it needs."""
    if kind is None:
        return {pattern_of(p) for p in conjuncts(action.precondition) if isinstance(p, Atom)}
    return {
        pattern_of(e.atom)
        for e in action.effects
        if isinstance(e, Add | Delete) and type(e) is kind
    }


def _roles(actions: list[Action]) -> Iterator[tuple[Roles, str]]:
    """Some action takes x off y if x is clear, and so clears y. Another stacks, and ends that."""
    for lift, stack in ((lift, stack) for lift in actions for stack in actions):
        for on in sorted(fact for fact in _atoms(lift, Delete) if len(fact) == 3):
            for upper, lower in permutations((0, 1)):
                cleared = {f[0] for f in _atoms(lift, Add) if f[1:] == (on[1 + lower],)}
                cleared &= {f[0] for f in _atoms(lift, None) if f[1:] == (on[1 + upper],)}
                for put in sorted(fact for fact in _atoms(stack, Add) if fact[0] == on[0]):
                    for clear in sorted(cleared):
                        if (clear, put[1 + lower]) in _atoms(stack, Delete):
                            held = _held(actions, stack, put[1 + upper], on[0], clear)
                            yield Roles(on[0], upper, held), clear


def _held(actions: list[Action], stack: Action, block: str, on: str, clear: str) -> dict[str, int]:
    """Stacking ends it, and so does an action that stacks nothing."""
    ended = {
        fact[0]
        for action in actions
        if all(added[0] != on for added in _atoms(action, Add))
        for fact in _atoms(action, Delete)
    }
    return {
        fact[0]: fact[1:].index(block)
        for fact in sorted(_atoms(stack, Delete))
        if block in fact[1:] and fact[0] in ended - {on, clear}
    }


def _towers(places: list[int]) -> Iterator[list[int]]:
    above = {below: block for block, below in enumerate(places) if below >= 0}
    for block, place in enumerate(places):
        if place < 0:
            tower = [block]
            while tower[-1] in above:
                tower.append(above[tower[-1]])
            yield tower


class _Layout:
    """A block that comes to the table takes the first free spot, and towers stay where they are."""

    def __init__(self, roles: Roles, names: list[str]) -> None:
        self.places = [HELD] * len(names)
        self.is_sound = True
        self._roles = roles
        self._numbers = {name: number for number, name in enumerate(names)}
        self._supports: list[set[tuple[Fact, int]]] = [set() for _ in names]
        self._taken: set[int] = set()

    def change(
        self, removed: list[Fact], added: list[Fact], also: Iterable[int]
    ) -> list[tuple[int, int, int]]:
        touched = dict.fromkeys(also)
        for fact in removed + added:
            if (support := self._support(fact)) is not None:
                self._supports[support[0]] ^= {(fact, support[1])}
                touched[support[0]] = None
        self._taken -= {self.places[block] for block in touched}
        moves = []
        for block in touched:
            free = (spot for spot in count(-2, -1) if spot not in self._taken)
            place, *others = [place for _, place in self._supports[block]] or [next(free)]
            self.is_sound &= not others and (place == HELD or place not in self._taken)
            self._taken.add(place)
            moves.append((block, self.places[block], place))
            self.places[block] = place
        return moves

    def _support(self, fact: Fact) -> tuple[int, int] | None:
        """The block that the fact keeps off the table, and its place."""
        roles, numbers = self._roles, self._numbers
        if fact[0] in roles.held and (name := fact[1 + roles.held[fact[0]]]) in numbers:
            return numbers[name], HELD
        if fact[0] == roles.on and roles.pair(fact)[1] in numbers:
            return numbers[roles.pair(fact)[0]], numbers[roles.pair(fact)[1]]
        return None
