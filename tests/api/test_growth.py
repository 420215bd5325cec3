"""Work and memory grow in proportion to the input. Both are counted, and neither is timed."""

import cProfile
import tracemalloc

import pytest

import planner


def each(pattern, size):
    return " ".join(pattern.format(n=n, next=n + 1) for n in range(size))


def task(domain, problem):
    return (
        f"(define (domain d) (:requirements :adl :derived-predicates :hierarchy) {domain})",
        f"(define (problem p) (:domain d) {problem})",
    )


def chain_of_types(size):
    return task(
        f"""(:types {each("t{next} - t{n}", size)}) (:predicates (p ?x - t0))
        (:action a :parameters (?x - t0) :effect (p ?x))""",
        f"(:objects {each('o{n} - t{n}', size)}) (:init {each('(p o{next})', size - 1)})"
        "(:goal (p o0))",
    )


def many_strata(size):
    return task(
        f"""(:predicates {each("(p{n})", size + 1)})
        {each("(:derived (p{next}) (not (p{n})))", size)}
        (:action a :parameters () :effect (p0))""",
        f"(:init) (:goal (p{size}))",
    )


def flat_network(size):
    return task(
        """(:predicates (at ?x) (road ?x ?y)) (:action go :parameters (?x ?y)
        :precondition (and (at ?x) (road ?x ?y)) :effect (and (not (at ?x)) (at ?y)))""",
        f"""(:objects {each("o{n}", size + 1)})
        (:htn :ordered-subtasks (and {each("(go o{n} o{next})", size)}))
        (:init (at o0) {each("(road o{n} o{next})", size)})""",
    )


def walk_with_recursion(size, is_forward):
    link = "(road ?y ?x)" if is_forward else "(road ?x ?y)"
    texts = task(
        f"""(:predicates (at ?x) (road ?x ?y) (ahead ?x))
        (:derived (ahead ?x) (or (at ?x) (exists (?y) (and {link} (ahead ?y)))))
        (:action go :parameters (?x ?y) :effect (and (not (at ?x)) (at ?y))
          :precondition (and (at ?x) (road ?x ?y) (ahead o{size if is_forward else 0})))""",
        f"""(:objects {each("o{n}", size + 1)})
        (:init (at o0) {each("(road o{n} o{next})", size)}) (:goal (at o{size}))""",
    )
    return *texts, each("(go o{n} o{next})", size)


def calls_made(function, *arguments):
    with cProfile.Profile() as profile:
        assert function(*arguments).status in ("solved", "valid")
    return sum(entry.callcount for entry in profile.getstats())


def peak_bytes(function, *arguments):
    tracemalloc.start()
    try:
        assert function(*arguments).status == "solved"
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("measure", [calls_made, peak_bytes])
@pytest.mark.parametrize("make", [chain_of_types, many_strata])
def test_declarations(make, measure):
    planner.solve(*make(2))
    small, large = (measure(planner.solve, *make(size)) for size in (150, 600))
    assert large < 5 * small


def test_a_flat_network_keeps_no_state_for_each_action():
    result = planner.solve(*flat_network(2000))
    assert len(result.plan) == 2000
    assert result.stats.expanded < 10


@pytest.mark.parametrize("is_forward", [True, False])
def test_the_checker_derives_only_what_changes(is_forward):
    small, large = (
        calls_made(planner.validate, *walk_with_recursion(size, is_forward)) for size in (50, 200)
    )
    assert large < 5 * small
