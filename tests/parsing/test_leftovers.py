"""What real files leave out or leave in: start values, dropped types, and negative times."""

import pytest

import planner
from tests.support.commands import WORKSHOP, WORKSHOP_PLAN
from tests.support.paths import CASES


def edited(case, *edits):
    texts = [(CASES / case / f"{name}.pddl").read_text() for name in ("domain", "problem")]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert any(old in text for text in texts), old
        texts = [text.replace(old, new) for text in texts]
    return planner.load(*texts)


@pytest.mark.parametrize(
    ("edits", "cost"),
    [
        ((), 4),
        (("(increase (spent) 2)", "(decrease (spent) 2)", "minimize", "maximize"), -4),
        (("(increase (spent) 2)", "(when (moored ?a) (increase (spent) (diesel)))"), 16),
        (("(:metric minimize (spent))", ""), 2),
        (
            (
                *("(diesel) (spent))", "(diesel) (spent ?q - quay))"),
                *("increase (spent)", "increase (spent ?b)"),
                *("minimize (spent)", "minimize (+ (spent north) (spent south))"),
                *("(= (diesel) 9)", "(= (diesel) 9) (= (spent south) 5)"),
            ),
            7,
        ),
    ],
)
def test_an_accumulator_starts_at_zero(edits, cost):
    task = edited("tally-without-start-value", *edits)
    assert task.solve().cost == cost
    assert any("starts at 0" in each.message for each in task.solve().diagnostics)


@pytest.mark.parametrize(
    "edits",
    [
        ("(:goal (moored south))", "(:goal (and (moored south) (>= (spent) 0)))"),
        ("(decrease (diesel) 2)", "(decrease (diesel) (spent))"),
        ("(increase (spent) 2)", "(scale-up (spent) 2)"),
    ],
)
def test_any_other_function_stays_undefined(edits):
    assert edited("tally-without-start-value", *edits).solve().status == "unsolvable"


@pytest.mark.parametrize(
    "edits",
    [
        ("(moored north)", "(moored north) (lane low mid)"),
        ("(:goal (moored south))", "(:goal (and (moored south) (not (= half full))))"),
        ("- gauge", "- quays"),
    ],
)
def test_an_undeclared_type_is_an_error_if_it_is_used_or_misspelt(edits):
    with pytest.raises(planner.InputError, match="undeclared type"):
        edited("leftover-objects-of-dropped-type", *edits)


def test_leftover_objects_are_no_arguments_for_typed_parameters():
    task = edited("leftover-objects-of-dropped-type")
    assert task.validate("(sail north mid) (sail mid south)").status == "valid"
    assert task.validate("(sail north low)").status == "invalid"


@pytest.mark.parametrize(
    ("literals", "status"),
    [
        ("(at -4 (store-open))", "valid"),
        ("(at -0.5 (store-open)) (at -9 (not (store-open)))", "valid"),
        ("(store-open) (at -1 (not (store-open)))", "invalid"),
    ],
)
def test_a_timed_literal_before_the_start_holds_from_the_start(literals, status):
    problem = WORKSHOP[1].read_text().replace("(at 4 (store-open))", literals)
    task = planner.load(WORKSHOP[0], problem)
    assert task.validate(WORKSHOP_PLAN).status == status
    assert task.solve().status == ("solved" if status == "valid" else "unsolvable")
