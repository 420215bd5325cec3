"""States as sets of bits. An atom gets its bit when it first becomes true, so none is grounded
ahead of need."""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter

from planner.grounding.datalog.database import Database, Objects

StateBits = int
Picker = Callable[[Objects], Objects]


def picker(columns: Sequence[int]) -> Picker:
    if len(columns) > 1:
        return itemgetter(*columns)
    return itemgetter(slice(columns[0], columns[0] + 1) if columns else slice(0))


class Fluents:
    """Gives each atom a bit: `numbers[predicate][objects]` is its position.

    An index maps a key to the bits of all atoms that ever matched it. One index thus serves every
    state: `state & index[key]` are the matches that hold.
    """

    def __init__(self, database: Database) -> None:
        self.numbers: dict[str, dict[Objects, int]] = {name: {} for name in database.fluents}
        self._objects: list[Objects] = []
        self._indexes: dict[
            str, dict[tuple[int, ...], tuple[Picker, dict[Objects, StateBits]]]
        ] = {}
        self._meter = database.meter
        self.initial: StateBits = 0
        for predicate in database.fluents:
            for objects in database.all_rows(predicate):
                self.initial |= self.bit(predicate, objects)

    def bit(self, predicate: str, objects: Objects) -> StateBits:
        numbers = self.numbers[predicate]
        if objects not in numbers:
            self._meter.spend(200)
            numbers[objects] = len(self._objects)
            self._objects.append(objects)
            for key_of, index in self._indexes.get(predicate, {}).values():
                index[key_of(objects)] = index.get(key_of(objects), 0) | 1 << numbers[objects]
        return 1 << numbers[objects]

    def index(self, predicate: str, columns: tuple[int, ...]) -> dict[Objects, StateBits]:
        """Returns the bits of a predicate's atoms, by their objects in these columns.

        It stays current.
        """
        indexes = self._indexes.setdefault(predicate, {})
        if columns not in indexes:
            key_of, index = indexes[columns] = picker(columns), {}
            for objects, number in self.numbers[predicate].items():
                self._meter.spend(100)
                index[key_of(objects)] = index.get(key_of(objects), 0) | 1 << number
        return indexes[columns][1]

    def arguments(self, atoms: StateBits) -> Iterator[Objects]:
        """Yields the objects of each atom in the set, oldest first."""
        while atoms:
            lowest = atoms & -atoms
            yield self._objects[lowest.bit_length() - 1]
            atoms ^= lowest
