"""The first task of each published family gets a policy, which the checker confirms."""

import pytest

import planner
from tests.support.paths import DATA, needs_data, table


@needs_data
@pytest.mark.parametrize(("suite", "stride"), [("policies", 3), ("beliefs", 2)])
def test_the_smallest_task_of_each_family(suite, stride):
    for row in table(f"suites/{suite}.tsv")[::stride]:
        task = planner.load(DATA / row["domain"], DATA / row["problem"])
        assert task.validate(task.solve()).status == "valid", row
