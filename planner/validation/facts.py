"""Ground atoms as tuples, and sets of them that can be searched by argument."""

from collections.abc import Callable, Iterable
from operator import itemgetter

from planner.model.formulas import Atom

Fact = tuple[str, ...]  # (predicate, object, ...)
Pattern = tuple[str, ...]  # a fact that may have variables in place of objects
Binding = dict[str, str]  # variable -> object

# Dicts serve as sets here, because their order does not depend on string hashing.
Index = dict[object, dict[Fact, None]]


def pattern_of(atom: Atom) -> Pattern:
    return (atom.predicate, *atom.terms)


def ground(pattern: Pattern, binding: Binding) -> Fact:
    return tuple(map(binding.get, pattern, pattern))


def as_pddl(fact: Fact) -> str:
    return f"({' '.join(fact)})"


class FactSet:
    """Read `facts` freely, but change it only by `add` and `remove`, which keep the indexes true.

    Threads may share a set that none of them changes.
    """

    def __init__(self, facts: dict[Fact, None] | None = None) -> None:
        self.facts = {} if facts is None else facts
        self._indexes: dict[str, dict[tuple[int, ...], tuple[Callable[[Fact], object], Index]]] = {}

    def copy(self) -> "FactSet":
        return FactSet(self.facts.copy())

    def add(self, fact: Fact) -> None:
        self.facts[fact] = None
        if fact[0] in self._indexes:
            for key, index in self._indexes[fact[0]].values():
                index.setdefault(key(fact), {})[fact] = None

    def remove(self, fact: Fact) -> None:
        del self.facts[fact]
        if fact[0] in self._indexes:
            for key, index in self._indexes[fact[0]].values():
                del index[key(fact)][fact]

    def matching(self, pattern: Pattern, positions: tuple[int, ...]) -> Iterable[Fact]:
        """The facts that agree with the pattern at `positions`, of which the first is 0."""
        predicate = pattern[0]
        try:
            key, index = self._indexes[predicate][positions]
        except KeyError:
            key, index = itemgetter(*positions), {}
            for fact in self.facts:
                if fact[0] == predicate:
                    index.setdefault(key(fact), {})[fact] = None
            self._indexes.setdefault(predicate, {})[positions] = key, index
        return index.get(key(pattern), ())
