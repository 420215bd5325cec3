"""The library's contract."""

import dataclasses
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

import planner
from tests.support.commands import BLOCKS, SUSSMAN, reversed_tower
from tests.support.paths import CASES


def test_a_loaded_task_solves_and_validates_again_and_again(capsys):
    task = planner.load(BLOCKS, SUSSMAN.read_text())
    first, second = task.solve(optimal=True), task.solve(optimal=True)
    assert (first.status, first.cost, first.optimal, first.plan) == ("solved", 6, True, second.plan)
    assert task.validate("\n".join(first.plan)).status == "valid"
    verdict = planner.validate(BLOCKS, SUSSMAN, "(pick-up a)")
    assert (verdict.failed_step, verdict.unsatisfied) == (1, ["(clear a)"])
    assert capsys.readouterr() == ("", "")
    with pytest.raises(dataclasses.FrozenInstanceError):
        task.diagnostics = ()


def test_decimal_costs_come_back_exact():
    case = CASES / "decimal-costs"
    problem = (case / "problem.pddl").read_text().replace("2.5", "2.2")
    domain = (case / "domain.pddl").read_text().replace("2.5", "2.2")
    assert planner.solve(domain, problem, optimal=True).cost == Decimal("3.7")


def test_a_file_name_given_as_text_suggests_path():
    with pytest.raises(planner.InputError, match="Path"):
        planner.load(str(BLOCKS), str(SUSSMAN))


def test_bad_options():
    with pytest.raises(ValueError, match="unknown search"):
        planner.solve(BLOCKS, SUSSMAN, search="nope")
    with pytest.raises(TypeError, match="timeout"):
        planner.solve(BLOCKS, SUSSMAN, timeout=3)


def test_threads_do_not_disturb_each_other():
    def cost(size):
        return planner.solve(BLOCKS, reversed_tower(size), search="bfs").cost

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(cost, [7, 6, 7, 5])) == [14, 12, 14, 10]


def test_validation_loads_no_part_of_the_planner():
    script = f"""
import sys, pathlib, planner
planner.validate(pathlib.Path({str(BLOCKS)!r}), pathlib.Path({str(SUSSMAN)!r}), "")
print([name for name in sys.modules if name.startswith(("planner.grounding", "planner.task"))])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_new_process_finds_each_public_name_and_keeps_its_collector():
    script = """
import gc
before = gc.get_threshold()
import planner
assert set(planner.__all__) <= set(dir(planner)) and not hasattr(planner, "Checker")
from planner import *
assert gc.get_threshold() == before
print(*[globals()[name].__name__ for name in planner.__all__])
"""
    names = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert names == planner.__all__
