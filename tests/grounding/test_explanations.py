"""Why there is no plan, and what `planner check` finds."""

import pytest

import planner
from tests.support.commands import BLOCKS, SUSSMAN, run, run_json, write_task
from tests.support.ground_tasks import FRAGMENTS, samples
from tests.support.paths import CASES

SHOP = """(define (domain shop) (:requirements :adl)
  (:types item tool)
  (:predicates (have ?i - item) (stocked ?i - item) (open) (shut) (paid) (spare) (sharp ?t - tool))
  (:action unlock :precondition (shut) :effect (and (open) (not (shut))))
  (:action buy :parameters (?i - item ?unused - item)
    :precondition (and (open)
                       (stocked ?i))
    :effect (have ?i))
  (:action hone :parameters (?t - tool) :effect (sharp ?t))
  (:action pay :precondition (and (open) (shut)) :effect (paid)))"""


def shop(init, goal):
    return (
        f"(define (problem p) (:domain shop) (:objects a b - item) (:init {init}) (:goal {goal}))"
    )


def blocks(init, goal):
    return f"(define (problem p) (:domain blocks) (:objects a b) (:init {init}) (:goal {goal}))"


def reason(domain, problem):
    result = planner.solve(domain, problem)
    assert result.status == "unsolvable"
    return result.message


def test_the_chain_to_the_missing_fact():
    problem = blocks("(ontable a) (ontable b) (clear a) (clear b)", "(on a b)")
    assert reason(BLOCKS, problem) == (
        "If you add `(handempty)` in :init, the task has a plan of 2 steps.\n"
        "The goal `(on a b)` needs `stack`, which needs `(holding a)`, which needs `pick-up`, "
        "which needs `(handempty)`: false at the start, and nothing reachable adds it."
    )


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("(have b)", "needs `(stocked b)`: false at the start, and no action adds it"),
        ("(forall (?i - item) (have ?i))", "`(have b)` needs `buy`"),
        ("(or (have b) (spare))", "`(or (have b) (spare))` could come from `(have b)`"),
        ("(exists (?t - tool) (sharp ?t))", "`(exists (?t - tool) (sharp ?t))` cannot be reached"),
        ("(not (stocked a))", "true at the start, and no action deletes it"),
        ("(and (open) (not (open)))", "`(open)` and `(not (open))` are never true at the same"),
    ],
)
def test_goals_out_of_reach(goal, expected):
    assert expected in reason(SHOP, shop("(shut) (stocked a)", goal))


def test_mutex_goals_and_an_exhausted_search():
    start = "(ontable a) (ontable b) (clear a) (clear b) (handempty)"
    message = reason(BLOCKS, blocks(start, "(and (on a b) (clear b))"))
    assert "`(on a b)`" in message and "`(clear b)`" in message
    result = planner.solve(BLOCKS, blocks(start, "(and (on a b) (on b a))"), search="bfs")
    assert "5 states" in result.message


def test_an_undefined_cost_is_warned_of_and_explained():
    case = CASES / "cost-value-missing-on-usable-route"
    problem = (case / "problem.pddl").read_text().replace("(route east west)", "")
    result = planner.solve(case / "domain.pddl", problem)
    assert "needs `ferry`: its cost has no value in :init." in result.message
    assert "`(fare mid west)`" in result.diagnostics[-1].message


def test_check_finds_each_kind_of_mistake(tmp_path):
    code, record = run_json("check", *write_task(tmp_path, SHOP, shop("(shut)", "(have a)")))
    assert code == 0
    found = {(each["line"], each["message"]) for each in record["diagnostics"]}
    for line, text in [
        (2, "type `tool` has no objects"),
        (3, "predicate `spare` is unused"),
        (5, "parameter `?unused` of `buy` is unused"),
        (7, "`buy` can never apply: its precondition `(stocked ?i)` never holds"),
        (9, "`hone` can never apply: no object has the type `tool`"),
        (10, "`pay` can never apply: it needs atoms that are never true together"),
        (1, "The goal `(have a)` needs `buy`"),
    ]:
        assert any(line == place and text in message for place, message in found), text


def test_check_passes_a_sound_task_and_refuses_a_broken_one():
    assert run("check", BLOCKS, SUSSMAN).stdout == "No errors, no warnings.\n"
    assert run("check", BLOCKS).exit_code == 0
    assert run("check", CASES / "misspelt-predicate" / "domain.pddl").exit_code == 31


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_what_check_says_of_random_tasks_is_true(fragment, tmp_path):
    idle_found = 0
    for sample in samples(fragment):
        code, record = run_json("check", *write_task(tmp_path, *sample.texts))
        messages = [each["message"] for each in record["diagnostics"]]
        idle = {message.split("`")[1] for message in messages if "can never apply" in message}
        used = {name[1:-1].split()[0] for moves in sample.graph.values() for name, _, _ in moves}
        assert code == 0
        assert not idle & used
        assert not any("(relation" in message or "??" in message for message in messages)
        idle_found += len(idle)
    assert idle_found
