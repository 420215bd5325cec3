"""Conditions as lazy joins over a state.

A *row* is a tuple of objects that grows as variables are bound. A query is a pipeline of stages,
each of which extends or filters a stream of rows. Nothing is computed before it is asked for, so a
method with a million instances costs no more than the first that works.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import assert_never

from planner.grounding.datalog.conditions import (
    Compared,
    Condition,
    Junction,
    Literal,
    Quantified,
    Term,
    negation,
    parts_of,
)
from planner.grounding.datalog.database import Database, Objects
from planner.htn.states import Fluents, StateBits, picker

Range = frozenset[int]
Ranges = Mapping[str, Range]
Query = Callable[[StateBits, Objects], Iterable[Objects]]
Test = Callable[[StateBits, Objects], object]
Stage = Callable[[StateBits, Iterable[Objects]], Iterator[Objects]]

_ROW_WORK = 100


class Queries:
    def __init__(self, database: Database, fluents: Fluents) -> None:
        self.database = database
        self.fluents = fluents
        self._ranges: dict[tuple[str, ...], Range] = {}

    def ranges(self, variables: Mapping[str, tuple[str, ...]]) -> dict[str, Range]:
        for types in variables.values():
            if types not in self._ranges:
                self._ranges[types] = frozenset(self.database.objects_of(types))
        return {variable: self._ranges[types] for variable, types in variables.items()}

    def query(
        self,
        conditions: Iterable[Condition],
        given: Sequence[str],
        wanted: Sequence[Term],
        ranges: Ranges,
    ) -> Query:
        """Compiles conditions into a function from a state and the values of `given` to results.

        A result has values of `wanted` for which the conditions hold, and may come more than once.
        The other variables are existential.
        """
        parts = [part for each in conditions for part in parts_of(each, conjunctive=True)]
        terms = [*wanted, *(t for part in parts if isinstance(part, Literal) for t in part.terms)]
        constants = tuple({term: None for term in terms if isinstance(term, int)})
        pipeline = _Pipeline(self, [*given, *constants], ranges)
        stages = list(pipeline.stages(list(dict.fromkeys(parts)), wanted))
        result = picker([pipeline.columns[term] for term in wanted])

        def query(state: StateBits, values: Objects) -> Iterable[Objects]:
            rows: Iterable[Objects] = (values + constants,)
            for stage in stages:
                rows = stage(state, rows)
            return map(result, rows)

        return query

    def test(self, conditions: Iterable[Condition], given: Sequence[str], ranges: Ranges) -> Test:
        """Compiles conditions into a function that tells whether they can hold."""
        query = self.query(conditions, given, (), ranges)
        return lambda state, values: () in query(state, values)


class _Pipeline:
    """Plans one query. `columns` says where each term stands in a row, after the stages so far."""

    def __init__(self, queries: Queries, row: list[Term], ranges: Ranges) -> None:
        self.columns: dict[Term, int] = {}
        self._width = 0
        self._extend(row)
        self._queries = queries
        self._database = queries.database
        self._fluents = queries.fluents
        self._ranges = ranges

    def stages(self, waiting: list[Condition], wanted: Sequence[Term]) -> Iterator[Stage]:
        """Yields the stages in order.

        A condition that cannot affect the wanted values only filters.
        """
        while True:
            self._database.meter.spend(_ROW_WORK * (1 + len(waiting)))
            missing = [
                term for term in wanted if isinstance(term, str) and term not in self.columns
            ]
            tests = [self._test(part) for part in waiting if not self._unbound(part)]
            groups = self._connected([part for part in waiting if self._unbound(part)])
            waiting = []
            for variables, parts in groups:
                if variables.isdisjoint(missing) and (wanted or len(groups) > 1):
                    tests.append(self._some(parts, self._ranges))
                else:
                    waiting += parts
            if tests:
                yield _keep(tests)
            atoms = [part for part in waiting if isinstance(part, Literal) and part.positive]
            if atoms:
                waiting.remove(atom := min(atoms, key=self._fan_out))
                yield self._match(atom)
            elif waiting or missing:
                yield self._try_objects(self._unbound(waiting[0])[0] if waiting else missing[0])
            else:
                return

    def _extend(self, terms: Iterable[Term]) -> None:
        for term in terms:
            self.columns.setdefault(term, self._width)
            self._width += 1

    def _unbound(self, condition: Condition) -> list[str]:
        return [variable for variable in condition.free if variable not in self.columns]

    def _connected(self, parts: list[Condition]) -> list[tuple[set[str], list[Condition]]]:
        """Returns the groups that unbound variables tie together, each with those variables."""
        groups: list[tuple[set[str], list[Condition]]] = []
        for part in parts:
            variables = set(self._unbound(part))
            tied = [group for group in groups if group[0] & variables]
            groups = [group for group in groups if not group[0] & variables]
            members = [member for _, others in tied for member in others]
            groups.append((variables.union(*(theirs for theirs, _ in tied)), [*members, part]))
        return groups

    def _fan_out(self, atom: Literal) -> float:
        size = self._database.tables[atom.predicate].count + 1
        return float(size ** (len(self._unbound(atom)) / len(atom.terms)))

    def _test(self, condition: Condition) -> Test:
        match condition:
            case Literal():
                return self._test_literal(condition)
            case Compared():
                raise AssertionError("the search has refused numbers")
            case Junction():
                tests = [self._some([part], self._ranges) for part in condition.parts]
                return lambda state, row: any(test(state, row) for test in tests)
            case Quantified():
                return self._test_quantified(condition)
            case _:
                assert_never(condition)

    def _test_quantified(self, condition: Quantified) -> Test:
        inner = self._queries.ranges(condition.variables)
        if not all(inner.values()):
            return lambda _state, _row: condition.conjunctive
        if not condition.conjunctive:
            return self._some([condition.body], {**self._ranges, **inner})
        counterexample = self._some([negation(condition.body)], {**self._ranges, **inner})
        return lambda state, row: not counterexample(state, row)

    def _test_literal(self, literal: Literal) -> Test:
        key_of, truth = picker([self.columns[term] for term in literal.terms]), literal.positive
        if literal.predicate not in self._fluents.numbers:
            rows = self._database.all_rows(literal.predicate)
            return lambda _, row: (key_of(row) in rows) == truth
        numbers = self._fluents.numbers[literal.predicate]

        def test(state: StateBits, row: Objects) -> bool:
            number = numbers.get(key_of(row))
            return (number is not None and state >> number & 1) == truth

        return test

    def _some(self, parts: list[Condition], ranges: Ranges) -> Test:
        given = list({v: None for part in parts for v in part.free if v in self.columns})
        values_of = picker([self.columns[variable] for variable in given])
        query = self._queries.query(parts, given, (), ranges)
        return lambda state, row: () in query(state, values_of(row))

    def _match(self, atom: Literal) -> Stage:
        """Returns a stage that extends a row with the objects of each atom that matches."""
        terms, spend = atom.terms, self._database.meter.spend
        known = tuple(column for column, term in enumerate(terms) if term in self.columns)
        key_of = picker([self.columns[terms[column]] for column in known])
        checks = [
            (column, terms.index(term), self._ranges[term])
            for column, term in enumerate(terms)
            if isinstance(term, str) and column not in known
        ]
        candidates = self._look_up(atom.predicate, known)
        self._extend(terms)

        def match(state: StateBits, rows: Iterable[Objects]) -> Iterator[Objects]:
            for row in rows:
                for objects in candidates(state, key_of(row)):
                    spend(_ROW_WORK)
                    for column, first, allowed in checks:
                        if objects[column] not in allowed or objects[column] != objects[first]:
                            break
                    else:
                        yield row + objects

        return match

    def _look_up(self, predicate: str, columns: tuple[int, ...]) -> Query:
        if predicate not in self._fluents.numbers:
            rows = self._database.index(predicate, columns)
            return lambda _, key: rows.get(key, ())
        bits, arguments = self._fluents.index(predicate, columns), self._fluents.arguments
        return lambda state, key: arguments(state & bits.get(key, 0))

    def _try_objects(self, variable: str) -> Stage:
        choices = [(number,) for number in sorted(self._ranges[variable])]
        spend = self._database.meter.spend
        self._extend([variable])

        def try_objects(_state: StateBits, rows: Iterable[Objects]) -> Iterator[Objects]:
            for row in rows:
                for choice in choices:
                    spend(_ROW_WORK)
                    yield row + choice

        return try_objects


def _keep(tests: Sequence[Test]) -> Stage:
    def keep(state: StateBits, rows: Iterable[Objects]) -> Iterator[Objects]:
        for row in rows:
            for test in tests:
                if not test(state, row):
                    break
            else:
                yield row

    return keep
