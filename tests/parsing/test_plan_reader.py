"""Plans as planners, people and language models write them."""

import random

import pytest

from planner.parsing.plans.reader import read_plan
from planner.parsing.text import decode_source, read_source
from planner.support.diagnostics import InputError

ACTIONS = {"pick-up", "put-down", "stack", "unstack", "wait"}
STEPS = ["(pick-up a)", "(stack a b)"]

FF_OUTPUT = """
ff: parsing domain file
domain 'BLOCKS' defined
 ... done.

Cueing down from goal distance:    2 into depth [1]
                                   1            [1]
                                   0

ff: found legal plan as follows

step    0: PICK-UP A
        1: STACK A B

time spent:    0.00 seconds instantiating 40 easy, 0 hard action templates
               0.00 seconds reachability analysis, yielding 29 facts and 40 actions
               0.00 seconds total time
"""

DOWNWARD_OUTPUT = """INFO     Running translator.
Parsing... [0.000s CPU, 0.001s wall-clock]
41 relevant atoms
Translator operators: 32
[t=0.002s, 10 KB] Solution found!
pick-up a (1)
stack a b (1)
[t=0.002s, 10 KB] Plan length: 2 step(s).
Solution found.
search exit code: 0
"""


def read(text, actions=ACTIONS):
    return read_plan(read_source(text, "plan"), actions)


def names(plan):
    return [str(step) for step in plan.steps]


def errors(text, actions=ACTIONS):
    with pytest.raises(InputError) as caught:
        read(text, actions)
    assert caught.value.status == "input-error"
    return [each for each in caught.value.diagnostics if each.severity == "error"]


@pytest.mark.parametrize("actions", [ACTIONS, ()], ids=["names known", "names unknown"])
@pytest.mark.parametrize(
    "text",
    [
        "(pick-up a)\n(stack a b)\n; cost = 2 (unit cost)\n",
        "; (unstack a b)\n\n  ( PICK-UP  A )\r\n\t(Stack\ta b)",
        "\ufeff(pick-up\u00a0a)\n\u200b(stack a b)",
        "(pick-up a) ; take it (gently)\n(stack a b) # done",
        "(pick-up a) // take it\n(stack a b);",
        "(pick-up a)(stack a b)",
        "(pick-up a), (stack a b).",
        "(pick-up a) -> (stack a b)",
        "(pick-up a) \u2192 (stack a b)",
        "Plan: (pick-up a) (stack a b)",
        "1. (pick-up a)\n2. (stack a b)",
        "1. (pick-up a)\n1. (stack a b)",
        "1) (pick-up a)\n2) (stack a b)",
        "(1) (pick-up a)\n(2) (stack a b)",
        "1 (pick-up a)\n2 - (stack a b)",
        "1.(pick-up a)\n2.(stack a b)",
        "Step 1: (pick-up a)\nStep 2: (stack a b)",
        "Step 1: (pick-up a), (stack a b)",
        "**Step 1:** `(pick-up a)`\n**Step 2**: **(stack a b)**",
        "### Step 1: (pick-up a)\n### Step 2: (stack a b)",
        "Action 1: (pick-up a)\nAction: (stack a b)",
        "- (pick-up a)\n* (stack a b)",
        "\u2022 (pick-up a)\n> (stack a b)",
        "| 1 | (pick-up a) |\n| 2 | (stack a b) |",
        "```pddl\n(pick-up a)\n```\n```\n(stack a b)\n```",
        "[PLAN]\n(pick-up a)\n(stack a b)\n[PLAN END]",
        "<plan>\n(pick-up a)\n---\n(stack a b)\n</plan>",
        '["(pick-up a)", "(stack a b)"]',
        '[\n  "(pick-up a)",\n  "(stack a b)"\n]',
        "pick-up(a)\nstack(a, b)",
        "1. Pick-Up(A)\n2. stack(A,B)",
        'pick-up(\'a\'), stack("a", "b")',
        "(pick-up a)\n(stack a, b)",
        "(pick-up, a)\n(stack, a, b)",
        "1. pick-up a\n2. stack a b",
        "1. **pick-up a**\n2. `stack a b`",
        "pick-up a (1)\nstack a b (1)",
        "0.000: (pick-up a) [1.000]\n1.001: (stack a b)  [1.000] ; last",
        "0.0003:   (PICK-UP A) [D:1.00; C:0.10]\n1.0005:   (STACK A B) [1.0000])",
        "9: (pick-up a)\n10: (stack a b)",
        "1: (pick-up a)\n(stack a b)",
    ],
)
def test_notations(text, actions):
    plan = read(text, actions)
    assert names(plan) == STEPS
    assert not plan.warnings
    first, second = (step.time for step in plan.steps)
    assert first is None or first < second


@pytest.mark.parametrize(
    "text",
    [
        "pick-up a\nstack a b",
        "- pick-up a\n- stack a b",
        "pick-up (a)\nstack (a, b)",
        "1. Pick-up A.\n2. Stack A B.",
    ],
)
def test_the_names_of_the_actions_tell_steps_from_prose(text):
    assert names(read(text)) == STEPS
    assert errors(text, actions=())[0].line == 1


def test_an_unknown_action_among_bare_steps_is_a_step_too():
    assert names(read("pick-up a\nstack a b\nteleport b")) == [*STEPS, "(teleport b)"]


@pytest.mark.parametrize("text", ["(wait)", "wait()", "wait", "wait  (1)", "0: WAIT", "(wait )"])
def test_an_action_without_arguments(text):
    assert names(read(text)) == ["(wait)"]


@pytest.mark.parametrize("text", ["", "\n \n", "; cost = 0 (unit cost)", "```\n```", "[]"])
def test_an_empty_plan(text):
    assert read(text).steps == ()


@pytest.mark.parametrize("actions", [ACTIONS, ()], ids=["names known", "names unknown"])
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Here is the plan:\n\n(pick-up a)\n(stack a b)\nThis reaches the goal.", [1, 5]),
        ("# Plan\n(pick-up a)\n(stack a b)\nWhy:\n- The arm is empty.\n- Done", [1, 4]),
        ("Goal: (on a b)\n1. (pick-up a)\n2. (stack a b)", [1]),
        ("1. (pick-up a) - take it\n2. (stack a b): and set it down", [1]),
        (FF_OUTPUT, [2, 15]),
        (DOWNWARD_OUTPUT, [1, 8]),
    ],
)
def test_prose_around_the_steps_is_skipped_with_a_warning(text, lines, actions):
    plan = read(text, actions)
    assert names(plan) == STEPS
    assert [warning.line for warning in plan.warnings] == lines


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("(pick-up a)\nFinally, do (stack a b).", "a step in the prose"),
        ("(pick-up a); (stack a b)", "`;` starts a comment"),
    ],
)
def test_a_step_that_is_left_out_is_pointed_at(text, phrase):
    plan = read(text)
    assert names(plan) == STEPS[:1]
    assert any(phrase in warning.message for warning in plan.warnings)


@pytest.mark.parametrize(
    ("text", "line", "column"),
    [
        ("(pick-up a)\n(stack a", 2, 1),
        ("(pick-up a\n(stack a b)", 1, 1),
        ("(pick-up a)\nstack(a, b", 2, 1),
        ("(pick-up a))\n(stack a b)", 1, 12),
        ("(pick-up a)\nstack a b)", 2, 1),
        ("pick-up a)\n(stack a b)", 1, 1),
        ("(pick-up a) (stack a", 1, 13),
        ("(pick-up a)\n(stack (a) b)", 2, 1),
        ("(pick-up a)\n()", 2, 1),
        ("(pick-up a)\nNow we stack it.\n(stack a b)", 2, 1),
        ("(pick-up a) and then stack it", 1, 13),
        ("(pick-up a) - then (stack a b)", 1, 15),
        ("(pick-up a)\nstack a b", 2, 1),
        ("(pick-up a)\nstack a onto b", 2, 1),
        ("(pick-up a)\n~~(stack a b)~~", 2, 1),
        ("1. (pick-up a)\n2. Stack it on the other block.", 2, 4),
        ("1. (pick-up a)\n2.", 2, 3),
        ("- (pick-up a)\n- Stack it on B.", 2, 1),
        ("1. Pick up the block\n", 1, 4),
        ("I cannot solve this.", 1, 1),
        ("\nno plan exists", 2, 1),
        ("0: (pick-up a)\n0: (pick-up b)\n(stack a b)", 3, 1),
        ("(pick-up \x1b[0ma)", 1, 1),
    ],
)
def test_what_cannot_be_read_is_an_error_with_its_place(text, line, column):
    assert [(error.line, error.column) for error in errors(text)] == [(line, column)]


def test_all_errors_come_in_one_run():
    assert [error.line for error in errors("(a\n(b)\nthen\n(c))")] == [1, 3, 4]


def test_a_stray_byte_does_no_harm_in_a_comment_only():
    assert names(read_plan(decode_source(b"(pick-up a) ; caf\xe9", "plan"))) == STEPS[:1]
    for data in (b"(wait)\n(pick-up caf\xe9)", b"(wait)\npick-up caf\xe9"):
        with pytest.raises(InputError, match=r"plan:2:.*not UTF-8"):
            read_plan(decode_source(data, "plan"))


def test_time_stamps_give_the_order():
    plan = read("10: (wait)\n2.0: (pick-up a)\n2: (stack a b)")
    assert names(plan) == [*STEPS, "(wait)"]
    assert [step.time for step in plan.steps] == [2, 2, 10]
    assert [warning.line for warning in plan.warnings] == [2]


def test_steps_keep_their_places():
    for ending in ("", " ; not the plain format"):
        plan = read(f"; a plan\n  (pick-up a)\n\n2. (stack a b){ending}")
        assert [(step.span.line, step.span.column) for step in plan.steps] == [(2, 3), (4, 4)]


def test_damaged_text_never_loses_a_step_silently():
    rng = random.Random(0)
    noise = [*"()[]:.,-*`\"' \t\n019x\ufffd\u2192", "step", "wait"]
    for _ in range(3000):
        form = rng.choice(["(wait {1})", "{0}. (wait {1})", "{0}: (wait {1}) [1]", "- wait({1})"])
        text = "\n".join(form.format(number, f"mark{number}") for number in range(3))
        for _ in range(rng.randint(1, 3)):
            cut = rng.randrange(len(text))
            text = text[:cut] + rng.choice(noise) + text[cut + rng.randint(0, 1) :]
        try:
            plan = read(text)
        except InputError as error:
            assert str(error)
        else:
            assert plan.warnings or " ".join(names(plan)).count("mark") == text.count("mark"), text
