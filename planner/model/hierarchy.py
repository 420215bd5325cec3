"""The tasks, methods and task networks of HDDL. The parser has checked every name in them."""

from collections.abc import Mapping

from planner.model.declarations import Signature
from planner.model.formulas import Atom, Element, Exists, Formula, TypedName
from planner.support.records import record


class SortOf(Exists):
    """The constraint `(sortof ?x - t)`, held as "something of type t equals ?x"."""

    __slots__ = ()

    @property
    def term(self) -> str:
        assert isinstance(self.body, Atom)
        return self.body.terms[1]

    def __str__(self) -> str:
        return f"(sortof {self.term} - {self.variables[0].type_name})"


@record
class Network(Element):
    """Subtasks, each written like an atom whose predicate is an action or a compound task.

    `subtasks` are in an order that the network allows. If that is not the only one, `unordered`
    has two that may go either way. `condition` joins the precondition and the constraints.
    """

    parameters: tuple[TypedName, ...]
    condition: Formula
    subtasks: tuple[Atom, ...]
    unordered: tuple[Atom, Atom] | None

    def why_unsupported(self, owner: str) -> str:
        assert self.unordered is not None
        first, second = self.unordered
        return (
            f"{owner} does not order `{first}` and `{second}`: partly ordered networks are not "
            "supported; use `:ordered-subtasks`, or complete the `:ordering`"
        )


@record
class Method(Element):
    """One way to do `task`, whose variables are among the parameters of the network."""

    name: str
    task: Atom
    network: Network


@record
class Hierarchy(Element):
    """The compound tasks of a domain, and their methods. No task has the name of an action."""

    tasks: Mapping[str, Signature]
    methods: Mapping[str, Method]

    def methods_by_task(self) -> dict[str, list[Method]]:
        methods: dict[str, list[Method]] = {task: [] for task in self.tasks}
        for method in self.methods.values():
            methods[method.task.predicate].append(method)
        return methods

    def methods_under(self, network: Network) -> list[Method]:
        """Returns the methods of each task that the network can lead to."""
        unvisited, methods, networks = self.methods_by_task(), [], [network]
        for each in networks:
            for subtask in each.subtasks:
                found = unvisited.pop(subtask.predicate, [])
                methods += found
                networks += [method.network for method in found]
        return methods
