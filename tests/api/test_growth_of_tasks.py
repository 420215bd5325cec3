"""Long easy tasks cost what their size is. Work and calls are counted, and nothing is timed."""

import tracemalloc

import pytest

import planner
from benchmarks.growing_tasks import KINDS
from planner.grounding.grounder import ground
from planner.grounding.propositional.task import PropositionalTask
from planner.search.context import SearchContext
from planner.solvers.selection import choose
from planner.solving.run import Run
from planner.support.budget import Budget, LimitReached
from planner.support.meter import Meter
from planner.support.tuning import Tuning
from planner.transforms.constraints import monitors
from planner.transforms.constraints.sequential import compiled
from tests.api.test_growth import calls_made

CONSTRAINTS = [kind for kind in KINDS if kind.startswith(("sometime", "always", "hold"))]

# With these, a task of 50 objects is treated as one of thousands is.
AS_IF_LARGE = Tuning(
    few_views=0,
    few_derived_variables=0,
    few_descent_targets=0,
    lookahead_head_start=1,
    long_lookahead=0,
    slice_work=1000,
    most_cheaper_plan_work=1000,
    most_shortening_work=0,
    htn_head_start=1,
    htn_work_before_translation=1000,
)


def problem_of(kind, size):
    return planner.load(*KINDS[kind](size)[:2])._problem


def meter_after_solving(kind, size):
    problem, meter = problem_of(kind, size), Meter(Budget(), tuning=AS_IF_LARGE)
    assert Run(choose(), meter).solve(lambda _: (problem, ())).status == "solved"
    return meter


@pytest.mark.parametrize("kind", [*CONSTRAINTS, "preferred goals", "preferred constraints"])
def test_validating(kind):
    planner.validate(*KINDS[kind](2))
    small, large = (calls_made(planner.validate, *KINDS[kind](size)) for size in (50, 200))
    assert large < 5 * small


@pytest.mark.parametrize("kind", CONSTRAINTS)
def test_grounding_constraints(kind, monkeypatch):
    def work(size):
        meter = Meter(Budget(), tuning=AS_IF_LARGE)
        ground(
            PropositionalTask(
                compiled(problem_of(kind, size), meter.budget.poll, True).problem, meter
            )
        )
        return meter.work

    monkeypatch.setattr(monitors, "_MOST_COPIED", 10)
    assert work(200) < 4.5 * work(50)


@pytest.mark.parametrize("kind", ["rising fluents", "falling fluents"])
def test_planning_with_many_fluents(kind):
    assert meter_after_solving(kind, 200).work < 4.5 * meter_after_solving(kind, 50).work


@pytest.mark.parametrize("kind", ["right recursion", "left recursion"])
def test_a_loop_makes_a_few_nodes_for_each_object(kind):
    assert meter_after_solving(kind, 200).expanded < 5 * 200


def test_landmarks_keep_within_the_memory_limit():
    class Counting(Budget):
        """It counts only what Python allocates, and takes no notice of polls."""

        def reserve(self, size):
            if size and tracemalloc.get_traced_memory()[0] + size > self.memory:
                raise LimitReached("out-of-memory", "")

    def peak(limit):
        context = SearchContext(task, Meter(Counting(memory=limit)))
        context.hff.evaluate(context.initial_state())
        tracemalloc.start()
        try:
            assert context.landmarks.facts.tolist()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    domain = "(define (domain d) (:predicates (p ?x)) (:action a :parameters (?x) :effect (p ?x)))"
    objects = " ".join(f"o{n}" for n in range(4000))
    problem = f"(define (problem p) (:domain d) (:objects {objects}) (:goal (forall (?x) (p ?x))))"
    task = ground(PropositionalTask(planner.load(domain, problem)._problem, Meter(Budget())))
    assert peak(2_500_000) < 2_500_000 < peak(2**30)
    with pytest.raises(LimitReached):
        peak(1000)
