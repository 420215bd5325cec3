"""Small tasks whose counters have no bound still end, and with the right answer."""

import operator
import random

import pytest

from planner.parsing.reader import read_problem
from planner.solvers.selection import choose
from planner.solving.run import Run
from planner.support.budget import Budget
from planner.support.meter import Meter
from planner.support.scheduler import within
from planner.transforms.fluent_projection import projections
from tests.support.commands import run, write_task
from tests.support.numeric_reference import NumericReference
from tests.support.paths import CASES, FAULTS, seeds
from tests.support.random_numbers import numeric_samples

pytestmark = pytest.mark.kernels

FERRY = [(CASES / "unsolvable-beside-free-counter" / f"{n}.pddl") for n in ("domain", "problem")]
RELATIONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge}


def solved(domain, problem, work=400_000_000, **options):
    """The result of a run that has a fixed amount of work."""
    meter, read = Meter(Budget()), read_problem(domain, problem, Budget())
    return within(work, lambda: Run(choose(**options), meter).solve(lambda _: read), meter)


def counting_task(rng):
    """The texts of a task with two counters, and its shortest plan's length if that is under 9."""

    def condition():
        return rng.randrange(2), rng.choice(list(RELATIONS)), rng.randint(-4, 4) / 2

    def text(conditions):
        return f"(and {' '.join(f'({r} (c{c}) {n})' for c, r, n in conditions)})"

    def hold(conditions, state):
        return all(RELATIONS[r](state[c], n) for c, r, n in conditions)

    signs, goal = [rng.choice([1, -1]) for _ in range(2)], [condition(), condition()]
    actions = [
        ([condition()] * (rng.random() < 0.6), k % 2, rng.random() < 0.2, rng.randint(1, 4) / 2)
        for k in range(4)
    ]
    written = " ".join(
        f"(:action a{k} :precondition {text(needs)}"
        f" :effect ({'assign' if assigns else 'increase'} (c{c}) {signs[c] * amount}))"
        for k, (needs, c, assigns, amount) in enumerate(actions)
    )
    layer, length = {(0, 0)}, 0
    while length < 9 and not any(hold(goal, state) for state in layer):
        length += 1
        layer = {
            (*state[:c], signs[c] * amount + (0 if assigns else state[c]), *state[c + 1 :])
            for state in layer
            for needs, c, assigns, amount in actions
            if hold(needs, state)
        }
    return (
        f"(define (domain d) (:requirements :fluents) (:functions (c0) (c1)) {written})",
        f"(define (problem p) (:domain d) (:init (= (c0) 0) (= (c1) 0)) (:goal {text(goal)}))",
        length if length < 9 else None,
    )


@pytest.mark.parametrize("seed", seeds(60))
def test_breadth_first_search_ends_on_counters_that_go_one_way(seed):
    *texts, length = counting_task(random.Random(seed))
    result = solved(*texts, work=20_000_000, search="bfs")
    assert result.status in ("solved", "unsolvable")
    assert result.cost == length or (length is None and result.cost >= 9)


@pytest.mark.parametrize(
    "effect",
    [
        "(decrease (spent) 1)",
        "(increase (spent) (diesel))",
        "(and (increase (spent) (spent)) (decrease (spent) 3))",
    ],
)
def test_a_counter_that_goes_both_ways_does_not_hide_that_there_is_no_plan(effect):
    domain, problem = (path.read_text() for path in FERRY)
    domain = domain.replace("(:action sail", f"(:action hush :effect {effect}) (:action sail")
    problem = problem.replace("(>= (spent) 1)", "(> (spent) (diesel))")
    assert solved(domain, problem).status == "unsolvable"
    assert solved(domain, problem.replace("(diesel) 3", "(diesel) 4")).status == "solved"


@pytest.mark.parametrize("fragment", ["simple", "general"])
def test_a_plan_is_a_plan_of_every_projection(fragment):
    count = 0
    for sample in numeric_samples(fragment):
        plan = sample.loaded.solve().plan if sample.is_solvable else None
        for projection in projections(sample.problem) if plan else ():
            assert NumericReference(projection).verdict(plan)[0], sample.texts
            count += 1
    assert count


def test_width_search_is_not_drawn_away_for_ever_by_records():
    files = FAULTS / "bfws-endless" / "d.pddl", FAULTS / "bfws-endless" / "p.pddl"
    assert solved(*files, work=20_000_000, search="bfws").status == "solved"
    texts = [
        path.read_text().replace("(>= (f0 a1) -2)", "(>= (f0 a1) (- (f1) 4))") for path in files
    ]
    assert solved(*texts, work=20_000_000, search="bfws").status == "solved"


@pytest.mark.parametrize("goal", ["(>= (f) 1)", "(>= (* (f) (f)) 1)"])
def test_the_cheapest_plans_among_endless_goal_states(goal):
    domain, problem = (FAULTS / "topk-counter" / name for name in ("d.pddl", "p.pddl"))
    text = problem.read_text().replace("(>= (f) 1)", goal)
    result = solved(domain, text, work=20_000_000, top_k=2)
    assert [each.plan for each in result.plans] == [["(a)"], ["(a)", "(a)"]]


def test_a_trace_shows_a_counters_true_value(tmp_path):
    problem = FERRY[1].read_text().replace("(diesel) 3", "(diesel) 4")
    files = write_task(tmp_path, FERRY[0].read_text().replace("(spent) 2", "(spent) 10"), problem)
    assert "(= (spent) 10)" in run("plan", *files, "--search", "bfs", "--trace").stderr
