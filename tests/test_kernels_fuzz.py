"""A short run of the fuzzer, and what longer ones have found."""

import pytest

from tests.fuzz import attempt


@pytest.mark.parametrize("reader", ["pddl", "hddl", "plans"])
def test_a_short_run(reader):
    outcomes = {attempt(reader, seed) for seed in range(100)}
    assert "input-error" in outcomes
    assert outcomes & {"solved", "valid"}
