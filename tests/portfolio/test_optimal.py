"""The parts of `--optimal`, against exhaustive search on random tasks."""

import math
from collections import Counter
from fractions import Fraction
from itertools import islice

import pytest

import planner
from planner.grounding.task.constants import DEAD_END
from planner.grounding.task.task import State
from planner.heuristics.abstractions.patterns import useful_databases
from planner.heuristics.abstractions.projection import Projector
from planner.heuristics.abstractions.refined import PatternRefiner, cartesian_databases
from planner.heuristics.registry import HEURISTICS
from planner.model.features import STRIPS
from planner.search.context import SearchContext
from planner.search.engines.astar import AStar
from planner.search.portfolio.pruning import PRUNINGS
from planner.search.pruning.automorphisms import SymmetryCheck, generators
from planner.search.pruning.orbits import Orbits
from planner.search.pruning.pruned_task import pruned_by_h2
from planner.search.pruning.stubborn import StubbornSets
from planner.support.budget import Budget
from planner.support.containers.arrays import IntList
from planner.support.meter import Meter
from planner.support.tuning import Tuning
from tests.support.commands import BLOCKS, SUSSMAN, run_json
from tests.support.ground_tasks import AT_ONCE, FRAGMENTS, grounded, samples, solve_with, supported

pytestmark = pytest.mark.kernels

ALL = [*FRAGMENTS, "symmetric"]
TUNINGS = {
    "default": Tuning(),
    "no head start": AT_ONCE,
    "short turns": Tuning(slice_work=300, optimal_head_start=20_000, stubborn_trial_states=3),
    "refined at once": AT_ONCE.changed(work_before_refinement=0, pattern_share=100),
    "no h2": AT_ONCE.changed(optimal_h2_cells=0),
    "small patterns": AT_ONCE.changed(pattern_transitions=16, all_patterns_transitions=20),
}


def graph_of(sample, task):
    """For each node: its state, its (action, node) moves, and its scaled distance to the goal."""
    return {
        node: (state, list(moves.values()), sample.distances[lifted] * task.cost_scale)
        for lifted, node, state, moves in sample.walk(task)
    }


def is_admissible(estimate, distance):
    return distance == math.inf or estimate <= distance


@pytest.mark.parametrize("fragment", ALL)
@pytest.mark.parametrize("name", ["lmcut", "scp"])
def test_revised_and_inherited_estimates_are_admissible(name, fragment):
    """Going round three times gives the pattern databases the work that they grow on."""
    for sample, task in grounded(fragment):
        graph = graph_of(sample, task)
        heuristic = HEURISTICS[name].create(task, Meter(Budget()))
        heuristic.evaluate(graph[0][0])
        for state, moves, distance in 3 * list(graph.values()):
            estimate = 0
            while estimate < (revised := heuristic.revise(state, estimate)):
                estimate = revised
            assert is_admissible(estimate, distance)
            for action, child in moves if estimate != DEAD_END else ():
                inherited = heuristic.evaluate_successor(graph[child][0], action)
                assert is_admissible(inherited, graph[child][2])


@pytest.mark.parametrize("fragment", ALL)
def test_every_kind_of_abstraction_is_admissible_and_some_are_exact(fragment):
    """On a STRIPS task, h2 has first ruled out some abstract states and transitions."""
    exact = Counter()
    for sample, whole in grounded(fragment):
        meter, graph = Meter(Budget()), graph_of(sample, whole)
        is_strips = whole.features <= STRIPS
        task = pruned_by_h2(whole, meter, math.inf).task if is_strips else whole
        projector, values = Projector(task, meter), State(task)
        kinds = {
            "small": islice(useful_databases(task, projector, meter), 30),
            "refined": PatternRefiner(task, projector, meter).databases(),
            "cartesian": cartesian_databases(task, projector, meter) if is_strips else (),
        }
        for kind, databases in kinds.items():
            for projection, table, _ in filter(None, databases):
                for node, (state, _, distance) in graph.items():
                    projector.abstract(state, values)
                    estimate = table[projection.number(values, state)]
                    assert is_admissible(estimate, distance)
                    exact[kind] += node == 0 and 0 < estimate == distance
    assert exact["small"] and exact["refined"]
    assert exact["cartesian"] or fragment in ("adl", "derived")


def test_patterns_see_conditional_effects():
    domain = """(define (domain counter) (:requirements :adl) (:predicates (a) (b) (c))
      (:action tick :parameters () :effect (and (a) (when (a) (b)) (when (b) (c)))))"""
    problem = "(define (problem p) (:domain counter) (:init) (:goal (c)))"
    assert planner.solve(domain, problem, heuristic="scp").stats.initial_h == 3


@pytest.mark.parametrize("jobs", [2, 5])
def test_jobs_share_the_race(jobs):
    code, record = run_json("plan", BLOCKS, SUSSMAN, "--optimal", "--jobs", jobs)
    assert (code, record["cost"], record["optimal"], record["lower_bound"]) == (0, 6, True, 6)


@pytest.mark.parametrize("name", ["lmcut", "scp"])
def test_strong_heuristics_beat_h_max(name):
    strong = weak = 0
    for _, task in grounded("symmetric"):
        context = SearchContext(task, Meter(Budget()))
        h, h_max = (
            HEURISTICS[each].create(task, context.meter).evaluate(context.initial_state())
            for each in (name, "hmax")
        )
        assert h >= h_max or name == "scp"
        if h < DEAD_END:
            strong, weak = strong + h, weak + h_max
    assert strong > 1.5 * weak


def test_a_stubborn_set_keeps_an_optimal_move_that_also_shortens_the_plan():
    """With free actions, an optimal move alone could lead round in a circle."""
    pruned = 0
    for sample, task in supported(PRUNINGS["stubborn"]):
        graph, costs = graph_of(sample, task), task.cost.items
        stubborn = StubbornSets(task, Meter(Budget()))
        solved = {node for node, (state, _, _) in graph.items() if task.is_goal(state)}
        onward = {}
        for node, (state, moves, distance) in graph.items():
            if node not in solved and distance < math.inf:
                kept = IntList([action for action, _ in moves])
                stubborn.prune(state, kept)
                pruned += len(moves) - kept.size
                onward[node] = {
                    child
                    for action, child in moves
                    if action in kept.tolist() and costs[action] + graph[child][2] == distance
                }
        while more := {node for node in onward.keys() - solved if onward[node] & solved}:
            solved |= more
        assert onward.keys() <= solved
    assert pruned


def test_symmetric_states_are_equally_far_from_the_goal():
    merged = 0
    for sample, task in supported(PRUNINGS["symmetry"]):
        context = SearchContext(task, Meter(Budget()))
        orbits = Orbits(context, generators(task, context.meter, 10**8))
        distance_of, canonical = {}, State(task)
        for state, _, distance in graph_of(sample, task).values():
            canonical.copy_from(state)
            orbits.canonicalise(canonical)
            merged += tuple(canonical.facts) in distance_of
            assert distance_of.setdefault(tuple(canonical.facts), distance) == distance
    assert merged > 50


def test_the_exact_check_refuses_a_swap_that_changes_a_distance():
    refused = 0
    for sample, task in grounded("symmetric"):
        check = SymmetryCheck(task, Meter(Budget()))
        distances = {frozenset(s.facts): d for s, _, d in graph_of(sample, task).values()}
        for fact in range(task.facts - 1):
            swap = {fact: fact + 1, fact + 1: fact}
            images = {frozenset(swap.get(f, f) for f in s): d for s, d in distances.items()}
            if any(
                distances.get(image, distance) != distance for image, distance in images.items()
            ):
                refused += 1
                assert not check.is_symmetry(swap)
    assert refused


@pytest.mark.parametrize("name", ["blind", "lmcut", "scp"])
def test_astar_with_symmetry_and_stubborn_sets_finds_a_real_optimal_plan(name):
    for sample, task in supported(PRUNINGS["symmetry"] & PRUNINGS["stubborn"]):
        context = SearchContext(task, Meter(Budget()))
        orbits = Orbits(context, generators(task, context.meter, 10**8))
        heuristic = HEURISTICS[name].create(task, context.meter)
        search = AStar(context, heuristic, [orbits, StubbornSets(task, context.meter)])
        assert search.advance(10**10)
        if sample.optimum == math.inf:
            assert search.plan is None
        else:
            verdict = sample.reference.verdict(list(map(task.action_name, search.plan)))
            assert verdict == (True, None, sample.problem.initial_cost + sample.optimum)
            assert search.bound == sample.optimum * task.cost_scale


@pytest.mark.parametrize("fragment", ALL)
@pytest.mark.parametrize("tuning", TUNINGS)
def test_optimal_is_optimal(tuning, fragment):
    for sample in samples(fragment):
        result = solve_with(TUNINGS[tuning], sample.problem, optimal=True)
        if sample.optimum == math.inf:
            assert (result.status, result.lower_bound) == ("unsolvable", None)
        else:
            cost = sample.problem.initial_cost + sample.optimum
            assert sample.reference.verdict(result.plan) == (True, None, cost)
            assert result.optimal
            assert Fraction(result.lower_bound) == cost
