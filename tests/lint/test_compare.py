"""`planner compare`, against breadth-first search over both models by a naive semantics."""

import random
import re

import pytest

from planner.analysis.comparison.differences import compare
from planner.parsing.reader import read_problem
from planner.support.budget import Budget
from planner.support.diagnostics import InputError
from tests.support.commands import BLOCKS, DELIVERIES, SUSSMAN, WORKSHOP, run, run_json
from tests.support.paths import seeds
from tests.support.random_tasks import random_task
from tests.support.reference import Reference


def first_difference(one, other):
    """The length of a shortest run that shows a difference, or None."""
    layer, seen, depth = [one.initial], {one.initial}, 0
    while layer:
        if any(one.is_goal(state) != other.is_goal(state) for state in layer):
            return depth
        following = []
        for state in layer:
            steps = set(one.successors(state))
            if steps != set(other.successors(state)):
                return depth + 1
            following += {after for _, _, after in steps} - seen
            seen.update(following)
        layer, depth = following, depth + 1
    return None


def changed(text, rng):
    """Drops, negates or retypes something in the actions or the rules."""
    start = min(text.find(word) % len(text) for word in ("(:derived", "(:action"))
    found = rng.choice(
        list(re.compile(r"\(not \([^()]*\)\)|\(p\d[^()]*\)|- t\d").finditer(text, start))
    )
    options = (
        ["- object"]
        if found[0][0] == "-"
        else ["(and)", found[0][5:-1] if "not" in found[0] else f"(not {found[0]})"]
    )
    return text[: found.start()] + rng.choice(options) + text[found.end() :]


@pytest.mark.parametrize(
    "options", [{"negation": True, "costs": True}, {"adl": True, "derived": True}]
)
def test_verdicts_and_lengths_match_the_reference(options):
    statuses = set()
    for seed in seeds(30):
        domain, problem = random_task(seed, **options)
        try:
            models = [
                read_problem(d, problem, Budget())[0]
                for d in (domain, changed(domain, random.Random(seed)))
            ]
        except (InputError, IndexError):
            continue
        outcome, depth = compare(*models, Budget()), first_difference(*map(Reference, models))
        assert outcome.proved and outcome.status == ("agree" if depth is None else "differ"), seed
        assert depth is None or len(outcome.run) == depth, seed
        statuses.add(outcome.status)
    assert len(statuses) == 2


@pytest.mark.parametrize(
    ("files", "old", "new", "kind", "words"),
    [
        ((BLOCKS, SUSSMAN), "?x", "?block", None, "written alike"),
        (
            (BLOCKS, SUSSMAN),
            "(clear ?x) (ontable ?x)",
            "(ontable ?x)",
            "allowed",
            "only the model allows (pick-up a)",
        ),
        ((BLOCKS, SUSSMAN), ":action stack", ":action pile", "allowed", "has no action"),
        ((BLOCKS, SUSSMAN), "(not (holding ?x))", "", "state", "only the model has `(holding "),
        ((BLOCKS, SUSSMAN), "(on b c)", "", "goal", "holds only in the model"),
        ((BLOCKS, SUSSMAN), "(on c a)", "", "start", "only the reference has `(on c a)`"),
        (DELIVERIES, "(decrease (fuel", "(increase (fuel", "state", "(= (fuel t1)"),
        (DELIVERIES, "(>= (fuel", "(<= (fuel", "allowed", "(drive"),
    ],
)
def test_the_command(tmp_path, files, old, new, kind, words):
    for path in files:
        (tmp_path / path.name).write_text(path.read_text().replace(old, new))
    code, record = run_json("compare", *files, *(tmp_path / path.name for path in files))
    assert (code, record["kind"], record["proved"]) == (int(kind is not None), kind, True)
    assert words in record["message"]


def test_what_cannot_be_compared(tmp_path):
    assert run("compare", *WORKSHOP, WORKSHOP[0]).exit_code == 34
    (other := tmp_path / "p.pddl").write_text(SUSSMAN.read_text().replace("a b c", "a b c d"))
    outcome = run("compare", BLOCKS, SUSSMAN, BLOCKS, other)
    assert outcome.exit_code == 31 and "the reference has no object `d`" in outcome.stderr
