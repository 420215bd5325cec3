"""The hierarchical planner and checker against a naive semantics, on random hierarchies."""

import random

import pytest

import planner
from planner.model.results import plan_text
from planner.parsing.plans.decomposition import read_hierarchical_plan
from planner.parsing.reader import read_problem
from planner.parsing.text import read_source
from planner.solvers.hierarchy.look_ahead import LookAhead
from planner.solvers.hierarchy.problem import HtnProblem
from planner.solvers.hierarchy.progression import Progression
from planner.solvers.hierarchy.solver import decomposition, ranks
from planner.solvers.hierarchy.steps import StepChains
from planner.solvers.hierarchy.translation import Translation, recursive_groups
from planner.solvers.probe import Probe
from planner.support.budget import Budget
from planner.support.meter import Meter
from planner.support.tuning import Tuning
from tests.support.ground_tasks import solve_with
from tests.support.paths import seeds
from tests.support.random_hierarchies import HierarchyReference, Tree, random_hierarchy

FRAGMENTS = {
    "strips": {"negation": True},
    "adl": {"adl": True, "costs": True},
    "derived": {"adl": True, "derived": True},
}


def change(tree, rng, problem):
    """One edit, which may or may not leave the plan valid."""
    ids = rng.choice(tree.lists())
    task = rng.choice([*tree.tasks.values(), [("none",), "", []]])
    match rng.randrange(6):
        case 0:
            rng.shuffle(ids)
        case 1:
            tree.steps = dict(rng.sample(list(tree.steps.items()), len(tree.steps)))
        case 2 if ids:
            tree.steps.pop(ids.pop(rng.randrange(len(ids))), None)
        case 3:
            names = [name for name in problem.domain.hierarchy.methods if name[:2] == task[0][0]]
            task[1] = rng.choice(names or [""])
        case 4:
            ids.append(rng.randrange(len(tree.steps) + len(tree.tasks) + 1))
        case _:
            old, new = rng.choices(list(problem.objects), k=2)

            def renamed(words):
                return tuple(new if word == old else word for word in words)

            tree.steps = {number: renamed(step) for number, step in tree.steps.items()}
            for each in tree.tasks.values():
                each[0] = renamed(each[0])


@pytest.mark.parametrize("fragment", FRAGMENTS)
@pytest.mark.parametrize("seed", seeds(25))
def test_plans_and_verdicts_match_the_reference(seed, fragment):
    texts = random_hierarchy(seed, **FRAGMENTS[fragment])
    problem = read_problem(*texts, Budget())[0]
    reference, task = HierarchyReference(problem), planner.load(*texts)
    result = task.solve(seed=seed % 2)
    has_plan = any(map(reference.is_goal, reference.final_states()))
    assert result.status == ("solved" if has_plan else "unsolvable")

    as_if_large = Tuning(htn_long_network=0)
    numbered = HtnProblem(problem, Meter(Budget(), None, as_if_large if seed % 2 else Tuning()))
    for infers in (True, False):
        start = StepChains(numbered, LookAhead(numbered, infers)).start
        for rank in ranks(numbered) if start else ():
            search = Progression(numbered, start, rank)
            assert search.advance(10**15)
            assert (search.events is not None) == has_plan
    if not has_plan:
        assert result.message
        return

    translating = Tuning(htn_work_before_translation=-(10**9), htn_long_network=100 * (seed % 2))
    assert task.validate(solve_with(translating, problem).text).status == "valid"
    plan, rng = read_hierarchical_plan(read_source(result.text, "plan")), random.Random(seed)
    tree = Tree(plan)
    assert reference.accepts(tree.steps, tree.root, tree.tasks)
    for _ in range(25):
        change(tree := Tree(plan), rng, problem)
        expected = reference.accepts(tree.steps, tree.root, tree.tasks)
        assert (task.validate(tree.text()).status == "valid") == expected, tree.text()


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_the_translation_has_a_plan_just_when_the_hierarchy_has(fragment):
    solved = unsolvable = 0
    for seed in seeds(25):
        texts = random_hierarchy(seed, **FRAGMENTS[fragment])
        problem = read_problem(*texts, Budget())[0]
        numbered, reference = HtnProblem(problem, Meter(Budget())), HierarchyReference(problem)
        start, group = StepChains(numbered, LookAhead(numbered)).start, recursive_groups(numbered)
        if start is None or group is None:
            continue
        translation = Translation(numbered, start, group)
        plan = Probe(Meter(Budget()), 10**12, 10**12).solve(translation.problem).plan
        assert (plan is not None) == any(map(reference.is_goal, reference.final_states())), seed
        if plan is not None:
            steps, tree, _ = decomposition(numbered, list(translation.events(plan)))
            assert planner.validate(*texts, plan_text(steps, None, tree)).status == "valid", seed
        solved, unsolvable = solved + (plan is not None), unsolvable + (plan is None)
    assert solved and unsolvable


def test_random_hierarchies_are_of_both_kinds():
    results = [planner.solve(*random_hierarchy(seed, negation=True)) for seed in range(25)]
    assert sum(len(result.plan or ()) > 1 for result in results) >= 5
    assert sum(result.status == "unsolvable" for result in results) >= 5
