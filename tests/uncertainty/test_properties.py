"""The solvers and the checker, against fixpoints over all states and all sets of states."""

import random
from collections import Counter

import pytest

import planner
from planner.model.plan import Edge
from planner.model.policies import program_text
from planner.model.writing import domain_text, problem_text
from tests.support.uncertain_tasks import KINDS, uncertain_samples

pytestmark = [pytest.mark.kernels, pytest.mark.parametrize("kind", KINDS)]


@pytest.mark.parametrize("strong", [False, True])
def test_each_policy_is_valid_and_each_proof_is_true(kind, strong):
    statuses = Counter()
    for sample in uncertain_samples(kind):
        result = sample.loaded.solve(strong=strong, time_limit=20)
        statuses[result.status] += 1
        if result.status == "solved":
            assert sample.guarantee(result.policy) == result.guarantee, sample.texts
            assert result.guarantee == "strong" or not strong
        elif result.status == "unsolvable":
            assert result.message and not sample.has_policy(not strong), sample.texts
        else:
            assert (result.status, kind, strong) == ("gave-up", "everything", False), sample.texts
    assert statuses["solved"] > statuses["gave-up"] * 4 and statuses["unsolvable"]


def mutants(sample, policy, rng):
    """The policy with one other action or edge. A test stays one that its step can make."""
    for number, node in enumerate(policy):
        changed = []
        if len(node.next) == 1 or not sample.problem.is_partly_observed:
            steps = rng.sample(sorted(sample.reference.instances), 2)
            changed += [node._replace(action=step) for step in steps]
        for position, (when, _) in enumerate(node.next):
            edges = list(node.next)
            edges[position] = Edge(when, rng.choice([None, *range(len(policy))]))
            changed.append(node._replace(next=edges))
        yield from ([*policy[:number], each, *policy[number + 1 :]] for each in changed)


def test_a_changed_policy_gets_the_verdict_of_the_reference(kind):
    verdicts = Counter()
    for number, sample in enumerate(uncertain_samples(kind)):
        policy = sample.loaded.solve().policy or []
        for mutant in list(mutants(sample, policy, random.Random(number)))[:25]:
            expected, text = sample.guarantee(mutant), program_text(mutant)
            verdict = sample.loaded.validate(text)
            assert (verdict.status == "valid", verdict.guarantee) == (bool(expected), expected), (
                text
            )
            is_strong = sample.loaded.validate(text, strong=True).status == "valid"
            assert is_strong == (expected == "strong")
            verdicts[verdict.reason] += 1
    assert verdicts.keys() >= {None, "goal", "precondition", "loop"}


def test_the_simulator_has_each_start_and_each_outcome(kind):
    def written(states):
        return {frozenset(f"({' '.join(atom)})" for atom in state) for state in states}

    for sample in uncertain_samples(kind)[:12]:
        task = sample.loaded
        assert set(task.initial_states()) == written(sample.starts)
        for state in sample.starts:
            [text], ends = (
                written([state]),
                {s: sample.outcomes(state, s) for s in sample.reference.instances},
            )
            assert set(task.applicable(text)) == {step for step in ends if ends[step]}
            for step in task.applicable(text):
                assert set(task.outcomes(text, step)) == written(ends[step])


def test_a_task_is_written_as_it_was_read(kind):
    for sample in uncertain_samples(kind)[:12]:
        again = planner.load(domain_text(sample.problem), problem_text(sample.problem))._problem
        assert again.domain.actions == sample.problem.domain.actions
        assert set(again.doubts) == set(sample.problem.doubts)
