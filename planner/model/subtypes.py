"""Which types lie below which.

No type lists all its ancestors, since for a chain of types those lists would grow quadratically.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property

from planner.model.declarations import Type
from planner.model.formulas import ROOT_TYPE
from planner.support.containers.graphs import reachable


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
