"""What the checker decides, and how it explains it."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from planner.parsing.plans.reader import read_plan
from planner.parsing.reader import read_problem
from planner.parsing.text import read_source
from planner.support.budget import Budget, LimitReached
from planner.validation.checker import Checker
from tests.support.paths import ROOT

TOWER = "(unstack a b) (put-down a) (pick-up b) (stack b c) (pick-up a) (stack a b)"


def example(domain, problem):
    files = ROOT / "domains" / f"{domain}.pddl", ROOT / "problems" / f"{domain}-{problem}.pddl"
    task, warnings = read_problem(*files, Budget())
    assert not warnings
    return Checker(task)


def check(checker, text, budget=None):
    return checker.check(read_plan(read_source(text, "plan")), budget or Budget())


def lamps(body, init="", goal="(and)", objects="a b c"):
    """A task in which `on` and `off` switch lamps, with more actions and rules in `body`."""
    derived = "(powered ?x) (dark)" if ":derived" in body else ""
    domain = f"""(define (domain lamps) (:requirements :adl :derived-predicates)
      (:predicates (lit ?x) (wire ?x ?y) (seen ?x ?y ?z) (done) {derived})
      (:action on :parameters (?x) :effect (lit ?x))
      (:action off :parameters (?x) :effect (not (lit ?x)))
      {body})"""
    problem = (
        f"(define (problem p) (:domain lamps) (:objects {objects}) (:init {init}) (:goal {goal}))"
    )
    return Checker(read_problem(domain, problem, Budget())[0])


def finish(precondition="(and)", effect="(done)"):
    return f"(:action finish :parameters (?x ?y) :precondition {precondition} :effect {effect})"


POWER = """(:derived (powered ?x) (or (lit ?x) (exists (?y) (and (wire ?y ?x) (powered ?y)))))
           (:derived (dark) (not (exists (?x) (powered ?x))))"""


@pytest.mark.parametrize(
    ("domain", "problem", "plan", "cost"),
    [
        ("blocks", "tower", TOWER, 6),
        ("blocks", "sussman", TOWER.replace("a b) (put-down a", "c a) (put-down c"), 6),
        (
            "briefcase",
            "office",
            "(take-out cheque) (put-in dictionary home) (carry home office) (take-out dictionary)",
            4,
        ),
        (
            "logistics",
            "two-cities",
            """(load flour west-truck mill) (drive west-truck mill market)
            (drive west-truck market west-airport) (unload flour west-truck west-airport)
            (load flour jet west-airport) (load letter jet west-airport)
            (fly jet west-airport east-airport)
            (unload flour jet east-airport) (unload letter jet east-airport)
            (load flour east-truck east-airport) (drive east-truck east-airport harbour)
            (unload flour east-truck harbour)""",
            42,
        ),
    ],
)
def test_the_examples_have_the_plans_that_they_promise(domain, problem, plan, cost):
    result = check(example(domain, problem), plan)
    assert (result.status, result.cost, result.makespan) == ("valid", cost, plan.count("("))


def test_a_condition_that_never_held():
    result = check(example("blocks", "tower"), "(pick-up b)")
    assert (result.status, result.failed_step, result.unsatisfied) == ("invalid", 1, ["(clear b)"])
    assert (result.cost, result.makespan) == (None, None)
    assert result.message == (
        "Step 1, (pick-up b) on line 1, cannot be applied:\n  (clear b) is false: it never held. "
        "(put-down b), (stack b ?y) or (unstack ?x b) would make it true."
    )


def test_the_last_step_that_made_a_condition_false_is_named():
    checker = lamps(finish("(and (lit ?x) (not (lit ?y)) (wire ?x ?y))"), "(lit a)")
    result = check(checker, "(off a) (on a) (off a) (off a) (on b) (on b) (finish a b)")
    assert result.message.splitlines()[1:] == [
        "  (lit a) is false: step 3, (off a), made it false. (on a) would make it true.",
        "  (not (lit b)) is false: step 5, (on b), made it false. (off b) would make it true.",
        "  (wire a b) is false: it never held. No action makes it true.",
    ]


def test_a_derived_condition_is_traced_to_a_step_and_to_actions():
    checker = lamps(POWER, "(lit a) (wire a b) (wire b c) (wire c b)", "(powered c)")
    assert check(checker, "").status == "valid"
    result = check(checker, "(on b) (off a) (off b) (off c)")
    assert (result.failed_step, result.unsatisfied) == (None, ["(powered c)"])
    assert "step 3, (off b), made it false. (on c) or (on ?x) can help" in result.message


@pytest.mark.parametrize(
    ("condition", "unsatisfied"),
    [
        ("(forall (?z) (imply (wire ?x ?z) (lit ?z)))", ["(lit b)", "(lit c)"]),
        ("(forall (?x) (lit ?x))", ["(lit b)", "(lit c)"]),
        ("(not (exists (?z) (lit ?z)))", ["(not (lit a))"]),
        ("(not (or (lit ?x) (lit ?y)))", ["(not (lit a))"]),
        ("(not (imply (lit ?y) (lit ?x)))", ["(lit b)", "(not (lit a))"]),
        ("(and (lit ?y) (and (lit ?y) (= ?x ?y)))", ["(lit b)", "(= a b)"]),
        ("(or (lit ?y) (done))", ["(or (lit b) (done))"]),
        ("(exists (?y) (wire ?y ?x))", ["(exists (?y) (wire ?y a))"]),
    ],
)
def test_conditions_are_taken_apart(condition, unsatisfied):
    checker = lamps(finish(condition), "(lit a) (wire a b) (wire a c)")
    assert check(checker, "(finish a b)").unsatisfied == unsatisfied


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("(lode flour jet mill)", "no action `lode`"),
        ("(unlaod flour jet mill)", "did you mean `unload`?"),
        ("(fly jet)", "`fly` takes 3 arguments (?p - plane ?from - airport ?to - airport)"),
        ("(load flour jet mil)", "no object `mil`; did you mean `mill`?"),
        ("(fly jet west-airport mill)", "`mill` has type `place`, but parameter `?to`"),
    ],
)
def test_a_malformed_step_is_invalid_with_the_cause(step, cause):
    result = check(example("logistics", "two-cities"), f"(load flour west-truck mill)\n{step}")
    assert (result.status, result.failed_step, result.unsatisfied) == ("invalid", 2, [])
    assert cause in result.message


def tolls(metric):
    domain = """(define (domain tolls) (:requirements :action-costs) (:predicates (done))
      (:functions (total-cost) (toll ?x))
      (:action pay :parameters (?x)
        :effect (and (done) (increase (total-cost) (toll ?x)) (increase (total-cost) 0.1))))"""
    problem = f"""(define (problem p) (:domain tolls) (:objects a b)
      (:init (= (total-cost) 5) (= (toll a) 0.2)) (:goal (done)) {metric})"""
    return Checker(read_problem(domain, problem, Budget())[0])


def test_costs_are_exact():
    checker = tolls("(:metric minimize (total-cost))")
    assert check(checker, "(pay a)" * 3).cost == Decimal("5.9")
    assert repr(check(checker, "(pay a)" * 10).cost) == "8"


def test_a_missing_cost_value_matters_only_with_a_metric():
    result = check(tolls("(:metric minimize (total-cost))"), "(pay a) (pay b)")
    assert result.failed_step == 2
    assert "(toll b)" in result.message
    assert check(tolls(""), "(pay a) (pay b)").cost == 2


def test_makespan_counts_parallel_steps():
    result = check(lamps(""), "0: (on a)\n0.0: (on b)\n1: (off a) (off b) (on c)\n7: (off c)")
    assert (result.status, result.cost, result.makespan) == ("valid", 6, 3)


@pytest.mark.parametrize(
    ("body", "others", "harm"),
    [
        (finish("(lit ?x)"), "(off a)", "step 2 deletes (lit a), which step 1 needs"),
        (finish("(not (done))"), "(finish a b)", "adds (done), which step 1 needs to be false"),
        (finish(effect="(lit ?x)"), "(off a)", "deletes (lit a), which step 1 adds"),
        (finish("(lit ?x)", "(and (not (lit ?x)) (lit ?x))"), "(finish a c)", "deletes (lit a)"),
        (finish("(or (lit ?x) (lit ?y))"), "(off a) (off b)", "step 3 can undo (or (lit a)"),
        (finish("(not (forall (?z) (lit ?z)))"), "(on c)", "can undo (not (forall"),
        (finish(effect="(when (lit ?x) (done))"), "(off a)", "whether step 1 adds (done)"),
        (finish(effect="(when (not (lit ?x)) (done))"), "(off a)", "whether step 1 adds (done)"),
        (finish(effect="(forall (?z) (not (lit ?z)))"), "(on c)", "step 1 deletes (lit c)"),
        (POWER + finish("(not (dark))"), "(off a) (off b)", "can undo (not (dark))"),
        (finish("(or (lit ?x) (lit ?y))"), "(off a)", None),
        (finish(effect="(when (or (lit ?x) (lit ?y)) (done))"), "(off b)", None),
        (finish(effect="(when (done) (not (lit ?x)))"), "(on a)", None),
        (POWER + finish("(not (dark))"), "(off a) (on c)", None),
    ],
)
def test_interference(body, others, harm):
    result = check(lamps(body, "(lit a) (lit b)"), f"0: (finish a b) {others}")
    if harm is None:
        assert (result.status, result.makespan) == ("valid", 1)
    else:
        assert result.failed_step == 1 + others.count("(")
        assert harm in result.message


def test_a_step_cannot_use_what_another_adds_at_the_same_time():
    result = check(lamps(finish("(lit ?x)")), "0: (on b)\n1: (on a)\n1: (finish a a)")
    assert (result.failed_step, result.unsatisfied) == (3, ["(lit a)"])
    assert "step 2, (on a), which has the same time stamp" in result.message


def test_quantifiers_and_rules_follow_the_facts():
    """A product over these objects would have a billion members."""
    count = 1000
    body = POWER + finish(
        """(and (powered ?y)
                (forall (?a ?b ?c) (imply (and (wire ?a ?b) (wire ?b ?c)) (powered ?c))))""",
        """(and (forall (?a ?b ?c) (not (seen ?a ?b ?c)))
                (forall (?a ?b ?c) (when (and (wire ?a ?b) (wire ?b ?c)) (seen ?a ?b ?c))))""",
    )
    wires = " ".join(f"(wire o{n} o{n + 1})" for n in range(count - 1))
    objects = " ".join(f"o{n}" for n in range(count))
    checker = lamps(body, f"(seen o1 o1 o1) {wires}", "(seen o7 o8 o9)", objects)
    assert check(checker, "(on o0) (finish o0 o999)").status == "valid"
    assert check(checker, "(on o3) (finish o0 o999)").unsatisfied == ["(powered o2)"]


def test_the_budget_stops_a_check():
    with pytest.raises(LimitReached):
        check(example("blocks", "tower"), TOWER, Budget(seconds=0))


def test_threads_share_a_checker():
    checker = lamps(POWER + finish("(powered ?y)"), "(wire a b) (wire b c)", "(done)")
    plans = ["(on a) (finish a c)", "(on c) (finish a b)"] * 200
    with ThreadPoolExecutor(4) as pool:
        statuses = [result.status for result in pool.map(lambda p: check(checker, p), plans)]
    assert statuses == ["valid", "invalid"] * 200
