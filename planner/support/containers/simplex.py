"""Linear programs, in exact arithmetic, by the dual simplex method on sparse rows."""

from collections.abc import Callable, Iterable
from fractions import Fraction

from planner.support.numbers import Rational, simplest

_CONSTANT = -1  # in place of a variable

_Row = dict[int, Rational]


class LinearProgram:
    """Minimises a weighted sum of variables that are not negative. No cost may be negative.

    Each row gives a basic variable in terms of the others. Constraints can be added after a
    solution, and the next one starts from there. Bland's rule keeps it from going in a circle.
    """

    def __init__(self, costs: Iterable[Rational], spend: Callable[[int], None]) -> None:
        self._costs: _Row = dict(enumerate(costs))
        self._variables, self._spend = len(self._costs), spend
        self._rows: dict[int, _Row] = {}

    def copy(self) -> "LinearProgram":
        other = LinearProgram((), self._spend)
        other._costs, other._variables = self._costs.copy(), self._variables
        other._rows = {variable: row.copy() for variable, row in self._rows.items()}
        self._spend(200 * len(self._rows))
        return other

    def require(self, terms: Iterable[tuple[int, Rational]], constant: Rational) -> None:
        """Adds the constraint that the constant plus the weighted variables is at least 0."""
        row: _Row = {_CONSTANT: constant}
        for variable, weight in terms:
            self._add(row, self._rows.get(variable, {variable: 1}), weight)
        self._rows[self._variables] = row
        self._variables += 1

    def value(self, variable: int) -> Rational:
        return self._rows.get(variable, {}).get(_CONSTANT, 0)

    def solve(self) -> bool:
        """Finds the least solution, and returns whether there is one."""
        while negative := [v for v, row in self._rows.items() if row.get(_CONSTANT, 0) < 0]:
            self._spend(100 * len(self._rows))
            row = self._rows[leaving := min(negative)]
            ratios = [(Fraction(self._costs.get(v, 0), w), v) for v, w in row.items() if w > 0]
            if not ratios:
                return False
            self._pivot(leaving, min(ratios)[1])
        return True

    def _pivot(self, leaving: int, entering: int) -> None:
        old, new = self._rows.pop(leaving), _Row()
        weight = old.pop(entering)
        self._add(new, {**old, leaving: -1}, simplest(Fraction(-1, weight)))
        for row in (self._costs, *self._rows.values()):
            if entering in row:
                self._add(row, new, row.pop(entering))
        self._rows[entering] = new

    def _add(self, row: _Row, other: _Row, factor: Rational) -> None:
        self._spend(1000 + 1500 * len(other))
        for variable, weight in other.items():
            row[variable] = simplest(row.get(variable, 0) + factor * weight)
            if not row[variable]:
                del row[variable]
