"""What writing a page costs: it grows with the plan and no faster, and it keeps to the limits."""

import random
import sys

import pytest

from planner.interfaces.pages import plan_page
from planner.interfaces.pages.plan_page import plan_html
from planner.interfaces.pages.remedies import with_ground_advice
from planner.interfaces.pages.replay import Replay
from planner.parsing.reader import read_problem
from planner.parsing.text import read_source
from planner.support.budget import Budget, LimitReached
from planner.validation.checker import Checker
from planner.validation.semantics.unmet import compile_test
from tests.support.commands import BLOCKS, SUSSMAN, WORKSHOP, WORKSHOP_PLAN, run
from tests.support.paths import seeds

COUNTERS = """(define (domain d) (:predicates (done ?x) (link ?x ?y) (high ?x))
  (:functions (f ?x)) {rules}
  (:action up :parameters (?x) :effect (and (done ?x) (increase (f ?x) 1)))
  (:action reset :parameters (?x) :effect (and (not (done ?x)) (assign (f ?x) 0)))
  (:action tie :parameters (?x ?y) :precondition (done ?x) :effect (link ?x ?y)))"""
RULES = "(:derived (high ?x) (> (f ?x) 1))"


def checked(domain, problem, plan):
    checker = Checker(read_problem(domain, problem, Budget())[0])
    steps = checker.read(read_source(plan, "plan"))
    return checker.problem, steps, checker.examine(steps, Budget())


def each(text, size):
    return " ".join(text.format(n) for n in range(size))


def counters(size, goal, plan, rules="", valued=None):
    values = each("(= (f o{}) 0)", size if valued is None else valued)
    problem = f"""(define (problem p) (:domain d) (:objects {each("o{}", size)})
      (:init {values}) (:goal {goal}))"""
    return checked(COUNTERS.format(rules=rules), problem, plan)


def with_goal(whole, part=""):
    """The plan raises each counter, and then the last one again."""
    return lambda size: counters(
        size, whole.format(each(part, size)), f"{each('(up o{})', size)} (up o{size - 1})"
    )


def blocks_on_the_table(size):
    problem = f"""(define (problem p) (:domain blocks) (:objects {each("b{}", size)})
      (:init (handempty) {each("(ontable b{0}) (clear b{0})", size)}) (:goal (on b1 b0)))"""
    plan = " ".join(f"(pick-up b{n + 1}) (stack b{n + 1} b{n})" for n in range(size - 1))
    return checked(BLOCKS, problem, plan)


@pytest.mark.parametrize(
    "task",
    [
        with_goal("(and {})", "(>= (f o{}) 1)"),
        with_goal("(and {})", "(or (done o{0}) (link o{0} o{0}))"),
        with_goal("(forall (?x) (>= (f ?x) 1))"),
        with_goal("(or {})", "(> (f o{}) 1)"),
        with_goal("(exists (?x) (> (f ?x) 1))"),
        lambda size: counters(size, "(> (f o0) 1)", "(up o0)"),
        blocks_on_the_table,
    ],
    ids=["comparisons", "disjunctions", "forall", "one disjunction", "exists", "advice", "tower"],
)
def test_the_lines_that_run_grow_as_the_task_does(task):
    def lines(size):
        arguments, count, before = task(size), 0, sys.gettrace()

        def trace(*_):
            nonlocal count
            count += 1
            return trace

        sys.settrace(trace)
        try:
            plan_html(*arguments, "plan")
        finally:
            sys.settrace(before)
        return count

    assert lines(200) < 10.5 * lines(20)


@pytest.mark.parametrize("seed", seeds(10))
def test_the_goals_met_are_those_that_hold_when_tested_whole(seed):
    goals = """(and (>= (f o0) (f o1)) (not (< (f o2) 1)) (high o1) (or) (or (done o0) (high o2))
      (forall (?x) (>= (f ?x) 0)) (exists (?x) (high ?x)) (forall (?x) (imply (done ?x) (done o1)))
      (exists (?x ?y) (and (link ?x ?y) (done ?y))) (forall (?x) (exists (?x) (link ?x o0)))
      (forall (?x ?y) (imply (link ?x ?y) (link ?y ?x))) (not (exists (?x) (link ?x ?x))))"""
    chance, plan = random.Random(seed), []
    for x, y in (chance.choices(["o0", "o1", "o2"], k=2) for _ in range(12)):
        is_undefined = x == "o2" and "(reset o2)" not in plan
        is_reset = is_undefined or chance.random() < 0.3
        plan += [f"(reset {x})"] if is_reset else [f"(up {x})", f"(tie {x} {y})"]
    problem, steps, _ = counters(3, goals, " ".join(plan), RULES, valued=2)
    replay, checker = Replay.of(problem, steps.steps, None, Budget().poll), Checker(problem)
    assert len(replay.frames) == len(plan)
    met, tests = replay.met, [compile_test(g, checker.prepared.objects) for g in replay.goals]
    for done, frame in enumerate(replay.frames, 1):
        state = checker.examine(steps._replace(steps=steps.steps[:done]), Budget()).state
        met = [is_met != (n in frame.flipped) for n, is_met in enumerate(met)]
        assert met == [test(state, {}) for test in tests]


def test_each_step_of_the_advice_is_tried_in_the_same_state():
    goal = "(and (>= (f o0) 2) (>= (f o1) 0))"
    problem, _, verdict = counters(3, goal, "(up o0)", valued=1)
    lines = with_ground_advice(problem, verdict, Budget()).split("\n")
    assert lines[1].endswith(" (up o0) would make it true.")
    assert lines[2].endswith(" (reset o1) would make it true.")


class LimitAfter(Budget):
    def __init__(self, polls):
        super().__init__()
        self.polls = polls

    def poll(self):
        self.polls -= 1
        if self.polls < 0:
            raise LimitReached("timeout", "The time is up.")


@pytest.mark.parametrize(
    "task",
    [(BLOCKS, SUSSMAN, "(pick-up b) (put-down b)" * 20), (*WORKSHOP, WORKSHOP_PLAN)],
    ids=["sequential", "temporal"],
)
def test_a_page_polls_the_limits_at_every_step(task):
    problem, plan, verdict = checked(*task)
    with pytest.raises(LimitReached):
        plan_html(problem, plan, verdict, "plan", budget=LimitAfter(len(plan.steps)))


@pytest.mark.parametrize(("late", "exit_code"), [(0, 0), (1000, 23)])
def test_a_limit_costs_plan_its_page_and_not_its_plan(monkeypatch, tmp_path, late, exit_code):
    def slow(*arguments):
        arguments[-1]._started -= late
        return plan_html(*arguments)

    monkeypatch.setattr(plan_page, "plan_html", slow)
    (page := tmp_path / "page.html").write_text("an old page")
    result = run("plan", BLOCKS, SUSSMAN, "--time-limit=100", "--html", page)
    assert result.exit_code == exit_code and "(stack a b)" in result.stdout
    assert ("The time limit of 100 s" in page.read_text()) == bool(late)
