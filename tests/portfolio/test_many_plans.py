"""`--top-k`, `--within`, `--unordered` and `--diverse`, against brute force."""

import heapq
import json
import math
from fractions import Fraction
from itertools import combinations, count, islice

import pytest

import planner
from planner.support.tuning import Tuning
from tests.support.commands import (
    BLOCKS,
    DELIVERIES,
    SUSSMAN,
    WORKSHOP,
    reversed_tower,
    run,
    run_json,
    write_task,
)
from tests.support.ground_tasks import AT_ONCE, FRAGMENTS, samples, solve_with

SHORT_TURNS = AT_ONCE.changed(slice_work=300)
SWITCH = """(define (domain switch) (:requirements :action-costs :negative-preconditions)
  (:predicates (on) (done)) (:functions (total-cost))
  (:action up :parameters () :precondition (not (on)) :effect (on))
  (:action down :parameters () :precondition (on) :effect (not (on)))
  (:action work :parameters () :precondition (not (done))
    :effect (and (done) (increase (total-cost) 1))))"""
SWITCH_OFF = """(define (problem p) (:domain switch) (:init) (:goal (done))
  (:metric minimize (total-cost)))"""


def every_plan(sample, most_paths):
    """Yields (cost, steps) for all plans, the cheapest first, and then None if it gave up."""
    order, distance = count(), sample.distances
    heap = [(sample.optimum, 0, 0, sample.reference.initial, ())] * (sample.optimum < math.inf)
    goals = {state for state in sample.graph if sample.reference.is_goal(state)}
    for _ in range(most_paths):
        if not heap:
            return
        _, _, cost, state, steps = heapq.heappop(heap)
        if state is None:
            yield cost, steps
            continue
        if state in goals:
            heapq.heappush(heap, (cost, next(order), cost, None, steps))
        for name, price, after in sample.graph[state]:
            if distance[after] < math.inf:
                total = cost + price
                heapq.heappush(
                    heap, (total + distance[after], next(order), total, after, (*steps, name))
                )
    yield None


def costs_of(result):
    return [Fraction(each.cost) for each in result.plans or ()]


@pytest.mark.kernels
@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_the_cheapest_plans_are_those_of_brute_force(fragment):
    full = 0
    for number, sample in enumerate(samples(fragment)):
        most = 1000 if number % 14 == 0 else 15
        expected = list(islice(every_plan(sample, 12 * most + 300), most))
        is_whole = None not in expected
        expected = list(filter(None, expected))
        tuning = SHORT_TURNS if number % 2 else Tuning()
        result = solve_with(tuning, sample.problem, top_k=most if is_whole else len(expected) or 1)
        if expected or is_whole:
            assert costs_of(result) == [cost for cost, _ in expected]
            assert result.status == ("solved" if expected else "unsolvable")
        plans = {tuple(each.plan) for each in result.plans or ()}
        assert len(plans) == len(costs_of(result))
        assert {steps for cost, steps in expected if cost < expected[-1][0]} <= plans
        full += len(expected) == most
    assert full


@pytest.mark.kernels
@pytest.mark.parametrize("unordered", [False, True])
@pytest.mark.parametrize("fragment", ["strips", "costs", "adl"])
def test_plans_within_a_factor_are_those_of_brute_force(fragment, unordered):
    compared, same = 0, (sorted if unordered else list)
    for sample in samples(fragment):
        expected = set()
        for found in every_plan(sample, 300) if sample.optimum < math.inf else [None]:
            if found is None or found[0] > Fraction(3, 2) * sample.optimum:
                break
            expected.add(tuple(same(found[1])))
        if found is not None:
            result = solve_with(SHORT_TURNS, sample.problem, within=1.5, unordered=unordered)
            assert sorted(tuple(same(each.plan)) for each in result.plans) == sorted(expected)
            assert result.complete and costs_of(result) == sorted(costs_of(result))
            compared += len(expected) > 1
    assert compared


def test_free_loops_count_only_if_the_number_of_plans_is_given():
    within = planner.solve(SWITCH, SWITCH_OFF, within=1)
    assert sorted(" ".join(each.plan) for each in within.plans) == [
        "(up) (work)",
        "(up) (work) (down)",
        "(work)",
        "(work) (up)",
    ]
    assert costs_of(planner.solve(SWITCH, SWITCH_OFF, top_k=50)) == [1] * 50


def test_numeric_plans_come_in_the_order_of_the_metric():
    task = planner.load(*DELIVERIES)
    results = list(task.plans(top_k=20))
    assert [each.cost for each in results] == sorted(task.validate(r.plan).cost for r in results)
    assert len({tuple(each.plan) for each in results}) == 20
    assert results[0].cost == task.solve(optimal=True).cost and results[0].optimal


def test_a_limit_ends_the_list_and_says_so():
    task = planner.load(BLOCKS, SUSSMAN)
    *plans, last = task.plans(within=50, time_limit=0.3)
    assert (last.status, last.plan) == ("timeout", None)
    assert len({tuple(each.plan) for each in plans}) == len(plans) > 1
    result = task.solve(within=50, time_limit=0.3)
    assert (result.status, result.complete) == ("solved", False) and "time limit" in result.message


def test_diverse_plans_share_fewer_actions_than_the_cheapest(tmp_path):
    made = run("generate", "elevators", "6", "--seed", "1", "--out", tmp_path)
    assert made.exit_code == 0, made.output
    task = planner.load(*sorted(tmp_path.glob("*.pddl"), key=lambda p: "domain" not in p.name))

    def likeness(result):
        sets = [set(each.plan) for each in result.plans]
        return sum(len(a & b) / len(a | b) for a, b in combinations(sets, 2))

    diverse = task.solve(diverse=5)
    assert len({tuple(each.plan) for each in diverse.plans}) == 5 and not diverse.optimal
    assert all(task.validate(each.plan).cost == each.cost for each in diverse.plans)
    assert likeness(diverse) < 0.8 * likeness(task.solve(top_k=5))


def test_diverse_plans_are_filled_up_where_there_is_one_sensible_plan():
    result = planner.solve(BLOCKS, reversed_tower(2), diverse=4)
    assert len({tuple(each.plan) for each in result.plans}) == 4


def test_the_command_numbers_its_files_and_removes_only_its_own_stale_ones(tmp_path):
    path = tmp_path / "plan"
    run("plan", BLOCKS, SUSSMAN, "--top-k", "4", "--plan-file", path)
    (tmp_path / "plan.5").write_text("my notes")
    code, record = run_json("plan", BLOCKS, SUSSMAN, "--top-k", "2", "--plan-file", path)
    assert code == 0 and [each["cost"] for each in record["plans"]] == [6, 8]
    assert record["plans"][0]["plan"] == record["plan"] and record["complete"]
    assert sorted(each.name for each in tmp_path.iterdir()) == ["plan.1", "plan.2", "plan.5"]
    assert planner.validate(BLOCKS, SUSSMAN, tmp_path / "plan.2").cost == 8


def test_a_numbered_file_never_replaces_an_input(tmp_path):
    domain, _ = write_task(tmp_path, SWITCH, "")
    (problem := tmp_path / "p.1").write_text(SWITCH_OFF)
    assert run("plan", domain, problem, "--top-k", 1, "--plan-file", tmp_path / "p").exit_code == 31
    assert problem.read_text() == SWITCH_OFF


@pytest.mark.parametrize(
    "flags",
    [
        "--top-k 0",
        "--within 0.5",
        "--within nan",
        "--unordered",
        "--diverse 2 --top-k 2",
        "--diverse 2 --optimal",
        "--diverse 999",
        "--top-k 2 --anytime",
        "--top-k 2 --heuristic hff",
        "--top-k 2 --search bfs",
    ],
)
def test_options_that_make_no_sense_are_wrong_usage(flags):
    assert run("plan", BLOCKS, SUSSMAN, *flags.split()).exit_code == 2


def test_time_is_refused_by_name():
    result = run("plan", *WORKSHOP, "--top-k", "2")
    assert result.exit_code == 34 and "many plans" in result.stderr


COUNTING = """(define (domain d) (:requirements :numeric-fluents)
  (:predicates (g)) (:functions (x) (c))
  (:action up :precondition (< (x) 3) :effect (and (increase (x) 1) (increase (c) (x))))
  (:action down :precondition (> (x) 0) :effect (and (decrease (x) 1) (increase (c) 1)))
  (:action end :precondition (>= (x) 2) :effect (and (g) (increase (c) 2))))"""


def test_a_number_that_nothing_reads_does_not_make_the_states_endless():
    problem = """(define (problem p) (:domain d) (:init (= (x) 0) (= (c) 0)) (:goal {})
      (:metric minimize (c)))"""
    listed = planner.solve(COUNTING, problem.format("(g)"), top_k=3).plans
    assert [each.cost for each in listed] == [3, 4, 4]
    assert planner.solve(COUNTING, problem.format("(= (x) 1.5)"), top_k=2).status == "unsolvable"


def test_bench_judges_a_list_by_its_cheapest_plan(tmp_path):
    (suite := tmp_path / "suite.tsv").write_text(f"domain\tproblem\n{BLOCKS}\t{SUSSMAN}\n")
    run("bench", suite, "--config", "k=--top-k 3", "--out", tmp_path)
    assert json.loads((tmp_path / "results.jsonl").read_text().splitlines()[-1])["cost"] == 6
