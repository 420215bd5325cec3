"""`--within` says when it leaves out plans with a loop that costs nothing."""

import json

import pytest

import planner
from tests.support.commands import run, write_task

DOMAIN = """(define (domain d) (:requirements :action-costs) (:predicates (at ?x) (road ?x ?y))
  (:functions (total-cost) (toll ?x ?y))
  (:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y))
    :effect (and (not (at ?x)) (at ?y) (increase (total-cost) (toll ?x ?y)))))"""


def problem(roads):
    facts = " ".join(f"(road {x} {y}) (= (toll {x} {y}) {toll})" for x, y, toll in roads.split())
    return f"""(define (problem p) (:domain d) (:objects s a b g) (:init (at s) {facts})
      (:goal (at g)) (:metric minimize (total-cost)))"""


@pytest.mark.parametrize(
    ("roads", "within", "complete"),
    [
        ("sa0 ag2", 2, True),
        ("sa0 as0 ag2", 1, False),
        ("sg2 gg0", 1, False),
        ("sg2 ga0 ag0", 1, False),
        ("sg2 sa0 ab0 ba0", 2, True),  # the loop is a dead end
        ("sg2 sa2 ab0 ba0 ag2", 1.5, True),  # the way through the loop is too dear
        ("sg2 sa2 ab0 ba0 ag2", 2, False),
    ],
)
def test_the_list_is_complete_unless_a_plan_has_a_free_loop(roads, within, complete):
    task = planner.load(DOMAIN, problem(roads))
    for unordered in (False, True):
        result = task.solve(within=within, unordered=unordered)
        assert (result.complete, "loop" not in result.message) == (complete, complete)
    assert all(each.status == "solved" for each in task.plans(within=within))
    assert task.solve(within=within, top_k=4).complete


def test_the_command_says_so_and_succeeds(tmp_path):
    files = write_task(tmp_path, DOMAIN, problem("sa0 as0 ag2"))
    result = run("plan", *files, "--within", "1", "-q")
    assert (result.exit_code, "loop that costs nothing" in result.stderr) == (0, True)
    assert json.loads(run("plan", *files, "--within", "1", "--json").stdout)["complete"] is False
