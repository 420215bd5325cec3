"""Reasoning is never the plan. Tags and wrappers mark it."""

import pytest

import planner
from tests.support.benches import GOOD_PLAN
from tests.support.commands import BLOCKS, SUSSMAN
from tests.support.paths import FAULTS, ROOT

TASK = planner.load(BLOCKS, SUSSMAN)
DRAFT = "(pick-up b)\n"
ONE_LINE = GOOD_PLAN.replace("\n", " ")


@pytest.mark.parametrize("name", ["right-answer", "inline-tags", "wrapped", "empty-answer"])
def test_recorded_answers(name):
    result = TASK.validate(FAULTS / "answer-tags" / f"{name}.txt")
    assert result.cost == (None if name == "empty-answer" else 6)


@pytest.mark.parametrize(
    "text",
    [
        f"<think>{DRAFT}</think>{GOOD_PLAN}",
        f"<THINKING>\n{DRAFT}</THINKING>\n{GOOD_PLAN}<reflection>\n{DRAFT}</reflection>",
        f"{DRAFT}</think>\n{GOOD_PLAN}",
        f"<think>\n{DRAFT}<answer>\n{GOOD_PLAN}</answer>",
        f"<think>so <answer>{DRAFT}</answer>; no, wait</think><answer>{GOOD_PLAN}</answer>",
        f"Here it is: <answer>{ONE_LINE}</answer> Hope that helps.",
        f"<plan>First clear a.</plan>\n<answer><plan id='1'>{GOOD_PLAN}</plan></answer>",
        f"<answer>\n{GOOD_PLAN}",
        f"<answer>\n{GOOD_PLAN}; cost = 6</answer>",
        f"I will use no <answer> tag.\n{GOOD_PLAN}",
        f"; <think> about it\n{GOOD_PLAN}done",
        "<plan>\n" + "".join(f"<step>{s}</step>\n" for s in GOOD_PLAN.splitlines()) + "</plan>",
        f"(:plan\n{GOOD_PLAN})",
        f"(PLAN {ONE_LINE})",
        f"({ONE_LINE})",
        f"The plan:\n( ; six steps (I think)\n{GOOD_PLAN})\n",
        f"<answer>(plan {GOOD_PLAN})</answer>",
    ],
)
def test_the_marked_plan_is_read(text):
    assert TASK.validate(text).cost == 6


def test_steps_outside_the_last_answer_get_a_warning():
    result = TASK.validate(f"<answer>{DRAFT}</answer>\n<answer>{GOOD_PLAN}</answer>")
    (warning,) = result.diagnostics
    assert (result.cost, warning.line) == (6, 3)
    assert "outside this `<answer>`" in warning.message


def test_a_step_keeps_its_line():
    result = TASK.validate(f"<think>\n{GOOD_PLAN}</think>\n<answer>(pick-up a)</answer>")
    assert "(pick-up a) on line 9" in result.message


def test_reasoning_alone_is_no_plan():
    assert TASK.validate(f"<think>\n{GOOD_PLAN}</think>").status == "invalid"
    with pytest.raises(planner.InputError, match="`<think>` is never closed"):
        TASK.validate(f"<think>\n{GOOD_PLAN}")


def test_two_wrapped_lists_are_ambiguous():
    with pytest.raises(planner.InputError):
        TASK.validate(f"({DRAFT})\n({GOOD_PLAN})")


def test_a_hierarchical_plan_in_the_reasoning_is_no_plan():
    towers = ROOT / "domains/blocks-towers.hddl", ROOT / "problems/blocks-towers-move.hddl"
    task = planner.load(*towers)
    text = task.solve().text
    assert task.validate(f"<think>==>\nroot\n<==</think><answer>{text}</answer>").status == "valid"
    with pytest.raises(planner.InputError, match="needs a decomposition"):
        task.validate(f"<think>\n{text}</think>")
