"""The checker agrees with the naive reference on random tasks and plans."""

import random
from itertools import combinations, permutations

import pytest

from planner.parsing.plans.reader import read_plan
from planner.parsing.reader import read_problem
from planner.parsing.text import read_source
from planner.run.budget import Budget
from planner.validation.checker import Checker
from planner.validation.semantics.prepared import PreparedProblem
from planner.validation.verdict import Cause
from tests.support.random_tasks import random_task
from tests.support.reference import Reference

FRAGMENTS = {
    "strips": {"negation": True, "costs": True},
    "adl": {"adl": True},
    "derived": {"derived": True},
    "everything": {"adl": True, "derived": True, "costs": True},
}
SEEDS = range(10)


class Subject:
    def __init__(self, fragment, seed):
        problem, _ = read_problem(*random_task(seed, **FRAGMENTS[fragment]), Budget())
        self.rng = random.Random(seed)
        self.reference = Reference(problem)
        self.checker = Checker(problem)
        self.graph = self.reference.reachable()
        self.paths = {self.reference.initial: []}
        for state, successors in self.graph.items():
            for name, _, after in successors:
                self.paths.setdefault(after, [*self.paths[state], name])

    def examine(self, lines):
        return self.checker.examine(read_plan(read_source("\n".join(lines), "plan")), Budget())

    def some(self, items, count):
        items = list(items)
        return self.rng.sample(items, min(count, len(items)))

    def walk(self):
        state, steps = self.reference.initial, []
        while self.graph[state] and len(steps) < 8:
            name, _, state = self.rng.choice(self.graph[state])
            steps.append(name)
        return steps

    def mutation(self, steps):
        steps = list(steps)
        position = self.rng.randint(0, len(steps))
        actions = self.reference.problem.domain.actions.values()
        action = self.rng.choice(list(actions))
        objects = self.rng.choices(list(self.reference.problem.objects), k=len(action.parameters))
        steps[position : position + self.rng.randint(0, 1)] = self.rng.choice(
            [
                [],
                steps[position - 1 : position],
                self.some(self.reference.instances, 1),
                [f"({' '.join([action.name, *objects])})"],
            ]
        )
        return steps

    def after(self, state, names):
        """The state after these steps, or None if one of them does not apply."""
        for name in names:
            state = next((after for step, _, after in self.graph[state] if step == name), None)
            if state is None:
                break
        return state


@pytest.fixture(
    scope="module",
    params=[(fragment, seed) for fragment in FRAGMENTS for seed in SEEDS],
    ids="{0[0]}-{0[1]}".format,
)
def subject(request):
    return Subject(*request.param)


def test_verdicts_agree(subject):
    goals = [path for state, path in subject.paths.items() if subject.reference.is_goal(state)]
    plans = subject.some(goals, 4) + [subject.walk() for _ in range(4)]
    for steps in plans + [subject.mutation(steps) for steps in plans * 2]:
        result = subject.examine(steps).result
        found = (result.status == "valid", result.failed_step, result.cost)
        assert found == subject.reference.verdict(steps), steps


def test_the_same_actions_apply_and_lead_to_the_same_states(subject):
    for state in subject.some(subject.graph, 4):
        successors = {name: after for name, _, after in subject.graph[state]}
        for name in subject.reference.instances:
            result, _, reached = subject.examine([*subject.paths[state], name])
            assert (result.failed_step is None) == (name in successors)
            assert set(reached.basic_facts()) == successors.get(name, state)


def test_unmet_conditions_are_ground_and_false(subject):
    for state in subject.some(subject.graph, 3):
        facts = subject.reference.with_derived(state)
        applicable = {name for name, _, _ in subject.graph[state]}
        others = [name for name in subject.reference.instances if name not in applicable]
        endings = [[name] for name in subject.some(others, 8)]
        for ending in endings if subject.reference.is_goal(state) else [[], *endings]:
            result, fault, _ = subject.examine(subject.paths[state] + ending)
            assert fault.unmet
            for formula, _ in fault.unmet:
                assert not subject.reference.holds(formula, facts, {})
                assert f"{formula} is false" in result.message


def parallel_steps(subject):
    """A few (state, actions that all apply in it, the verdict on them as one parallel step)."""
    for state in subject.some(subject.graph, 4):
        names = [name for name, _, _ in subject.graph[state]]
        groups = [
            *subject.some(combinations(names, 2), 8),
            *subject.some(combinations(names, 3), 4),
        ]
        for group in groups:
            lines = [f"{time}: {name}" for time, name in enumerate(subject.paths[state])]
            yield state, group, subject.examine(lines + [f"99: {name}" for name in group])


def test_a_valid_parallel_step_gives_one_state_in_every_order(subject):
    for state, group, (result, fault, reached) in parallel_steps(subject):
        if result.failed_step is None:
            ends = {subject.after(state, order) for order in permutations(group)}
            assert ends == {frozenset(reached.basic_facts())}, group
        else:
            assert fault.cause is Cause.INTERFERENCE


@pytest.mark.parametrize("seed", SEEDS)
def test_strips_interference_is_that_of_the_textbook(seed):
    subject = Subject("strips", seed)

    def harms(first, second):
        action, binding, _ = subject.reference.instances[first]
        adds, deletes = subject.reference.changes(action.effects, set(), binding)
        action, binding, _ = subject.reference.instances[second]
        needs = subject.reference.literals(action.precondition, binding)
        gives, _ = subject.reference.changes(action.effects, set(), binding)
        undone = any(atom in (deletes if truth else adds) for atom, truth in needs)
        return undone or bool(deletes & gives)

    for _, group, (result, _, _) in parallel_steps(subject):
        interferes = any(harms(*pair) for pair in permutations(group, 2))
        assert (result.failed_step is not None) == interferes, group


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("fragment", ["derived", "everything"])
def test_derived_facts_agree_along_a_walk(fragment, seed):
    subject = Subject(fragment, seed)
    problem = subject.reference.problem
    prepared = PreparedProblem(problem)
    state = prepared.start(Budget().poll)
    derived = {axiom.predicate for axiom in problem.domain.axioms}
    for number, name in enumerate(subject.walk(), 1):
        action, *arguments = name[1:-1].split()
        state.apply(*prepared.ground_action(action, tuple(arguments)).changes(state), number)
        basic = set(state.basic_facts())
        found = {fact for predicate in sorted(derived) for fact in state.table(predicate).facts}
        assert found == subject.reference.with_derived(basic) - basic
