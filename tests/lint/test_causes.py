"""The cause that is given for a task with no plan is the one that its writer has to mend."""

import pytest

import planner
from tests.support.paths import CASES, FAULTS


def solved(case, *edits):
    texts = [(CASES / case / name).read_text() for name in ("domain.pddl", "problem.pddl")]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert sum(text.count(old) for text in texts) == 1, old
        texts = [text.replace(old, new) for text in texts]
    task = planner.load(*texts)
    result = task.solve()
    assert result.status == "unsolvable"
    add, remove, plan = result.diagnosis[3:]
    domain, problem = texts
    for atom in remove:
        problem = problem.replace(atom, "", 1)
    problem = problem.replace("(:init", f"(:init {' '.join(add)}")
    assert not plan or planner.validate(domain, problem, "\n".join(plan)).status == "valid"
    return result


IMPLY = "(imply (wanted ?c) (passed ?c))"
WISH = "(:action wish :parameters (?c - course) :effect (wanted ?c)) (:action attend"
DROP = """(:action drop :parameters (?c - course) :precondition (staffed ?c)
  :effect (not (wanted ?c))) (:action attend"""


@pytest.mark.parametrize(
    "edits",
    [
        (),
        (IMPLY, "(or (not (wanted ?c)) (passed ?c))"),
        (IMPLY, "(not (and (wanted ?c) (not (passed ?c))))"),
        (IMPLY, "(imply (wanted welding) (passed welding))"),
        (IMPLY, "(imply (not (offered ?c)) (passed ?c))"),
        (IMPLY, "(imply (and (wanted ?c) (not (staffed ?c))) (and (passed ?c) (passed pottery)))"),
        ("(:action attend", WISH),
        ("(:action attend", DROP),
    ],
)
def test_the_conclusion_of_an_imply_is_blamed(edits):
    result = solved("why-imply-goal-blames-premise", *edits)
    assert "needs `attend`" in result.message and not result.diagnosis.remove


def test_the_conclusion_of_an_imply_in_a_precondition_is_blamed():
    needs = "(and (offered ?c) (staffed ?c))", "(imply (wanted ?c) (staffed ?c))"
    message = solved("why-imply-goal-blames-premise", *needs).message
    assert "could come from `(staffed welding)`" in message


@pytest.mark.parametrize(
    ("edits", "terms"),
    [
        ((), ["(gaps yard)"]),
        (("(= (gaps barrow) 1)", "(= (gaps yard) 0)"), ["(gaps barrow)"]),
        (("(= (gaps barrow) 1)", ""), ["(gaps yard)", "(gaps barrow)"]),
        (("yard rack - bay", "shed yard loft rack - bay"), ["(gaps yard)"]),
        (
            ("(> (gaps ?to) 0)", "(> (gaps ?to) 0) (> (gaps ?from) -1) (< (gaps ?from) 1)"),
            ["(gaps yard)"],
        ),
    ],
)
def test_a_missing_value_is_blamed(edits, terms):
    result = solved("why-missing-value-hidden", *edits)
    assert [entry[3:].rpartition(" ")[0] for entry in result.diagnosis.add] == terms
    assert f"`{terms[0]}`" in result.message.splitlines()[0]
    assert "(beside yard rack)" not in result.message


def test_a_missing_value_that_does_not_matter_is_not_blamed():
    edits = "(= (gaps barrow) 1)", "(= (gaps barrow) 1) (= (gaps yard) 0)", "(kept cider yard)", ""
    result = solved("why-missing-value-hidden", *edits, "yard rack - bay", "shed yard rack - bay")
    assert result.diagnosis.add[0].startswith("(kept cider")


@pytest.mark.parametrize(
    "edits",
    [
        (),
        ("(and (baked rye) (baked spelt))", "(forall (?l - loaf) (baked ?l))"),
        (
            "rye spelt - loaf",
            "rye spelt bun - loaf",
            "(:goal (and",
            "(:goal (and (not (baked bun))",
        ),
        (
            *("(at start (>= (gas) 3))", "(at start (lit))", "(:predicates", "(:predicates (lit)"),
            *("(decrease (gas) 3)", "(not (lit))", "(:init", "(:init (lit)"),
        ),
    ],
)
def test_temporal_goals_that_clash_are_named(edits):
    result = solved("why-temporal-resource-short", *edits)
    assert result.diagnosis.goals == ["(baked rye)", "(baked spelt)"]
    assert "cannot be met together; any fewer can" in result.message
    assert "add `(baked" not in result.message


@pytest.mark.parametrize(
    ("edits", "added"),
    [
        (("(= (gas) 5)", "(= (gas) 6)", "(dough rye)", ""), "(dough rye)"),
        (("(= (gas) 5)", ""), "(= (gas)"),
    ],
)
def test_a_temporal_task_is_told_what_its_start_lacks(edits, added):
    (entry,) = solved("why-temporal-resource-short", *edits).diagnosis.add
    assert entry.startswith(added)


def test_a_table_is_not_put_on_a_block():
    folder = FAULTS / "check-one-action"
    assert planner.solve(folder / "d.pddl", folder / "p.pddl").diagnosis.add == ["(clear table)"]
