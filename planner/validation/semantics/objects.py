"""Which objects have which types."""

from planner.model.definitions import Problem
from planner.model.subtypes import TypeHierarchy

TypeMembers = dict[str, None]  # a set of objects, in the order of their declaration


class ObjectsByType:
    def __init__(self, problem: Problem) -> None:
        self._hierarchy = TypeHierarchy(problem.domain.types)
        self._names = list(problem.objects)
        self._declared_as: dict[str, list[int]] = {name: [] for name in problem.domain.types}
        for position, declared in enumerate(problem.objects.values()):
            for name in declared.types:
                self._declared_as[name].append(position)
        self._ranges: dict[tuple[str, ...], TypeMembers] = {}

    def of_type(self, types: tuple[str, ...]) -> TypeMembers:
        """Returns the objects that have any of these types."""
        if types not in self._ranges:
            below = self._hierarchy.descendants(types)
            positions = sorted(position for name in below for position in self._declared_as[name])
            self._ranges[types] = {self._names[position]: None for position in positions}
        return self._ranges[types]
