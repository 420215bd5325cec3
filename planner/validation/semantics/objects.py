"""Which objects have which types."""

from planner.model.definitions import Problem

TypeMembers = dict[str, None]  # a set of objects, in the order of their declaration


class ObjectsByType:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._ranges: dict[tuple[str, ...], TypeMembers] = {}

    def of_type(self, types: tuple[str, ...]) -> TypeMembers:
        """Returns the objects that have any of these types."""
        if types not in self._ranges:
            fitting = {
                name
                for name, declared in self._problem.domain.types.items()
                if not declared.ancestors.isdisjoint(types)
            }
            self._ranges[types] = {
                name: None
                for name, declared in self._problem.objects.items()
                if not fitting.isdisjoint(declared.types)
            }
        return self._ranges[types]
