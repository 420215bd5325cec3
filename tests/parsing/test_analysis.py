"""Elements and diagnostics know their whole spans, and analysis gives a model despite errors."""

from pathlib import Path

import pytest

from planner.parsing.plans.decomposition import read_hierarchical_plan
from planner.parsing.plans.reader import read_plan
from planner.parsing.reader import analyse, read_problem
from planner.parsing.text import read_source
from planner.support.budget import Budget
from planner.support.diagnostics import InputError
from tests.support.fuzz import inputs

DOMAIN = """(define (domain d) (:requirements :adl :action-costs) (:types box)
  (:predicates (on ?a ?b - box) (free)) (:functions (total-cost) (price ?a - box))
  (:action Move :parameters (?a ?b - (either box object))
    :precondition (and (ON ?a ; not ?b
       ?b) (not (free)) (or (free) (exists (?c) (on ?c ?c))))
    :effect (and (when (free) (not (on ?b ?a))) (increase (total-cost) (price ?a)))))"""
PROBLEM = """(define (problem p) (:domain d) (:objects x y - box)
  (:init (on x y)) (:goal (on y x)) (:metric minimize (total-cost)))"""


def marked(diagnostic, text):
    """The text from the start of a diagnostic to its end."""
    starts = [0]
    for line in text.split("\n"):
        starts.append(starts[-1] + len(line) + 1)
    line, column = diagnostic._end
    return text[starts[diagnostic.line - 1] + diagnostic.column - 1 : starts[line - 1] + column - 1]


def test_the_spans_of_a_model():
    problem, _ = read_problem(DOMAIN, PROBLEM, Budget())
    action = problem.domain.actions["move"]
    atom, negation, disjunction = action.precondition.parts
    (when,), (cost,), parameter = action.effects, action.costs, action.parameters[1]
    assert action.span.text == "Move"
    assert atom.span.text == "(ON ?a ; not ?b\n       ?b)"
    assert [(s.text, s.line) for s in atom.word_spans()] == [("ON", 4), ("?a", 4), ("?b", 5)]
    assert (negation.span.text, negation.body.span.text) == ("(not (free))", "(free)")
    assert disjunction.span.text == "(or (free) (exists (?c) (on ?c ?c)))"
    assert len({span.start for span in disjunction.parts[1].body.word_spans()}) == 3
    assert when.span.text == "(when (free) (not (on ?b ?a)))"
    assert when.effects[0].span.text == "(not (on ?b ?a))"
    assert [span.text for span in cost.word_spans()] == ["price", "?a"]
    assert [span.text for span in (parameter.span, *parameter.type_spans)] == [
        "?b",
        "box",
        "object",
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected", "before"),
    [
        ("(on y x)", "(on on x)", "on", "(on "),
        ("(on y x)", "(on y ; z\n z)", "z", "z\n "),
        ("(on y x)", "(onn y x)", "onn", "("),
        ("(on y x)", "(on\n y)", "(on\n y)", ":goal "),
        ("(on y x)", "(when (free) (free))", "when", "("),
        ("x y - box", "x y - box crate - crate", "crate", "crate - "),
    ],
)
def test_the_span_of_an_error(old, new, expected, before):
    text = PROBLEM.replace(old, new)
    (error,) = analyse(DOMAIN, text, Budget()).diagnostics
    assert marked(error, text) == expected
    lines = text.split("\n")
    assert "\n".join(
        [*lines[: error.line - 1], lines[error.line - 1][: error.column - 1]]
    ).endswith(before)


def test_the_spans_of_steps():
    for text, expected in [
        ("1. (go a b)  \n(stop)", ["(go a b)", "(stop)"]),
        ("Step 1: go(a, b) ; why\n- **(stop)** (go b a)", ["go(a, b)", "(stop)", "(go b a)"]),
        ("go a b (1)\nstop", ["go a b", "stop"]),
    ]:
        plan = read_plan(read_source(text, ""), {"go", "stop"})
        assert [step.span.text for step in plan.steps] == expected
    plan = read_hierarchical_plan(read_source("  0 go a b ; first\nroot 0", ""))
    assert plan.steps[0].span.text == "0 go a b"


def test_a_model_survives_wrong_names_and_a_broken_section():
    domain = DOMAIN[:-1] + "(:action broken :effect (imply)) (:action lost :effect (not (a) (b))))"
    analysis = analyse(domain, PROBLEM.replace("(on y x)", "(on y z)"), Budget())
    assert list(analysis.domain.actions) == ["move", "broken"]
    assert str(analysis.problem.goal) == "(on y z)"
    assert sum(each.severity == "error" for each in analysis.diagnostics) == 3
    assert analysis.failure.diagnostics == analysis.diagnostics


@pytest.mark.parametrize("files", [(Path("absent"), PROBLEM), (PROBLEM, DOMAIN), ("(", None)])
def test_analysis_without_a_model_still_says_why(files):
    analysis = analyse(*files, Budget())
    assert (analysis.domain, analysis.problem) == (None, None)
    assert analysis.diagnostics[0].severity == "error"
    assert isinstance(analysis.failure, InputError)


@pytest.mark.parametrize("reader", ["pddl", "hddl"])
def test_analysis_never_raises_and_every_span_lies_within_its_file(reader):
    partial_models = 0
    for seed in range(300):
        domain, problem, _ = inputs(reader, seed)
        analysis = analyse(domain, problem, Budget())
        partial_models += bool(analysis.failure and analysis.problem)
        for each in analysis.diagnostics:
            text = read_source(domain if each.file == "<domain>" else problem, "").text
            assert (each.line, each.column) <= each._end <= (text.count("\n") + 1, len(text) + 1)
    assert partial_models > 30
