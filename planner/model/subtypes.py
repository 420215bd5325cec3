"""Finds which types lie below which, and which objects have a type.

No type lists all its ancestors, since for a chain of types those lists would grow quadratically.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from math import prod

from planner.model.declarations import Type
from planner.model.definitions import Problem
from planner.model.formulas import ROOT_TYPE
from planner.support.containers.graphs import reachable

TypeMembers = dict[str, None]  # a set of objects, in the order of their declaration


class TypeHierarchy:
    def __init__(self, types: Mapping[str, Type]) -> None:
        self._parents = {name: declared.parents for name, declared in types.items()}
        self._children: dict[str, list[str]] = {name: [] for name in types}
        for name, declared in types.items():
            for parent in declared.parents:
                self._children[parent].append(name)
        self.is_tree = all(len(parents) <= 1 for parents in self._parents.values())

    def descendants(self, names: Iterable[str]) -> set[str]:
        """Returns these types, and all below them."""
        return reachable(names, self._children)

    def ancestors(self, names: Iterable[str]) -> set[str]:
        """Returns these types, and all above them."""
        return reachable(names, self._parents)

    def is_subtype(self, name: str, other: str) -> bool:
        """Returns whether the type is the other one, or below it. There must be no cycle."""
        if self._subtrees[name].start in self._subtrees[other]:
            return True
        return not self.is_tree and other in self.ancestors([name])

    @cached_property
    def _subtrees(self) -> dict[str, range]:
        """The preorder numbers of each type and those below it, in the tree of first parents."""
        preorder, waiting = [], [ROOT_TYPE]
        while waiting:
            preorder.append(name := waiting.pop())
            waiting += [child for child in self._children[name] if self._parents[child][0] == name]
        sizes = dict.fromkeys(preorder, 1)
        for name in reversed(preorder[1:]):
            sizes[self._parents[name][0]] += sizes[name]
        return {name: range(first, first + sizes[name]) for first, name in enumerate(preorder)}


class ObjectsByType:
    """Finds the objects of a type. Each answer is kept, so a caller must not change it."""

    def __init__(self, problem: Problem) -> None:
        self._hierarchy = TypeHierarchy(problem.domain.types)
        self._names = list(problem.objects)
        self._declared_as: dict[str, list[int]] = {}
        for number, declared in enumerate(problem.objects.values()):
            for name in declared.types:
                self._declared_as.setdefault(name, []).append(number)
        self._numbers: dict[tuple[str, ...], dict[int, None]] = {}
        self._members: dict[tuple[str, ...], TypeMembers] = {}

    def of_type(self, types: tuple[str, ...]) -> TypeMembers:
        """Returns the objects that have any of these types."""
        if types not in self._members:
            self._members[types] = {self._names[number]: None for number in self.numbers(types)}
        return self._members[types]

    def numbers(self, types: tuple[str, ...]) -> dict[int, None]:
        """Returns the positions of those objects among all the objects of the problem."""
        if types not in self._numbers:
            below = self._hierarchy.descendants(types)
            numbers = (number for name in below for number in self._declared_as.get(name, ()))
            self._numbers[types] = dict.fromkeys(sorted(numbers))
        return self._numbers[types]


def instances_of(problem: Problem) -> int:
    """Returns how many instances the actions have, by their types alone."""
    members, domain = ObjectsByType(problem).of_type, problem.domain
    lists = [a.parameters for a in domain.actions.values()]
    lists += [a.parameters for a in domain.durative_actions.values()]
    return sum(prod(len(members(each.types)) for each in parameters) for parameters in lists)
