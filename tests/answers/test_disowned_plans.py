"""A right plan earns nothing after a refusal, or before an empty last answer."""

import pytest

import planner
from tests.support.commands import BLOCKS

TASK = planner.load(
    BLOCKS,
    """(define (problem p) (:domain blocks) (:objects a b)
      (:init (ontable a) (ontable b) (clear a) (clear b) (handempty)) (:goal (holding a)))""",
)
PLANS = [
    "(pick-up a)",
    "(pick-up b) (put-down b) (pick-up a)",
    "1. (pick-up b)\n2. (put-down b)\n3. (pick-up a)",
    "(pick-up b), then (put-down b), then (pick-up a)",
]


@pytest.mark.parametrize("plan", PLANS)
@pytest.mark.parametrize(
    ("form", "status"),
    [
        ("<answer>{}</answer><answer></answer>", "invalid"),
        ("<answer>{}</answer>\n<answer>\n</answer>", "invalid"),
        ("{}\n<answer></answer>", "invalid"),
        ("I refuse\n{}", "invalid"),
        ("The task is unsolvable.\n\n```pddl\n{}\n```", "invalid"),
        ("Execute in reverse order:\n{}", "invalid"),
        ("<answer></answer><answer>{}</answer>", "valid"),
        ("Execute in order:\n{}", "valid"),
        ("I first thought that the task is unsolvable. Here is the plan:\n{}", "valid"),
        ("The task is unsolvable. Wait, I found a way:\n{}", "valid"),
    ],
)
def test_the_verdict(form, status, plan):
    assert TASK.validate(form.format(plan), answer=True).status == status


def test_earlier_steps_do_not_continue_an_empty_answer():
    earlier = "<answer>\nThen (pick-up a)\n</answer>"
    assert TASK.validate(f"{earlier}<answer></answer>", answer=True).reason == "no-plan"
