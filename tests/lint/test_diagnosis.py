"""What is said of a task with no plan is true, by a naive semantics."""

import math

import pytest

import planner
from tests.support.commands import BLOCKS, SUSSMAN, run_json
from tests.support.ground_tasks import FRAGMENTS, samples
from tests.support.paths import FAULTS


def test_a_missing_link_is_named_first():
    folder = FAULTS / "unsolvable-wrong-cause"
    code, record = run_json("plan", folder / "d.pddl", folder / "p.pddl")
    assert code == 11 and record["message"].startswith("If you add `(adj start hall)`")
    assert record["diagnosis"]["plan"] == ["(move start hall)", "(move hall kitchen)"]


def test_goals_that_deletes_keep_apart():
    goal = ["(ontable c)", "(on a b)", "(clear c)", "(on b a)"]
    result = planner.load(BLOCKS, SUSSMAN).with_changes(goal=goal).solve()
    assert result.diagnosis.goals == ["(on a b)", "(on b a)"] and len(result.diagnosis.unmet) == 1
    assert "cannot be met together; any fewer can" in result.message


def test_an_atom_to_remove():
    domain = """(define (domain d) (:predicates (locked) (out))
      (:action leave :precondition (not (locked)) :effect (out)))"""
    result = planner.solve(
        domain, "(define (problem p) (:domain d) (:init (locked)) (:goal (out)))"
    )
    assert result.diagnosis[3:] == ([], ["(locked)"], ["(leave)"])


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_each_claim_holds(fragment):
    mended = 0
    for sample in (each for each in samples(fragment) if each.optimum == math.inf):
        task = sample.loaded
        goals, closest, unmet, add, remove, plan = task.solve().diagnosis
        assert not goals or task.with_changes(goal=goals).solve(search="bfs").status == "unsolvable"
        verdict = task.validate(closest)
        assert verdict.reason == "goal" and verdict.goals_total - verdict.goals_met == len(unmet)
        if add or remove:
            mended += 1
            changed = task.with_changes(state=(task.initial_state | set(add)) - set(remove))
            assert changed.validate(plan).status == "valid"
    assert mended or all(each.optimum < math.inf for each in samples(fragment))


def test_a_deep_hierarchy_leads_with_the_cause_and_folds_the_rest():
    domain = """(define (domain d) (:predicates (next ?a ?b) (last ?a) (open))
      (:task walk :parameters (?a)) (:task enter :parameters ())
      (:method on :parameters (?a ?b) :task (walk ?a) :precondition (next ?a ?b)
        :ordered-subtasks (walk ?b))
      (:method arrive :parameters (?a) :task (walk ?a) :precondition (last ?a)
        :ordered-subtasks (enter))
      (:method by-the-door :task (enter) :precondition (open) :ordered-subtasks ()))"""
    cells, links = (
        " ".join(f.format(i, i + 1) for i in range(20)) for f in ("c{}", "(next c{} c{})")
    )
    problem = f"""(define (problem p) (:domain d) (:objects {cells} c20)
      (:htn :ordered-subtasks (walk c0)) (:init {links} (last c20)))"""
    assert planner.solve(domain, problem).message.splitlines() == [
        "No method fits `(enter)`:",
        "  `by-the-door` needs `(open)`",
        "It is needed for `(walk c0)` (21 levels of it).",
    ]


ROOMS = """(define (domain rooms) (:requirements :typing) (:types room key)
  (:predicates (at ?r - room) (adj ?a ?b - room) (lies ?k - key ?r - room) (has ?k - key))
  (:action move :parameters (?a ?b - room) :precondition (and (at ?a) (adj ?a ?b))
    :effect (and (at ?b) (not (at ?a))))
  (:action take :parameters (?k - key ?r - room) :precondition (and (at ?r) (lies ?k ?r))
    :effect (and (has ?k) (not (lies ?k ?r))))
  (:action drop :parameters (?k - key ?r - room) :precondition (and (at ?r) (has ?k))
    :effect (and (lies ?k ?r) (not (has ?k)))))"""


def in_rooms(goal):
    return planner.solve(
        ROOMS,
        f"""(define (problem p) (:domain rooms) (:objects a b c - room k - key)
          (:init (at a) (adj a b) (adj b a) (adj b c) (adj c b)) (:goal {goal}))""",
    )


def test_a_thing_gets_a_place_before_a_goal_is_granted():
    assert in_rooms("(has k)").diagnosis.add[0].startswith("(lies k")


def test_a_change_that_puts_something_in_two_places_is_called_that():
    assert "two places at once" in in_rooms("(and (at a) (at c))").message
