"""The towers of a blocks world at each step of a plan, and those of its goal."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from typing import TypedDict

from planner.interfaces.pages.replay import Replay
from planner.interfaces.pages.roles import Roles, roles_in
from planner.model.definitions import Problem
from planner.model.formulas import Atom
from planner.validation.semantics.facts import Fact, as_tuple

HELD = -1  # a place is a block's number, this, or -2 - n for spot n on the table


class Scene(TypedDict):
    """What the page draws of a blocks world.

    `places` are at the start, and `moves` has (block, from, to) for each step. `goal` has the
    towers that it asks for: whether each is held, and its blocks from the bottom.
    """

    names: list[str]
    places: list[int]
    moves: list[list[tuple[int, int, int]]]
    goal: list[tuple[bool, list[int]]]


def scene(problem: Problem, replay: Replay, poll: Callable[[], None]) -> Scene | None:
    """Returns the scene, or None unless this is a blocks world and every state is one of towers."""
    if (roles := roles_in(problem.domain)) is None:
        return None
    wanted = [as_tuple(goal) for goal in replay.goals if isinstance(goal, Atom)]
    facts = [*replay.start, *(fact for frame in replay.frames for fact in frame.added), *wanted]
    names = _blocks(problem, roles, facts, replay.start)
    layout, goal = _Layout(roles, names, poll), _Layout(roles, names, poll)
    layout.change([], replay.start, range(len(names)))
    places = layout.places.copy()
    moves = [layout.change(frame.removed, frame.added, ()) for frame in replay.frames]
    if not (names and layout.is_sound) or any(fact[0] in roles.away for fact in facts):
        return None
    goal.change([], wanted, range(len(names)))
    placed = {name for fact in wanted if fact[0] != roles.clear for name in fact[1:]}
    towers = [
        (goal.places[tower[0]] == HELD, tower)
        for tower in _towers(goal.places)
        if goal.is_sound and names[tower[0]] in placed
    ]
    return Scene(names=names, places=places, moves=moves, goal=towers)


def _blocks(problem: Problem, roles: Roles, facts: list[Fact], start: list[Fact]) -> list[str]:
    """Returns the objects that are blocks, without one that stands for the table.

    A table is a constant or bears several blocks, and nothing is said of it but what is on it and
    whether it is clear.
    """
    pairs = [roles.pair(fact) for fact in facts if fact[0] == roles.on]
    loads = Counter(roles.pair(fact)[1] for fact in start if fact[0] == roles.on)
    tables = {*problem.domain.constants, *(name for name in loads if loads[name] > 1)}
    tables -= {upper for upper, _ in pairs}
    tables -= {name for f in facts if f[0] not in (roles.on, roles.clear) for name in f[1:]}
    used = {name for pair in pairs for name in pair}
    used.update(fact[1] for fact in facts if fact[0] == roles.clear)
    used.update(fact[1 + roles.held[fact[0]]] for fact in facts if fact[0] in roles.held)
    return [name for name in problem.objects if name in used and name not in tables]


def _towers(places: list[int]) -> Iterator[list[int]]:
    above = {below: block for block, below in enumerate(places) if below >= 0}
    for block, place in enumerate(places):
        if place < 0:
            tower = [block]
            while tower[-1] in above:
                tower.append(above[tower[-1]])
            yield tower


class _Layout:
    """Gives each block a place in the picture.

    A block that comes to the table takes the first free spot, and towers stay where they are.
    """

    def __init__(self, roles: Roles, names: list[str], poll: Callable[[], None]) -> None:
        self.places = [HELD] * len(names)
        self.is_sound = True
        self._roles, self._poll = roles, poll
        self._numbers = {name: number for number, name in enumerate(names)}
        self._supports: list[set[tuple[Fact, int]]] = [set() for _ in names]
        self._taken: set[int] = set()
        self._free_spots = list(range(len(names)))  # a heap

    def change(
        self, removed: list[Fact], added: list[Fact], also: Iterable[int]
    ) -> list[tuple[int, int, int]]:
        self._poll()
        touched = dict.fromkeys(also)
        for fact in removed + added:
            if (support := self._support(fact)) is not None:
                self._supports[support[0]] ^= {(fact, support[1])}
                touched[support[0]] = None
        for place in (self.places[block] for block in touched):
            self._taken.discard(place)
            if place < HELD:
                heappush(self._free_spots, -2 - place)
        moves = []
        for block in touched:
            supports = [place for _, place in self._supports[block]]
            place, *others = supports or [-2 - heappop(self._free_spots)]
            self.is_sound &= not others and (place == HELD or place not in self._taken)
            self._taken.add(place)
            moves.append((block, self.places[block], place))
            self.places[block] = place
        self.is_sound = self.is_sound and self._are_grounded(touched.keys() & self._taken)
        return moves

    def _are_grounded(self, blocks: Iterable[int]) -> bool:
        """Returns whether every block rests on something, with none in a cycle.

        Only a block that bears one can be in a cycle, so the caller may leave out the others.
        """
        grounded: set[int] = set()
        for block in blocks:
            below = set()
            while block >= 0 and block not in grounded:
                if block in below:
                    return False
                below.add(block)
                block = self.places[block]
            grounded |= below
        return True

    def _support(self, fact: Fact) -> tuple[int, int] | None:
        """Returns the block that the fact keeps off the table, and its place."""
        roles, numbers = self._roles, self._numbers
        if fact[0] in roles.held and (name := fact[1 + roles.held[fact[0]]]) in numbers:
            return numbers[name], HELD
        if fact[0] == roles.on and roles.pair(fact)[1] in numbers:
            return numbers[roles.pair(fact)[0]], numbers[roles.pair(fact)[1]]
        return None
