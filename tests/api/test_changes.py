"""A changed task is the same as one that is read from its text."""

import pickle
import random
from fractions import Fraction

import pytest

import planner
from tests.support.commands import BLOCKS, DELIVERIES, SUSSMAN, WORKSHOP
from tests.support.paths import ROOT, seeds
from tests.support.random_tasks import random_task

LOGISTICS = ROOT / "domains/logistics.pddl", ROOT / "problems/logistics-two-cities.pddl"


def test_any_state_of_the_simulator_can_be_the_start():
    tasks = [random_task(seed, adl=True, derived=True, costs=True) for seed in seeds(15)]
    for number, files in enumerate([(BLOCKS, SUSSMAN), DELIVERIES, LOGISTICS, *tasks]):
        task, rng = planner.load(*files), random.Random(number)
        state = task.initial_state
        for _ in range(3):
            if actions := task.applicable(state):
                state = task.apply(state, rng.choice(actions))
        changed = task.with_changes(state=state)
        read = planner.load(changed.domain_text, changed.problem_text)
        assert changed.initial_state == read.initial_state == state
        ours, theirs = changed.solve(optimal=True), read.solve(optimal=True)
        assert (ours.status, ours.cost) == (theirs.status, theirs.cost)


def test_values_are_kept_unless_they_are_given():
    task = planner.load(*LOGISTICS)
    cost = task.solve(optimal=True).cost
    assert task.with_changes(state=task.initial_state).solve(optimal=True).cost == cost
    dearer = task.with_changes(values=dict.fromkeys(task._problem.values, Fraction(301, 3)))
    plan = task.solve(optimal=True).plan
    assert dearer.validate(plan).cost > cost == task.validate(plan).cost
    assert pickle.loads(pickle.dumps(dearer))._problem.values == dearer._problem.values


def test_a_goal_may_be_any_condition_and_a_temporal_task_can_change():
    task = planner.load(BLOCKS, SUSSMAN)
    assert task.with_changes(goal="(exists (?x) (on ?x b)) ; any").solve(optimal=True).cost == 2
    assert task.with_changes(goal=[("not", "clear", "b"), "(on c a)"]).solve().plan == [
        "(pick-up b)"
    ]
    timed = planner.load(*WORKSHOP).with_changes(goal=[])
    assert timed.solve().plan == [] and "(at 4 " in timed.problem_text


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"state": ["(att t1 x)"]}, "undeclared predicate `att`; did you mean `at`"),
        ({"state": [("road", "nowhere", "x")]}, "undeclared object `nowhere`"),
        ({"goal": ["(road)"]}, "takes 2 arguments"),
        ({"objects": {"x": "truck"}, "goal": ["(road x x)"]}, "`x` has type `truck`"),
        ({"objects": {"x) (:goal": "truck"}}, "a name has only"),
        ({"objects": {"x": "lorry"}}, "undeclared type"),
        ({"objects": {"x": "place"}, "values": {"(road-length x x)": -1}}, "negative"),
        (
            {"objects": {"x": "place"}, "values": {"(road-length x x)": float("nan")}},
            "not a number",
        ),
        ({"goal": "(or (raod ?x))"}, "raod"),
    ],
)
def test_mistakes_are_named(changes, words):
    with pytest.raises(planner.InputError, match=words):
        planner.load(*LOGISTICS).with_changes(**changes)


def test_a_built_task_minimises_its_costs():
    objects = {"a": "place", "b": "place", "t": "truck"}
    state, values = [("at", "t", "a"), ("road", "a", "b")], {("road-length", "a", "b"): 2.5}
    task = planner.build(LOGISTICS[0], objects=objects, state=state, goal="(at t b)", values=values)
    assert task.solve().cost == 2.5 == planner.solve(task.domain_text, task.problem_text).cost


SHELF = "(define (domain d) (:constants Top) (:predicates (on ?x)) (:action a :effect (on top)))"


@pytest.mark.parametrize(
    ("first", "then"),
    [(["a", "A"], []), ({"É": "object", "é": "object"}, []), (["A"], ["a"]), (["TOP"], [])],
)
def test_objects_that_differ_only_in_case_are_not_merged(first, then):
    with pytest.raises(planner.InputError, match="would be one object"):
        planner.build(SHELF, objects=first, goal=[]).with_changes(objects=then)


def test_an_object_may_be_listed_again_as_it_was_written_or_shown():
    task = planner.build(SHELF, objects=["A", "A", "Top", "top"], state=[("on", "A")], goal=[])
    assert task.with_changes(objects=["A"]).initial_state == {"(on a)"}


def test_a_mapping_to_truth_values_is_no_state():
    with pytest.raises(TypeError, match="list what is true"):
        planner.build(SHELF, state={"(on top)": False}, goal=[])
