"""Policies through the commands and the library."""

import json
import pickle
import random

import pytest

import planner
from tests.support.commands import run, run_json, write_task
from tests.support.paths import ROOT

SLIPPERY = ROOT / "domains/blocks-slippery.pddl", ROOT / "problems/blocks-a-on-b.pddl"
DRAWERS = ROOT / "domains/drawers.pddl", ROOT / "problems/drawers-lost-key.pddl"
COIN = "(define (domain d) (:predicates (heads) (broken)) (:action toss :parameters () {}))"
HEADS = "(define (problem p) (:domain d) (:init {}) (:goal (and (heads) (not (broken)))))"
RETRY = "again: (toss)\nif (not (heads)) goto again\n"


def coin(effect=":effect (oneof (heads) (and))", init=""):
    return COIN.format(effect), HEADS.format(init)


@pytest.mark.parametrize("task", [SLIPPERY, DRAWERS])
def test_validate_reads_what_plan_prints(task, tmp_path):
    printed = run("plan", *task, "--dot", tmp_path / "dot").stdout
    assert run("validate", *task, "-", "--dot", tmp_path / "again", stdin=printed).exit_code == 0
    assert (tmp_path / "dot").read_text() == (tmp_path / "again").read_text()
    assert run("check", *task).output == "No errors, no warnings.\n"


def test_json_has_the_nodes_and_the_guarantee(tmp_path):
    code, record = run_json("plan", *write_task(tmp_path, *coin()))
    edges = [{"when": ["(heads)"], "node": None}, {"when": [], "node": 0}]
    assert (code, record["plan"], record["guarantee"]) == (0, None, "strong-cyclic")
    assert record["policy"] == [{"action": "(toss)", "next": edges}]


@pytest.mark.parametrize(("chance", "cost"), [("0.25", 4), (".5", 2), ("2/5", 2.5), ("1", 1)])
def test_the_expected_cost_of_a_retry_is_one_over_its_chance(chance, cost):
    assert planner.solve(*coin(f":effect (probabilistic {chance} (heads))")).expected_cost == cost


def test_the_expected_cost_of_loops_within_loops():
    task = planner.load(*SLIPPERY).with_changes(
        state=["(ontable a)", "(ontable b)", "(clear a)", "(clear b)", "(handempty)"]
    )
    assert task.solve().expected_cost == (1 / 0.8 + 1) / 0.75


def test_a_proof_shows_the_outcome_that_cannot_be_survived():
    result = planner.solve(*coin(":effect (oneof (heads) (broken))"))
    assert result.status == "unsolvable" and "(toss) may end with" in result.message
    assert "(broken)" in result.message
    assert planner.solve(*coin(), strong=True).status == "unsolvable"


@pytest.mark.parametrize(
    ("text", "reason", "words"),
    [
        ("(toss)", "goal", "(toss) changes nothing"),
        ("x: (toss)\ngoto x", "loop", "no way out"),
        ("x: goto x", "loop", "no way out"),
        ("(toss)\nif (tails) stop", "malformed-step", "(tails) is no atom"),
        ("(flip)\nstop", "malformed-step", "flip"),
    ],
)
def test_a_failure_is_told_as_a_run(text, reason, words):
    result = planner.validate(*coin(), text)
    assert result.reason == reason and words in result.message


def test_a_policy_tests_only_what_it_has_sensed():
    result = planner.validate(*DRAWERS, "(look top)\nif (locked) stop\n(leave)")
    assert "which the step before does not observe" in result.message
    result = planner.validate(*DRAWERS, "(leave)")
    assert (result.failed_step, result.unsatisfied) == (1, ["(not (locked))"])
    assert "true at the start: (locked)" in result.message


@pytest.mark.parametrize(
    "text",
    [
        RETRY.upper().replace("\n", "\r\n"),
        f"```\n; tries again\n{RETRY}```",
        "top:\n  if (heads) goto end ; first\n  (toss)\n  goto top\nend:",
        "1: (toss)\nif (and (heads) (not (broken))) stop\ngoto 1",
    ],
)
def test_a_policy_may_be_typed_in_many_ways(text):
    assert planner.validate(*coin(), text).guarantee == "strong-cyclic"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("goto x", "no label"),
        ("x: (toss)\nx: stop", "twice"),
        ("if (heads)\nstop", "a line of a policy"),
    ],
)
def test_a_policy_that_cannot_be_read_gets_a_message(text, words):
    with pytest.raises(planner.InputError, match=words):
        planner.validate(*coin(), text)


@pytest.mark.parametrize(
    ("task", "options", "status", "words"),
    [
        (
            coin(":effect (probabilistic 0.7 (heads) 0.4 (broken))"),
            {},
            "input-error",
            "more than 1",
        ),
        (coin(":effect (probabilistic 1/0 (heads))"), {}, "input-error", "from 0 to 1"),
        (coin(init="(oneof (heads) (broken)) (heads) (broken)"), {}, "input-error", "no state"),
        (coin(":observe (probabilistic 0.8 (heads))"), {}, "unsupported", "noisy sensing"),
        (coin(init="(probabilistic 0.5 (heads))"), {}, "unsupported", "chances in `:init`"),
        (coin(":effect (oneof (heads) (assign (total-cost) 2))"), {}, "unsupported", "numeric"),
        (coin(), {"optimal": True}, "unsupported", "uncertain outcomes"),
        (coin(init="(unknown (heads))"), {"search": "bfs"}, "unsupported", "cannot handle"),
    ],
)
def test_refusals(task, options, status, words):
    with pytest.raises(planner.InputError, match=words) as refusal:
        planner.solve(*task, **options)
    assert refusal.value.status == status


@pytest.mark.parametrize("paths", [SLIPPERY, DRAWERS])
def test_an_execution_follows_a_policy_in_the_simulator(paths):
    task, rng = planner.load(*paths), random.Random(0)
    for state in list(task.initial_states()) * 5:
        execution = task.follow(task.solve())
        while execution.step:
            state = rng.choice(task.outcomes(state, execution.step))
            execution.done(state)
            execution = pickle.loads(pickle.dumps(execution))
        assert task.is_goal(state) and execution.history


def test_the_trace_shows_one_run(tmp_path):
    paths = write_task(tmp_path, *coin())
    assert (
        "(heads)"
        in run("validate", *paths, "-", "--trace", stdin=RETRY).stdout.split("Final state")[1]
    )


def test_many_starts_and_long_trails_are_not_listed():
    """Each task has 2^60 runs."""
    names = [f"o{n}" for n in range(60)]
    domain = """(define (domain d) (:predicates (wet ?x) (dry ?x) (spilt ?x))
      (:action wipe :parameters (?x) :effect (and (when (wet ?x) (dry ?x)) {})))"""
    goal = " ".join(f"(dry {n})" for n in names)
    problem = f"""(define (problem p) (:domain d) (:objects {" ".join(names)})
      (:init {{}}) (:goal (and {goal})))"""
    for effect, start in (
        ("", "(oneof (wet {0}) (dry {0}))"),
        ("(oneof (spilt ?x) (and))", "(wet {})"),
    ):
        task = planner.load(
            domain.format(effect), problem.format(" ".join(map(start.format, names)))
        )
        result = task.solve()
        assert (len(result.plan), result.guarantee) == (60, "strong")
        assert task.validate(result.plan[1:]).reason == "goal"


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (RETRY, "valid"),
        (f"Toss until it works:\n```\n{RETRY}```\nThat is all.", "valid"),
        (f"```\n{RETRY}```\nOr just (toss).", "invalid"),
        ("x: (toss)\ngoto x", "invalid"),
        ("First,\n(toss)\nstop", "invalid"),
    ],
)
def test_an_answer_keeps_its_jumps(answer, status):
    assert planner.validate(*coin(), answer, answer=True).status == status


def test_a_policy_can_be_given_back_as_nodes_or_in_a_batch():
    task = planner.load(*SLIPPERY)
    assert task.validate(task.solve().policy).guarantee == "strong-cyclic"
    solved = run("plan", *SLIPPERY, "--batch", "-", stdin="{}").stdout
    for options, status in (((), "valid"), (("--strong",), "invalid")):
        verdict = run("validate", *SLIPPERY, "--batch", "-", *options, stdin=solved).stdout
        assert json.loads(verdict)["status"] == status
    strong = run("plan", *SLIPPERY, "--batch", "-", "--strong", stdin="{}").stdout
    assert json.loads(strong)["status"] == "unsolvable"


def test_the_stand_in_for_popf_and_rewards_are_refused_by_name():
    assert run("as-popf", *SLIPPERY).exit_code == 34
    with pytest.raises(planner.InputError, match="rewards"):
        planner.load(*coin(":effect (probabilistic 0.5 (decrease reward 1))"))


def test_a_start_without_a_plan_is_found_among_too_many_to_list():
    """Each stage has two roads, which may both be shut."""
    domain = """(define (domain d) (:predicates (at ?p) (road ?r ?p ?q) (open ?r))
      (:action look :parameters (?r ?p ?q) :precondition (and (at ?p) (road ?r ?p ?q))
        :observe (open ?r))
      (:action go :parameters (?r ?p ?q) :precondition (and (at ?p) (road ?r ?p ?q) (open ?r))
        :effect (and (at ?q) (not (at ?p)))))"""
    roads = [(f"{side}{n}", f"p{n} p{n + 1}") for n in range(12) for side in "lr"]
    init = " ".join(f"(road {name} {ends}) (unknown (open {name}))" for name, ends in roads)
    objects = " ".join([*(name for name, _ in roads), *(f"p{n}" for n in range(13))])
    problem = f"""(define (problem p) (:domain d) (:objects {objects})
      (:init (at p0) {init}) (:goal (at p12)))"""
    assert planner.solve(domain, problem).status == "unsolvable"


def test_independent_doubts_give_a_policy_of_linear_size():
    domain = """(define (domain d) (:predicates (bad ?o))
      (:action see :parameters (?o) :observe (bad ?o))
      (:action fix :parameters (?o) :precondition (bad ?o) :effect (not (bad ?o))))"""
    names = [f"o{n}" for n in range(30)]
    init, goal = (" ".join(f"({word} (bad {n}))" for n in names) for word in ("unknown", "not"))
    problem = f"""(define (problem p) (:domain d) (:objects {" ".join(names)})
      (:init {init}) (:goal (and {goal})))"""
    assert len(planner.solve(domain, problem).policy) == 60


@pytest.mark.parametrize("outcomes", ["(held ?o) (and)", "(and) (held ?o)"])
def test_an_unseen_failure_is_sensed_and_tried_again(outcomes):
    domain = f"""(define (domain d) (:predicates (held ?o))
      (:action grasp :parameters (?o) :effect (oneof {outcomes}))
      (:action feel :parameters (?o) :observe (held ?o)))"""
    names = [f"o{n}" for n in range(15)]
    problem = f"""(define (problem p) (:domain d) (:objects {" ".join(names)}) (:init)
      (:goal (and {" ".join(f"(held {n})" for n in names)})))"""
    result = planner.solve(domain, problem, time_limit=20)
    assert result.guarantee == "strong-cyclic" and len(result.policy) <= 5 * len(names)
