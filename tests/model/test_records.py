"""Our quick classes of named fields behave as those of the standard library do."""

import copy
import dataclasses
import pickle
import typing
from dataclasses import dataclass, field
from itertools import combinations, product

import pytest

from planner import CostedPlan, Diagnostic, Statistics
from planner.support.records import Frozen, NamedTuple, record


def tuple_of(base):
    class Row(base):
        a: int
        b: int
        c: int = 7
        d: int = 8

    return Row


def record_of(decorator):
    @decorator
    class Row:
        a: int
        d: int = field(default=8, kw_only=True)
        b: int
        c: list = field(default_factory=list)

    return Row


def frozen_of(base, decorator=lambda cls: cls, **options):
    @decorator
    class Row(base, **options):
        a: int
        b: int
        c: int = field(default=7, repr=False)
        d: int = field(default=8, compare=False)

    Row.__qualname__ = "Row"
    return Row


TUPLES = tuple_of(NamedTuple), tuple_of(typing.NamedTuple)
RECORDS = record_of(record), record_of(dataclass)
FROZEN = frozen_of(Frozen), frozen_of(object, dataclass(frozen=True))
KEYWORDS = frozen_of(Frozen, kw_only=True), frozen_of(object, dataclass(frozen=True, kw_only=True))


@pytest.mark.parametrize("classes", [TUPLES, RECORDS, FROZEN, KEYWORDS])
def test_every_call_gives_the_same_fields_or_is_refused_alike(classes):
    def outcome(cls, count, names):
        try:
            row = cls(*range(count), **{name: name for name in names})
        except TypeError:
            return None
        return row.a, row.b, row.c, row.d, cls.__match_args__

    subsets = [names for size in range(6) for names in combinations("abcde", size)]
    ours, theirs = ([outcome(c, *call) for call in product(range(6), subsets)] for c in classes)
    assert ours == theirs and any(ours)


def test_a_named_tuple_stays_the_same_when_many_are_made():
    cls = tuple_of(NamedTuple)
    assert {repr(cls(1, b=2, d=4)) for _ in range(1000)} == {"Row(a=1, b=2, c=7, d=4)"}


def test_a_named_tuple_has_the_usual_methods():
    def seen(cls):
        row = cls._make([1, 2, 3, 4])
        return repr(row._replace(b=5)), row._asdict(), cls._fields, cls._field_defaults, hash(row)

    assert seen(TUPLES[0]) == seen(TUPLES[1])
    with pytest.raises(TypeError):
        TUPLES[0](1, 2)._replace(e=3)
    with pytest.raises(AttributeError):
        TUPLES[0](1, 2).a = 3


def test_a_frozen_class_compares_and_shows_the_same_fields():
    def seen(cls):
        row = cls(1, 2)
        others = [dataclasses.replace(row, **{name: 0}) for name in "abcd"]
        return repr(row), hash(row), dataclasses.asdict(row), [row == o for o in (*others, (1, 2))]

    assert seen(FROZEN[0]) == seen(FROZEN[1])
    for change in (lambda row: setattr(row, "a", 0), lambda row: delattr(row, "a")):
        with pytest.raises(dataclasses.FrozenInstanceError):
            change(FROZEN[0](1, 2))


def test_each_record_gets_a_default_of_its_own():
    assert RECORDS[0](1, 2).c is not RECORDS[0](1, 2).c


@pytest.mark.parametrize(
    "value", [CostedPlan(["(a)"], 1), Statistics(atoms=3), Diagnostic("error", "f", 1, 2, "m")]
)
def test_results_can_be_pickled_and_copied(value):
    for other in pickle.loads(pickle.dumps(value)), copy.deepcopy(value):
        assert (type(other), other) == (type(value), value)
