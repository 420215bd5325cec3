"""What a domain declares by name: types, and the signatures of predicates, functions and tasks."""

from planner.model.formulas import Element, TypedName
from planner.support.records import record


@record
class Type(Element):
    """A type of objects. One that is declared with no parent has ROOT_TYPE, which has none."""

    name: str
    parents: tuple[str, ...]


@record
class Signature(Element):
    """The declaration of a predicate, a function or a task. Its variable names may repeat."""

    name: str
    parameters: tuple[TypedName, ...]
