"""What a domain declares by name: types, and the signatures of predicates, functions and tasks."""

from planner.model.formulas import Element, TypedName
from planner.model.records import record


@record
class Type(Element):
    """A type of objects. `ancestors` holds the type itself, every type above it, and ROOT_TYPE."""

    name: str
    ancestors: frozenset[str]


@record
class Signature(Element):
    """The declaration of a predicate, a function or a task. Its variable names may repeat."""

    name: str
    parameters: tuple[TypedName, ...]
