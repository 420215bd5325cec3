"""The parts of `auto` and `--anytime`, against exhaustive search on random tasks."""

import math
import random
from fractions import Fraction
from itertools import islice

import pytest

import planner
from planner.bench.blocks import problem_text
from planner.containers.arrays import IntList
from planner.heuristics.novelty import Novelty
from planner.portfolio import satisficing as portfolio
from planner.run.budget import Budget
from planner.run.meter import Meter
from planner.search.context import SearchContext
from planner.search.engines.shortening import ActionElimination, Neighbourhood
from planner.search.engines.weighted import LazyWeighted
from planner.transforms.h2 import H2Pruning
from tests.support.commands import BLOCKS, SUSSMAN
from tests.support.ground_tasks import FRAGMENTS, ground_text, grounded, samples


def solvable(fragment):
    """Each solvable sample, its toolkit, and its graph: node to (state, moves, distance)."""
    for sample, task in grounded(fragment):
        if sample.optimum < math.inf:
            graph = {
                node: (state, list(moves.values()), sample.distances[lifted])
                for lifted, node, state, moves in sample.walk(task)
            }
            yield sample, SearchContext(task, Meter(Budget())), graph


def cost_by_reference(sample, context, plan):
    valid, _, cost = sample.reference.verdict(list(map(context.task.action_name, plan)))
    assert valid
    return cost - sample.problem.initial_cost


def wandering_plan(context, graph, rng):
    node, plan = 0, []
    while not context.task.is_goal(graph[node][0]):
        action, node = rng.choice([move for move in graph[node][1] if graph[move[1]][2] < math.inf])
        plan.append(action)
    return plan


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_no_plan_avoids_a_landmark(fragment):
    beyond_the_goal = 0
    for _, context, graph in solvable(fragment):
        for fact in context.landmarks.facts.tolist():
            derived = context.task.variable_of.items[fact] >= context.task.basic_variables
            beyond_the_goal += fact not in context.task.goal.tolist() and not derived
            nodes = [node for node in [0] if fact not in graph[node][0].facts]
            for node in nodes:
                assert not context.task.is_goal(graph[node][0])
                for _, child in graph[node][1]:
                    if child not in nodes and fact not in graph[child][0].facts:
                        nodes.append(child)
    assert beyond_the_goal


@pytest.mark.parametrize("fragment", ["strips", "costs"])
def test_h2_keeps_every_action_that_is_in_a_plan(fragment):
    removed = 0
    for _, context, graph in solvable(fragment):
        pruning = H2Pruning(context.task, context.meter)
        for number in range(4):
            pruning.run_pass(number % 2 == 0)
        useful = {a for _, moves, _ in graph.values() for a, to in moves if graph[to][2] < math.inf}
        assert useful <= set(pruning.survivors().tolist())
        removed += context.task.actions - pruning.survivors().size
    assert removed


@pytest.mark.parametrize("fragment", ["strips", "costs"])
def test_auto_is_right_after_restarting_on_the_pruned_task(fragment, monkeypatch):
    monkeypatch.setattr(portfolio, "_WORK_BEFORE_H2", 0)
    monkeypatch.setattr("planner.transforms.pruned_task._WORTH_A_RESTART", 2)
    for sample in samples(fragment):
        result = sample.loaded.solve()
        assert (result.status == "unsolvable") == (sample.optimum == math.inf)
        assert result.plan is None or sample.reference.verdict(result.plan)[0]


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_shortening_keeps_a_plan_valid_and_a_whole_neighbourhood_gives_the_optimum(fragment):
    rng = random.Random(0)
    for sample, context, graph in solvable(fragment):
        plan = wandering_plan(context, graph, rng)
        before = cost_by_reference(sample, context, plan)
        elimination = ActionElimination(context, plan[:])
        elimination.advance(300_000)
        assert cost_by_reference(sample, context, elimination.plan) <= before
        neighbourhood = Neighbourhood(context, plan)
        assert cost_by_reference(sample, context, neighbourhood.cheapest_plan()) <= before
        assert neighbourhood.advance(10**9)
        assert cost_by_reference(sample, context, neighbourhood.cheapest_plan()) == sample.optimum


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_bounded_search_finds_a_plan_exactly_when_there_is_one_below_the_bound(fragment):
    for sample, context, _ in solvable(fragment):
        optimum = int(sample.optimum * context.task.cost_scale)
        below, above = (LazyWeighted(context, 3, 500, optimum + extra) for extra in (0, 1))
        assert below.advance(10**9) and above.advance(10**9)
        assert below.plan is None
        assert cost_by_reference(sample, context, above.plan) == sample.optimum


@pytest.mark.parametrize("fragment", FRAGMENTS)
@pytest.mark.parametrize("jobs", [1, 3])
def test_anytime_ends_with_a_proved_optimum(fragment, jobs):
    for sample in islice(samples(fragment), None if jobs == 1 else 12):
        result = sample.loaded.solve(anytime=True, search="lookahead", jobs=jobs, seed=5)
        if sample.optimum == math.inf:
            assert result.status == "unsolvable"
        else:
            assert result.optimal
            assert Fraction(result.cost) == sample.problem.initial_cost + sample.optimum


def test_goals_are_ordered_from_the_bottom_of_a_tower_up():
    context = SearchContext(ground_text(BLOCKS, SUSSMAN), Meter(Budget()))
    effect = context.task.effect
    givers = [
        next(context.task.action_name(a) for a in range(effect.count) if effect.contains(a, goal))
        for goal in context.goal_order.goals.tolist()
    ]
    assert (givers, context.goal_order.before.size) == (["(stack b c)", "(stack a b)"], 1)


@pytest.mark.parametrize("whole_goal", [True, False])
def test_the_agenda_builds_towers_with_little_search(whole_goal):
    """Without `ontable` goals, a tower may first be built in the wrong place."""
    start, goal = problem_text(25, 0, 1).split("(:goal")
    if not whole_goal:
        goal = "\n".join(line for line in goal.splitlines() if "ontable" not in line)
    result = planner.solve(BLOCKS, f"{start}(:goal{goal}", search="agenda")
    assert result.cost <= (4 if whole_goal else 8) * 25
    assert result.stats.evaluated < 200


def test_novelty_agrees_with_a_set_of_pairs():
    rng = random.Random(0)
    found = set()
    for _, context, graph in solvable("strips"):
        novelty, seen = Novelty(context.task, context.meter), {}
        for state, _, _ in graph.values():
            partition, facts = rng.randrange(2), set(state.facts)
            gained = rng.sample(sorted(facts), min(2, len(facts)))
            rows = [seen.setdefault((partition, fact), set()) for fact in gained]
            expected = 1 if not all(rows) else 3 if all(facts <= row for row in rows) else 2
            novelty.load(state)
            assert novelty.measure(partition, 0, IntList(gained)) == expected
            found.add(expected)
            for row in rows:
                row |= facts
    assert found == {1, 2, 3}
