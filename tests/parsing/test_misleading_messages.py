"""Errors whose message must not mislead: restated signatures, cut-off files, faulty types."""

import random
import re
import subprocess

import pytest

import planner
from tests.support.commands import BLOCKS, PLANNER, SUSSMAN
from tests.support.paths import CASES, seeds


def errors(domain, problem):
    with pytest.raises(planner.InputError) as raised:
        planner.load(domain, problem)
    return [each for each in raised.value.diagnostics if each.severity == "error"]


def test_restated_variables_keep_the_type_object():
    task = planner.load(
        """(define (domain d) (:requirements :adl) (:types shelf) (:predicates (on ?a ?b))
          (:action put :parameters (?thing - object ?s - shelf ?any) :effect (on ?thing ?s)))""",
        """(define (problem p) (:domain d) (:objects top - shelf) (:init)
          (:goal (exists (?x - object ?s - shelf) (on ?x ?s))))""",
    )
    assert "(?thing - object ?s - shelf ?any)" in task.validate("(put top)").message
    assert task.validate("").unsatisfied == ["(exists (?x - object ?s - shelf) (on ?x ?s))"]


@pytest.mark.parametrize("file", [BLOCKS, SUSSMAN], ids=["domain", "problem"])
def test_a_file_that_is_cut_off_anywhere_is_told_so(file):
    text = re.sub(";.*", "", file.read_text()).strip()
    for length in range(len("(define"), len(text)):
        cut = text[:length]
        (error,) = errors(cut, SUSSMAN) if file is BLOCKS else errors(BLOCKS, cut)
        assert "the file ends" in error.message, cut


def test_a_cycle_of_types_is_one_error():
    (error,) = errors(
        """(define (domain d) (:requirements :typing) (:types a - b b - c c - a d)
          (:predicates (p ?x - d)))""",
        "(define (problem p) (:domain d) (:objects x - a) (:init) (:goal (p x)))",
    )
    assert "each a subtype of the other" in error.message


@pytest.mark.parametrize("seed", seeds(20))
def test_arguments_fit_as_the_ancestors_say(seed):
    rng, parents = random.Random(seed), {}
    for number in range(7):
        parents[f"t{number}"] = rng.sample(list(parents), min(number, rng.choice([0, 1, 1, 2])))

    def ancestors(name):
        return {name}.union(*map(ancestors, parents[name]))

    listed = [f"{name} - {parent}" for name in parents for parent in parents[name] or ["object"]]
    rng.shuffle(listed)
    for _ in range(10):
        given, wanted = rng.choices(list(parents), k=2)
        head = f"(define (domain d) (:types {' '.join(listed)}) (:predicates (p ?x - {wanted}))"
        as_variable = f"(:action a :parameters (?x - {given}) :effect (p ?x))"
        can_be_both = any({given, wanted} <= ancestors(name) for name in parents)
        for action, goal, fits in (
            ("", "(p o)", wanted in ancestors(given)),
            (as_variable, "(and)", can_be_both),
        ):
            problem = f"(define (problem p) (:domain d) (:objects o - {given}) (:goal {goal}))"
            if fits:
                planner.load(f"{head} {action})", problem)
            else:
                assert "must be of type" in errors(f"{head} {action})", problem)[0].message


def test_shop_is_recognised():
    case = CASES / "shop-domain-given-as-hddl"
    found = errors(case / "domain.pddl", case / "problem.pddl")
    assert ["SHOP" in error.message for error in found] == [True, True]


@pytest.mark.parametrize("damage", ["{}", "[]", "null", "0\n{}", "", "cut", "altered"])
def test_a_damaged_grammar_cache_is_built_again(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    command = [*PLANNER, "check", BLOCKS]
    subprocess.run(command, check=True, capture_output=True)
    (cache,) = tmp_path.glob("planner/*")
    whole = cache.read_bytes()
    changed = {"cut": whole[:-9], "altered": whole.replace(b"rules", b"ruins")}
    cache.write_bytes(changed.get(damage, damage.encode()))
    assert subprocess.run(command, capture_output=True).returncode == 0
