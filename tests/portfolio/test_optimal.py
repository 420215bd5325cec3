"""The parts of `--optimal`, against exhaustive search on random tasks."""

import math
import random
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
from planner.heuristics.counting.duals import OperatorCounting, dual_bound
from planner.heuristics.counting.net_change import NetChange
from planner.heuristics.registry import HEURISTICS
from planner.model.features import STRIPS
from planner.search.context import SearchContext
from planner.search.engines.astar import AStar
from planner.search.portfolio.pruning import is_sound
from planner.search.pruning.automorphisms import SymmetryCheck, generators
from planner.search.pruning.dominance import Dominance
from planner.search.pruning.orbits import Orbits
from planner.search.pruning.pruned_task import pruned_by_h2
from planner.search.pruning.stubborn import StubbornSets
from planner.solvers.ground import proof
from planner.support.budget import Budget
from planner.support.containers.arrays import IntList
from planner.support.meter import Meter
from planner.support.tuning import Tuning
from tests.support.commands import BLOCKS, SUSSMAN, run_json
from tests.support.errands import errands
from tests.support.ground_tasks import (
    AT_ONCE,
    FRAGMENTS,
    ground_text,
    grounded,
    samples,
    solve_with,
    supported,
)
from tests.support.random_numbers import NumericSample, numeric_samples

pytestmark = pytest.mark.kernels

NUMERIC_PRUNINGS = ("symmetry", "stubborn", "dominance")
ALL = [*FRAGMENTS, "symmetric"]
TUNINGS = {
    "default": Tuning(),
    "no head start": AT_ONCE,
    "short turns": Tuning(slice_work=300, optimal_head_start=20_000, stubborn_trial_states=3),
    "refined at once": AT_ONCE.changed(work_before_refinement=0, pattern_share=100),
    "all at once": AT_ONCE.changed(
        slice_work=300,
        latecomers=(("cycles", 1, 0), ("lp", 1, 0)),
        trailing_share=1,
        work_before_upper_bounds=0,
        upper_bound_share=1,
    ),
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


def heuristic_named(name, task, meter):
    if name != "lp":
        return HEURISTICS[name].create(task, meter)
    pytest.importorskip("highspy")
    return OperatorCounting(task, meter)


def plain_numeric_tasks():
    """Those with fixed costs, on which the prunings are sound."""
    chosen = [each for name in ("simple", "costs", "general") for each in numeric_samples(name)]
    pairs = [(each, each.ground()) for each in chosen if not each.has_negative_cost]
    pairs = [(each, task) for each, task in pairs if task and task.has_fixed_costs]
    return [
        (each, task) for each, task in pairs if all(is_sound(n, task) for n in NUMERIC_PRUNINGS)
    ]


@pytest.mark.parametrize("fragment", [*ALL, "numeric"])
@pytest.mark.parametrize("name", ["lmcut", "scp", "lp"])
def test_revised_and_inherited_estimates_are_admissible(name, fragment):
    """Going round three times gives the pattern databases the work that they grow on."""
    pairs = [*errands(), *plain_numeric_tasks()] if fragment == "numeric" else grounded(fragment)
    for sample, task in pairs:
        graph = graph_of(sample, task)
        heuristic = heuristic_named(name, task, Meter(Budget()))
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


@pytest.mark.parametrize("kinds", [[StubbornSets], [Dominance], [StubbornSets, Dominance]])
def test_a_pruning_keeps_an_optimal_move_that_also_shortens_the_plan(kinds):
    """With free actions, an optimal move alone could lead round in a circle."""
    pruned = 0
    for sample, task in [*supported(STRIPS), *errands(), *plain_numeric_tasks()]:
        graph, costs = graph_of(sample, task), task.cost.items
        prunings = [kind(task, Meter(Budget())) for kind in kinds]
        solved = {node for node, (state, _, _) in graph.items() if task.is_goal(state)}
        onward = {}
        for node, (state, moves, distance) in graph.items():
            if node not in solved and distance < math.inf:
                kept = IntList([action for action, _ in moves])
                for pruning in prunings:
                    pruning.prune(state, kept)
                pruned += len(moves) - kept.size
                onward[node] = {
                    child
                    for action, child in moves
                    if action in kept.tolist() and costs[action] + graph[child][2] == distance
                }
        while more := {node for node in onward.keys() - solved if onward[node] & solved}:
            solved |= more
        assert onward.keys() <= solved, sample.texts
    assert pruned > 50


def test_symmetric_states_are_equally_far_from_the_goal():
    merged = Counter()
    for sample, task in [*supported(STRIPS), *errands(), *plain_numeric_tasks()]:
        context = SearchContext(task, Meter(Budget()))
        orbits = Orbits(context, generators(task, context.meter, 10**8))
        distance_of, canonical = {}, State(task)
        for state, _, distance in graph_of(sample, task).values():
            canonical.copy_from(state)
            orbits.canonicalise(canonical)
            key = *canonical.facts, *canonical.values
            merged[task.numbers is None] += key in distance_of
            assert distance_of.setdefault(key, distance) == distance, sample.texts
    assert min(merged[False], merged[True]) > 50


@pytest.mark.parametrize("levels", [(1, 20), (20, 1), (7, 7)])
def test_a_merged_state_stays_within_what_the_linear_program_assumes(levels):
    domain = """(define (domain d) (:predicates (done)) (:functions (level ?t))
      (:action fill :parameters (?t) :precondition (< (level ?t) 3) :effect (increase (level ?t) 1))
      (:action drain :parameters (?t) :precondition (> (level ?t) 0)
        :effect (decrease (level ?t) 1))
      (:action end :parameters (?t) :precondition (= (level ?t) 2) :effect (done)))"""
    problem = """(define (problem p) (:domain d) (:objects a b)
      (:init (= (level a) {}) (= (level b) {})) (:goal (done)))""".format(*levels)
    sample = NumericSample((domain, problem))
    context = SearchContext(task := sample.ground(), Meter(Budget()))
    orbits = Orbits(context, generators(task, context.meter, 10**8))
    heuristic = heuristic_named("lp", task, context.meter)
    for state, _, distance in graph_of(sample, task).values():
        orbits.canonicalise(state)
        assert heuristic.evaluate(state) <= distance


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


@pytest.mark.parametrize("name", ["blind", "lmcut", "scp", "lp"])
def test_astar_with_every_pruning_finds_a_real_optimal_plan(name):
    for sample, task in [*supported(STRIPS), *errands()]:
        context = SearchContext(task, Meter(Budget()))
        orbits = Orbits(context, generators(task, context.meter, 10**8))
        prunings = [StubbornSets(task, context.meter), orbits, Dominance(task, context.meter)]
        search = AStar(context, heuristic_named(name, task, context.meter), prunings)
        assert search.advance(10**10)
        if sample.optimum == math.inf:
            assert search.plan is None
        else:
            verdict = sample.reference.verdict(list(map(task.action_name, search.plan)))
            assert verdict == (True, None, sample.problem.initial_cost + sample.optimum)
            assert search.bound == sample.optimum * task.cost_scale


def test_wrong_dual_values_still_give_no_bound_that_is_too_high():
    chance, positive = random.Random(0), 0
    for sample, task in [*supported(STRIPS), *errands()]:
        constraints = NetChange(task).constraints()
        bound = dual_bound(task, constraints, [chance.choice([0, -1, 7.3]) for _ in constraints])
        for state, _, distance in graph_of(sample, task).values() if bound else ():
            assert is_admissible(bound.estimate(state), distance)
            positive += bound.estimate(state) > 0
    assert positive > 20


@pytest.mark.parametrize("gap", [0, 1])
def test_a_plan_ends_the_proof_just_if_it_meets_the_lower_bound(gap, monkeypatch):
    """The proof is replaced by one that has its bound at once, and never finds a plan."""

    def stuck(context, job):
        context.meter.lower_bound = 6 - gap
        while True:
            context.meter.spend(1000)
            yield None

    monkeypatch.setattr(proof, "optimal", stuck)
    monkeypatch.setattr(proof, "improved", lambda *_, **__: iter(()))
    task = ground_text(BLOCKS, SUSSMAN)
    context = SearchContext(task, Meter(Budget(), tuning=TUNINGS["all at once"]))
    results = list(filter(None, islice(proof.proved_optimal(context), 20_000)))
    assert [(len(each.plan), each.optimal) for each in results] == [(6, True)] * (1 - gap)


@pytest.mark.parametrize("fragment", [*ALL, "errands"])
@pytest.mark.parametrize("tuning", TUNINGS)
def test_optimal_is_optimal(tuning, fragment):
    for sample in [each for each, _ in errands()] if fragment == "errands" else samples(fragment):
        result = solve_with(TUNINGS[tuning], sample.problem, optimal=True)
        if sample.optimum == math.inf:
            assert (result.status, result.lower_bound) == ("unsolvable", None)
        else:
            cost = sample.problem.initial_cost + sample.optimum
            assert sample.reference.verdict(result.plan) == (True, None, cost)
            assert result.optimal
            assert Fraction(result.lower_bound) == cost
