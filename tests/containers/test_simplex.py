"""Linear programs, against the best of all their vertices."""

import random
from fractions import Fraction
from itertools import combinations

from planner.support.containers.simplex import LinearProgram
from tests.support.paths import seeds


def vertices(rows):
    """The points where two lines ax + by + c = 0 meet, and no row is negative."""
    for (a, b, c), (d, e, f) in combinations(rows, 2):
        if determinant := a * e - b * d:
            x, y = Fraction(b * f - c * e, determinant), Fraction(c * d - a * f, determinant)
            if all(p * x + q * y + r >= 0 for p, q, r in rows):
                yield x, y


def test_the_least_solution_after_each_new_constraint():
    outcomes = set()
    for seed in seeds(100):
        rng = random.Random(seed)
        one, other = rng.randrange(4), rng.randrange(4)
        program, rows = LinearProgram([one, other], lambda _: None), [(1, 0, 0), (0, 1, 0)]
        for _ in range(4):
            rows.append((rng.randint(-2, 4), rng.randint(-2, 4), rng.randint(-5, 3)))
            program = program.copy()
            program.require(enumerate(rows[-1][:2]), rows[-1][2])
            least = min((one * x + other * y for x, y in vertices(rows)), default=None)
            outcomes.add(is_solved := program.solve())
            x, y = program.value(0), program.value(1)
            assert (one * x + other * y if is_solved else None) == least, seed
            assert not is_solved or all(p * x + q * y + r >= 0 for p, q, r in rows), seed
    assert outcomes == {True, False}
