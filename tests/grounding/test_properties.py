"""The ground task means what the lifted one does."""

import math
from fractions import Fraction

import pytest

from tests.support.ground_tasks import FRAGMENTS, ground_text, grounded, samples

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_unpruned_task_has_the_reference_state_space(fragment):
    for sample, task in grounded(fragment, prune=False):
        node_of = {}
        for lifted, node, state, moves in sample.walk(task):
            assert node_of.setdefault(lifted, node) == node
            assert task.is_goal(state) == sample.reference.is_goal(lifted)
            expected = {name: (cost, after) for name, cost, after in sample.graph[lifted]}
            assert moves.keys() <= expected.keys()
            for name, (cost, after) in expected.items():
                if name in moves:
                    assert Fraction(task.cost.items[moves[name][0]], task.cost_scale) == cost
                else:
                    assert after == lifted
        assert len(set(node_of.values())) == len(node_of) == len(sample.graph)


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_pruned_task_keeps_a_cheapest_way_on_from_every_state(fragment):
    for sample, task in grounded(fragment):
        for lifted, _, state, moves in sample.walk(task):
            assert task.is_goal(state) == sample.reference.is_goal(lifted)
            expected = {
                name: cost + sample.distances[to] for name, cost, to in sample.graph[lifted]
            }
            assert moves.keys() <= expected.keys()
            if not task.is_goal(state):
                best = min((expected[name] for name in moves), default=math.inf)
                assert best == sample.distances[lifted]


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_mutex_groups_hold_in_every_state(fragment):
    groups_seen = 0
    for sample, task in grounded(fragment, prune=False):
        groups = [set(task.mutex_groups.row(row)) for row in range(task.mutex_groups.count)]
        groups_seen += len(groups)
        for _, _, state, _ in sample.walk(task):
            assert all(len(group.intersection(state.facts)) <= 1 for group in groups)
    assert groups_seen > 5


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_grounding_refuses_only_unsolvable_tasks(fragment):
    refused = [sample for sample in samples(fragment) if sample.ground() is None]
    assert refused
    assert all(sample.optimum == math.inf for sample in refused)


def test_a_long_precondition_with_repeats_becomes_a_sorted_set():
    names = [f"o{number}" for number in range(70)]
    wanted = " ".join(f"(p {name})" for name in reversed(names))
    task = ground_text(
        f"""(define (domain d) (:constants {" ".join(names)}) (:predicates (p ?x) (done))
          (:action make :parameters (?x) :effect (p ?x))
          (:action end :parameters (?x) :precondition (and (p ?x) {wanted}) :effect (done)))""",
        "(define (problem p) (:domain d) (:init) (:goal (done)))",
    )
    row = task.precondition.row(task.actions - 1)
    assert row == sorted(row)
    assert sorted(map(task.atom_name, row)) == sorted(f"(p {name})" for name in names)
