"""The checker agrees with the naive reference on random tasks and plans."""

import random
from itertools import combinations, permutations, product

import pytest

from planner.parsing.plans.reader import read_plan
from planner.parsing.reader import read_problem
from planner.parsing.text import read_source
from planner.support.budget import Budget
from planner.validation.checker import Checker
from planner.validation.semantics.prepared import PreparedProblem
from planner.validation.verdict import Cause
from tests.support.paths import seeds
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
            result, _, reached, *_ = subject.examine([*subject.paths[state], name])
            assert (result.failed_step is None) == (name in successors)
            assert set(reached.basic_facts()) == successors.get(name, state)


def test_unmet_conditions_are_ground_and_false(subject):
    for state in subject.some(subject.graph, 3):
        facts = subject.reference.with_derived(state)
        applicable = {name for name, _, _ in subject.graph[state]}
        others = [name for name in subject.reference.instances if name not in applicable]
        endings = [[name] for name in subject.some(others, 8)]
        for ending in endings if subject.reference.is_goal(state) else [[], *endings]:
            result, fault, *_ = subject.examine(subject.paths[state] + ending)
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
    for state, group, (result, fault, reached, *_) in parallel_steps(subject):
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

    for _, group, (result, *_) in parallel_steps(subject):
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


@pytest.mark.parametrize("seed", seeds(40))
def test_derived_facts_agree_after_any_changes(seed):
    """Facts are flipped at random, and only some predicates are asked for in each state."""
    problem, _ = read_problem(*random_task(seed, adl=seed % 2, derived=True), Budget())
    rng, reference, prepared = random.Random(seed), Reference(problem), PreparedProblem(problem)
    state = prepared.start(Budget().poll)
    fluents = [
        (name, *objects)
        for name in prepared.writers
        for objects in product(
            *(reference.objects(each.types) for each in problem.domain.predicates[name].parameters)
        )
    ]
    for number in range(30):
        state.apply(rng.sample(fluents, rng.randint(0, 3)), rng.sample(fluents, 1), number)
        expected = reference.with_derived(set(state.basic_facts()))
        for name in rng.sample(sorted({axiom.predicate for axiom in problem.domain.axioms}), 2):
            found = {fact for fact in state.table(name).facts if fact[0] == name}
            assert found == {fact for fact in expected if fact[0] == name}


@pytest.mark.parametrize("seed", seeds(20))
def test_facts_that_hold_each_other_up_in_a_circle_fall_together(seed):
    domain = """(define (domain d) (:requirements :adl :derived-predicates)
      (:predicates (source ?x) (cut ?x) (wire ?x ?y) (live ?x) (odd ?x) (even ?x) (dark))
      (:derived (live ?x)
        (or (source ?x) (exists (?y) (and (wire ?y ?x) (live ?y) (not (cut ?y))))))
      (:derived (even ?x) (or (not (live ?x)) (exists (?y) (and (wire ?y ?x) (odd ?y)))))
      (:derived (odd ?x) (exists (?y) (and (wire ?y ?x) (even ?y) (not (dark)))))
      (:derived (dark) (forall (?x) (imply (cut ?x) (not (live ?x)))))
      (:action a :parameters (?x) :effect (and (source ?x) (cut ?x) (wire ?x ?x))))"""
    text = "(define (problem p) (:domain d) (:objects a b c d e) (:init) (:goal (dark)))"
    problem, rng = read_problem(domain, text, Budget())[0], random.Random(seed)
    reference, state = Reference(problem), PreparedProblem(problem).start(Budget().poll)
    facts = [*product(["source", "cut"], "abc"), *product(["wire"], "abcde", "abcde")]
    for number in range(60):
        state.apply(rng.sample(facts, 4), rng.sample(facts, 2), number)
        basic = set(state.basic_facts())
        assert state.derived_facts() == reference.with_derived(basic) - basic


@pytest.mark.parametrize("seed", SEEDS)
def test_a_harmless_step_that_val_refuses_gets_a_warning(seed):
    subject = Subject("strips", seed)

    def touches_precondition(first, second):
        action, binding, _ = subject.reference.instances[first]
        adds, deletes = subject.reference.changes(action.effects, set(), binding)
        action, binding, _ = subject.reference.instances[second]
        reads = subject.reference.literals(action.precondition, binding)
        return any(atom in adds | deletes for atom, _ in reads)

    for _, group, (result, *_) in parallel_steps(subject):
        if result.failed_step is None:
            expected = any(touches_precondition(*pair) for pair in permutations(group, 2))
            assert any("VAL" in each.message for each in result.diagnostics) == expected, group
