"""`--parallel`, against an exhaustive search over sets of actions."""

import json
import random
import signal
import subprocess
from itertools import combinations, permutations, product

import pytest

import planner
from tests.support.commands import BLOCKS, PLANNER, SUSSMAN, reversed_tower, run, write_task
from tests.support.ground_tasks import samples


def least_makespan(reference, as_val=True):
    """None if there is no plan."""
    lists = {}
    for name, (action, binding, _) in reference.instances.items():
        adds, deletes = reference.changes(action.effects, set(), binding)
        lists[name] = reference.literals(action.precondition, binding), adds, deletes

    def harms(one, other):
        (_, adds, deletes), (needs, other_adds, _) = lists[one], lists[other]
        harmed = {(atom, True) for atom in deletes} | {(atom, False) for atom in adds}
        if as_val:
            harmed |= {(atom, not sign) for atom, sign in harmed}
        return harmed.intersection(needs) or deletes & other_adds

    def successors(state):
        names = [name for name, _, _ in reference.reachable()[state]]
        clashes = {frozenset(pair) for pair in permutations(names, 2) if harms(*pair)}
        results = {(state, frozenset())}
        for name in names:
            _, adds, deletes = lists[name]
            results |= {
                (after - deletes | adds, banned | {n for n in names if {n, name} in clashes})
                for after, banned in results
                if name not in banned
            }
        return {after for after, _ in results}

    seen = layer = {reference.initial}
    makespan = 0
    while layer and not any(map(reference.is_goal, layer)):
        layer = {after for state in layer for after in successors(state)} - seen
        seen, makespan = seen | layer, makespan + 1
    return makespan if layer else None


@pytest.mark.parametrize("fragment", ["strips", "costs", "symmetric"])
def test_the_makespan_is_least_and_no_action_is_needless(fragment):
    truly_parallel = 0
    for sample in samples(fragment):
        result = sample.loaded.solve(parallel=True)
        assert result.makespan == least_makespan(sample.reference)
        if result.plan is None:
            assert result.status == "unsolvable"
            continue
        assert result.optimal == (result.makespan == least_makespan(sample.reference, False))
        lines = [f"{time}: {step}" for time, step in zip(result.times, result.plan, strict=True)]
        verdict = sample.loaded.validate("\n".join(lines))
        assert verdict.makespan == result.makespan
        assert not any("VAL" in warning.message for warning in verdict.diagnostics)
        for fewer in combinations(lines, len(lines) - 1) if lines else ():
            assert sample.loaded.validate("\n".join(fewer)).status == "invalid"
        truly_parallel += len(lines) > result.makespan
    assert truly_parallel


def test_an_action_that_deletes_and_adds_an_atom_still_interferes(tmp_path):
    result = run("plan", *write_task(tmp_path, *chores(7)), "--parallel")
    assert "; makespan = 7\n" in result.stdout


@pytest.mark.parametrize(
    ("start", "reads", "writes"),
    [
        ("(p)", "(p)", "(p)"),
        ("", "(not (p))", "(not (p))"),
        ("(q)", "(or (q) (p))", "(p)"),
        ("", "(forall (?x) (not (r ?x)))", "(forall (?x) (not (r ?x)))"),
    ],
)
def test_no_action_writes_what_another_reads_as_val_requires(start, reads, writes):
    task = planner.load(
        f"""(define (domain d) (:requirements :adl) (:predicates (p) (q) (r ?x) (g) (h))
          (:action read :parameters () :precondition {reads} :effect (g))
          (:action write :parameters () :effect (and (h) {writes})))""",
        f"(define (problem p) (:domain d) (:objects o) (:init {start}) (:goal (and (g) (h))))",
    )
    result = task.solve(parallel=True)
    assert (result.makespan, result.optimal) == (2, False)
    assert "`validate` accepts" in result.message
    together = task.validate("0: (read)\n0: (write)")
    (warning,) = together.diagnostics
    assert (together.status, "VAL refuses it" in warning.message) == ("valid", True)


def test_optimal_means_that_the_checker_accepts_no_shorter_plan():
    rng, claims = random.Random(0), set()

    def literals(count):
        forms = ["({})", "({})", "(not ({}))"]
        return " ".join(rng.choice(forms).format(rng.choice("pq")) for _ in range(count))

    groups = [group for size in (1, 2, 3) for group in combinations("abc", size)]
    for _ in range(80):
        actions = "".join(
            f"""(:action {name} :parameters () :precondition (and {literals(rng.randrange(2))})
              :effect (and (did-{name}) {literals(rng.randrange(3))}))"""
            for name in "abc"
        )
        task = planner.load(
            f"""(define (domain d) (:requirements :adl)
              (:predicates (p) (q) (did-a) (did-b) (did-c)) {actions})""",
            "(define (problem p) (:domain d) (:init (p)) (:goal (and (did-a) (did-b) (did-c))))",
        )
        result = task.solve(parallel=True)
        if result.status == "solved" and result.makespan <= 3:
            shorter = (
                "\n".join(f"{time}: ({name})" for time, group in enumerate(plan) for name in group)
                for plan in product(groups, repeat=result.makespan - 1)
            )
            one_step = "0: (a)\n0: (b)\n0: (c)" if result.makespan > 1 else ""
            is_beaten = any(task.validate(plan).status == "valid" for plan in (one_step, *shorter))
            assert result.optimal != is_beaten
            claims.add((result.makespan, result.optimal))
    assert claims >= {(2, True), (2, False), (3, True)}


def chores(size):
    """One at a time. To refute a shorter makespan is to prove the pigeonhole principle."""
    names = [f"o{number}" for number in range(size)]
    return (
        """(define (domain d) (:predicates (free) (done ?x))
          (:action do :parameters (?x) :precondition (free)
            :effect (and (not (free)) (free) (done ?x))))""",
        f"""(define (problem p) (:domain d) (:objects {" ".join(names)}) (:init (free))
          (:goal (and {" ".join(f"(done {name})" for name in names)})))""",
    )


def test_the_time_limit_and_ctrl_c_stop_the_solver(tmp_path):
    command = [*PLANNER, "plan", *write_task(tmp_path, *chores(30)), "--parallel", "--json"]
    assert (
        subprocess.run([*command, "--time-limit", "1"], capture_output=True, timeout=60).returncode
        == 23
    )
    pipe = subprocess.PIPE
    with subprocess.Popen([*command, "--trace"], stdout=pipe, stderr=pipe, text=True) as process:
        while "Makespan 8" not in process.stderr.readline():
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert json.loads(process.communicate(timeout=60)[0])["status"] == "interrupted"


def test_an_unsolvable_task_that_only_search_can_refute(tmp_path):
    problem = reversed_tower(3).replace("(:goal (and", "(:goal (and (on b0 b2)")
    result = run("plan", *write_task(tmp_path, BLOCKS.read_text(), problem), "--parallel")
    assert result.exit_code == 11


@pytest.mark.parametrize(
    "other", [["--optimal"], ["--anytime"], ["--search", "bfs"], ["--heuristic", "hff"]]
)
def test_options_that_do_not_go_with_it(other):
    assert run("plan", BLOCKS, SUSSMAN, "--parallel", *other).exit_code == 2
