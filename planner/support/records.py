"""Declares classes of named fields that are quick to define.

For each named tuple and dataclass, the standard library writes the source of its methods and
compiles it. That takes ten times as long as defining a plain class, and every command would pay for
it a hundred times. The classes here behave alike, but share methods that are written once.
"""

from collections import _tuplegetter, namedtuple  # type: ignore[attr-defined]
from collections.abc import Callable, Sequence
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform

Class = TypeVar("Class")
Values = dict[str, Any]

_CALLS_BEFORE_COMPILING = 300  # then the quicker constructor of the standard library pays


def _bound(
    cls: type, names: Sequence[str], defaults: Values, given: Sequence[Any], named: Values
) -> list[Any]:
    """Returns a value for each name, from the arguments of a call. It uses up `named`."""
    rest = names[len(given) :]
    try:
        values = [*given, *[named.pop(name) if name in named else defaults[name] for name in rest]]
    except KeyError as name:
        raise TypeError(f"{cls.__name__} needs the argument {name}") from None
    if named or len(given) > len(cls.__match_args__):  # type: ignore[attr-defined]
        raise TypeError(f"{cls.__name__} cannot take {', '.join(named) or 'so many arguments'}")
    return values


def _shown(instance: object, names: Sequence[str]) -> str:
    parts = (f"{name}={getattr(instance, name)!r}" for name in names)
    return f"{type(instance).__name__}({', '.join(parts)})"


def _initialiser(cls: Any, assign: Callable[[Any, str, Any], None]) -> Callable[..., None]:
    """Returns the `__init__` of a dataclass."""
    declared = sorted(fields(cls), key=lambda each: each.kw_only is True)
    names = [each.name for each in declared]
    defaults = {each.name: each.default for each in declared if each.default is not MISSING}
    makers = {e.name: e.default_factory for e in declared if e.default_factory is not MISSING}
    finish = getattr(cls, "__post_init__", None)

    def initialise(self: object, /, *given: Any, **named: Any) -> None:
        if named or not len(given) == len(names) == len(cls.__match_args__):
            made = defaults | {name: make() for name, make in makers.items()}
            given = tuple(_bound(cls, names, made, given, named))
        for place, name in enumerate(names):
            assign(self, name, given[place])
        if finish:
            finish(self)

    return initialise


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def record(declared: type[Class]) -> type[Class]:
    """Makes a dataclass with slots. Only mypy refuses an assignment to its fields.

    A class of which there may be millions has an `__init__` of its own, which is quicker.
    """
    cls: Any = dataclass(slots=True, init=False, eq=False, repr=False)(declared)
    if "__init__" not in vars(cls):
        cls.__init__ = _initialiser(cls, setattr)
    return cls  # type: ignore[no-any-return]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Frozen:
    """Makes each subclass a frozen dataclass."""

    def __init_subclass__(cls, kw_only: bool = False) -> None:
        dataclass(init=False, eq=False, repr=False, kw_only=kw_only)(cls)
        cls.__init__ = _initialiser(cls, object.__setattr__)  # type: ignore[method-assign]

    def _compared(self: Any) -> tuple[object, ...]:
        return tuple([getattr(self, each.name) for each in fields(self) if each.compare])

    def __eq__(self, other: Any) -> bool:
        is_alike = type(other) is type(self)
        return self._compared() == other._compared() if is_alike else NotImplemented

    def __hash__(self) -> int:
        return hash(self._compared())

    def __repr__(self: Any) -> str:
        return _shown(self, [each.name for each in fields(self) if each.repr])

    def __setattr__(self, name: str, _value: object = None) -> None:
        raise FrozenInstanceError(f"cannot change the field {name!r}")

    __delattr__ = __setattr__


if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:

    class _Tuple(tuple):
        """The methods of a named tuple."""

        __slots__ = ()
        _make = classmethod(tuple.__new__)

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def _replace(self, /, **changes):
            changed = self._make(map(changes.pop, self._fields, self))
            if changes:
                raise TypeError(f"{type(self).__name__} has no {', '.join(changes)}")
            return changed

        __replace__ = _replace

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            return _shown(self, self._fields)

    def _named_tuple(name, body):
        """Makes the class that a subclass of `NamedTuple` declares."""
        cls = type(name, (_Tuple,), body | {"__slots__": ()})
        names = cls._fields = cls.__match_args__ = tuple(cls.__annotations__)
        defaults = cls._field_defaults = {each: body[each] for each in names if each in body}
        calls = count()

        def create(kind, /, *given, **named):
            if next(calls) == _CALLS_BEFORE_COMPILING:
                cls.__new__ = namedtuple("Row", names, defaults=defaults.values()).__new__
            if named or len(given) != len(names):
                given = _bound(cls, names, defaults, given, named)
            return tuple.__new__(kind, given)

        cls.__new__ = create
        for place, each in enumerate(names):
            setattr(cls, each, _tuplegetter(place, None))
        return cls

    class _Declaration(type):
        def __new__(cls, name, bases, body):
            return _named_tuple(name, body) if bases else super().__new__(cls, name, bases, body)

    class NamedTuple(metaclass=_Declaration):
        """Stands in for `typing.NamedTuple`."""
