"""`plan --trace` shows the working, and changes nothing."""

import re
import threading

import pytest

import planner
from planner.solvers.ground.registry import SEARCHES
from planner.solvers.selection import choose
from planner.solving.run import Run
from planner.support.budget import Budget
from planner.support.meter import Meter
from planner.support.trace import MOST_LINES, Trace
from tests.support.commands import BLOCKS, SUSSMAN, reversed_tower, run, run_json, write_task

METHODS = [["--search", name] for name in SEARCHES] + [["--optimal"], ["--parallel"], ["--anytime"]]


@pytest.mark.parametrize("method", METHODS, ids=" ".join)
def test_it_goes_to_standard_error_and_leaves_the_search_as_it_is(method):
    plain, traced = (
        run_json("plan", BLOCKS, SUSSMAN, *method, *more)[1] for more in ([], ["--trace"])
    )
    assert traced["plan"] == plain["plan"]
    assert traced["stats"]["expanded"] == plain["stats"]["expanded"]
    assert len(run("plan", BLOCKS, SUSSMAN, *method, "--trace", "-q").stderr.splitlines()) > 3


def test_astar_takes_the_head_of_an_open_list_that_is_sorted_by_f():
    trace = run("plan", BLOCKS, SUSSMAN, "--search", "astar", "--trace").stderr
    steps = re.findall(r"Open list: (.*)\nExpand (s\d+):", trace)
    assert (
        len(steps) == run_json("plan", BLOCKS, SUSSMAN, "--search", "astar")[1]["stats"]["expanded"]
    )
    for open_list, expanded in steps:
        nodes = re.findall(r"(s\d+) \(g=(\d+) h=(\d+) f=(\d+)\)", open_list)
        assert nodes[0][0] == expanded
        sums = [int(g) + int(h) for _, g, h, _ in nodes]
        assert sums == sorted(sums) == [int(f) for *_, f in nodes]


@pytest.mark.parametrize("search", ["bfs", "regression", "goal-stack"])
def test_it_is_capped(search):
    lines, cancel = [], threading.Event()

    def write(line):
        lines.append(line)
        if len(lines) > MOST_LINES:
            cancel.set()

    problem = planner.load(BLOCKS, reversed_tower(50))._problem
    meter = Meter(Budget(cancel=cancel), Trace(write))
    Run(choose(search), meter).solve(lambda _: (problem, ()))
    assert lines[MOST_LINES:] == [f"The trace stops after {MOST_LINES:,} lines."]
    assert max(map(len, lines)) < 1010


def test_a_cheaper_path_to_a_known_state_is_told(tmp_path):
    domain = """(define (domain d) (:requirements :action-costs) (:predicates (at ?p))
      (:functions (total-cost) (length ?p ?q))
      (:action go :parameters (?p ?q) :precondition (at ?p)
        :effect (and (not (at ?p)) (at ?q) (increase (total-cost) (length ?p ?q)))))"""
    problem = """(define (problem p) (:domain d) (:objects s a b)
      (:init (at s) (= (length s a) 1) (= (length s b) 5) (= (length a b) 1))
      (:goal (at b)) (:metric minimize (total-cost)))"""
    options = "--search", "astar", "--heuristic", "blind", "--trace"
    trace = run("plan", *write_task(tmp_path, domain, problem), *options).stderr
    assert "s1 and (go a b) give s2 (g=2 h=0 f=2), by a cheaper path" in trace


def test_the_default_search_names_only_real_states():
    trace = run("plan", BLOCKS, SUSSMAN, "--trace").stderr
    assert "Expand s0" in trace
    assert "s-1" not in trace
