"""The library's contract."""

import dataclasses
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

import planner
from tests.support.commands import BLOCKS, SUSSMAN, reversed_tower, run
from tests.support.paths import CASES, ROOT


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
print([name for name in sys.modules if name.startswith("planner.grounding")])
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


@pytest.mark.parametrize("scale", [1e-9, 0.01, 1e12])
def test_a_heuristic_function_keeps_its_order_at_any_scale(scale):
    task = planner.load(BLOCKS, reversed_tower(5))
    goal = {f"(on b{n + 1} b{n})" for n in range(4)}
    whole = task.solve(heuristic=lambda state: len(goal - state))
    scaled = task.solve(heuristic=lambda state: scale * len(goal - state))
    assert (scaled.plan, scaled.stats.expanded) == (whole.plan, whole.stats.expanded)


def test_a_star_heeds_a_fraction_of_a_cost():
    task = planner.load(BLOCKS, reversed_tower(5))
    goal = {f"(on b{n + 1} b{n})" for n in range(4)}
    blind = task.solve(search="astar", heuristic=lambda state: 0)
    guided = task.solve(search="astar", heuristic=lambda state: 0.1 * len(goal - state))
    assert guided.cost == blind.cost == 10
    assert guided.stats.expanded < blind.stats.expanded


def test_the_distribution_has_a_name_of_its_own():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["name"] == "planner-pddl"
    assert project["optional-dependencies"]["test"][0].startswith("planner-pddl[")
    assert f"planner {project['version']} (" in run("--version").stdout
