"""Declares the immutable classes of the model."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Class = TypeVar("Class")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def record(declared: type[Class]) -> type[Class]:
    """Makes a class with slots and an `__init__`. mypy refuses any assignment to its fields.

    It is not frozen at run time, since a frozen dataclass takes twice as long to define, which
    every start pays for, and twice as long to construct, which every atom of a file pays for.
    """
    return dataclass(slots=True, eq=False, repr=False)(declared)
