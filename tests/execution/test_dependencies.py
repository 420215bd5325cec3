"""Dependencies and slack, against trying all the orders and times that they allow."""

import random
from fractions import Fraction
from itertools import permutations, product

import pytest

import planner
from tests.support import random_numbers, random_time
from tests.support.commands import BLOCKS, SUSSMAN, WORKSHOP, WORKSHOP_PLAN, run, run_json
from tests.support.ground_tasks import samples
from tests.support.operations import LOCKS, shop
from tests.support.paths import seeds
from tests.support.random_constraints import constrained_task

GAP = Fraction(1, 1000)


def walks(sample, rng, count=4, longest=5):
    """Random runs of a task that end in its goal."""
    for _ in range(10 * count):
        state, steps = sample.reference.initial, []
        for _ in range(rng.randint(3, longest)):
            if sample.graph[state]:
                name, _, state = rng.choice(sample.graph[state])
                steps.append(name)
        if count and sample.loaded.validate(steps).status == "valid":
            count -= 1
            yield steps


def check_sequence(task, steps, is_least=True):
    edges = {each[:2] for each in task.validate(steps, dependencies=True).dependencies}
    verdicts, broken_alone = {}, set()
    for order in permutations(range(1, len(steps) + 1)):
        broken = [(a, b) for a, b in edges if order.index(a) > order.index(b)]
        if len(broken) <= 1:
            plan = tuple(steps[n - 1] for n in order)
            if plan not in verdicts:
                verdicts[plan] = task.validate(plan).status == "valid"
            assert verdicts[plan] or broken, (task.domain_text, task.problem_text, steps, order)
            broken_alone.update(() if verdicts[plan] else broken)
    assert broken_alone == edges or not is_least, (task.domain_text, task.problem_text, steps)
    return len(edges)


@pytest.mark.parametrize("fragment", ["strips", "costs", "adl", "derived"])
def test_each_allowed_order_works_and_each_dependency_is_needed(fragment):
    rng = random.Random(fragment)
    assert sum(check_sequence(s.loaded, w) for s in samples(fragment) for w in walks(s, rng)) > 20


@pytest.mark.parametrize("fragment", random_numbers.FRAGMENTS)
def test_the_same_with_numbers(fragment):
    rng, chosen = random.Random(fragment), random_numbers.numeric_samples(fragment)
    assert sum(check_sequence(s.loaded, w) for s in chosen for w in walks(s, rng)) > 10


def test_each_allowed_order_keeps_the_constraints():
    tasks = (planner.load(*constrained_task(seed)) for seed in seeds(40))
    plans = ((task, task.solve(first=True).plan) for task in tasks)
    assert sum(check_sequence(t, p, False) for t, p in plans if p and len(p) < 7) > 10


def test_purchases_that_the_money_covers_need_no_order():
    domain = """(define (domain d) (:requirements :fluents)
      (:predicates (has ?x)) (:functions (cash))
      (:action buy :parameters (?x) :precondition (>= (cash) 1)
        :effect (and (has ?x) (decrease (cash) 1))))"""
    names = [f"x{n}" for n in range(60)]
    task = planner.build(
        domain, objects=names, values={"(cash)": 60}, goal="(forall (?x) (has ?x))"
    )
    assert task.solve(dependencies=True).dependencies == []


def timed_samples():
    for fragment in random_time.FRAGMENTS:
        for sample in random_time.temporal_samples(fragment):
            for plan in [each for each in sample.solutions if len(each) <= 3][:2]:
                yield sample.loaded, sorted(plan, key=lambda step: step[0])


def is_valid(task, plan, starts):
    moved = [(start, *rest) for start, (_, *rest) in zip(starts, plan, strict=True)]
    return task.validate([f"{float(t):.6f}: {name} [{float(d)}]" for t, name, d in moved])


def time_of(plan, starts, step, end):
    return starts[step - 1] + plan[step - 1][2] * (end == "end")


def is_allowed(result, plan, starts):
    for before, after, before_end, after_end, *_, strict in result.dependencies:
        distance = time_of(plan, starts, after, after_end) - time_of(
            plan, starts, before, before_end
        )
        if distance < 0 or (strict and not distance):
            return False
    for step, end, after, before, _ in result.windows:
        time = time_of(plan, starts, step, end)
        if not (time < before if after is None else time > after):
            return False
    return True


def test_all_start_times_that_are_allowed_work():
    tried = 0
    for task, plan in timed_samples():
        result = is_valid_with_dependencies(task, plan)
        grid = [Fraction(n, 2) for n in (0, 1, 2, 4, 5, 7, 10)]
        allowed = [s for s in product(grid, repeat=len(plan)) if is_allowed(result, plan, s)]
        for starts in random.Random(0).sample(allowed, min(8, len(allowed))):
            tried += 1
            assert is_valid(task, plan, starts).status == "valid", (task.domain_text, plan, starts)
    assert tried > 200


def is_valid_with_dependencies(task, plan):
    return task.validate(random_time.plan_lines(plan), dependencies=True)


def delayed(result, plan, step, delay):
    """The start times after a delay, which pushes on all that depends on it."""
    starts = [time for time, *_ in plan]
    first = list(starts)
    starts[step] += delay
    for _ in range(len(plan) + 1):
        for before, after, before_end, after_end, *_, strict in result.dependencies:
            lacking = time_of(plan, starts, before, before_end) - time_of(
                plan, starts, after, after_end
            )
            was = time_of(plan, first, after, after_end) - time_of(plan, first, before, before_end)
            starts[after - 1] += max(0, lacking + strict * min(GAP, was))
    return starts


def schedules():
    yield from timed_samples()
    for task in (planner.load(*WORKSHOP), *(planner.load(*shop(1, 3, 3, lock)) for lock in LOCKS)):
        yield task, random_time.as_triples(task.solve())


def test_a_step_may_be_late_by_its_slack_and_no_more():
    positive = 0
    for task, plan in schedules():
        result = is_valid_with_dependencies(task, plan)
        for step, slack in enumerate(map(Fraction, result.slack)):
            context, positive = (
                (task.domain_text, task.problem_text, plan, step),
                positive + (slack > 0),
            )
            within = is_valid(task, plan, delayed(result, plan, step, slack))
            assert within.makespan == result.makespan, context
            starts = delayed(result, plan, step, slack + 2 * GAP)
            is_longer = (
                max(s + d for s, (*_, d) in zip(starts, plan, strict=True)) > result.makespan
            )
            assert is_longer or not is_allowed(result, plan, starts), context
    assert positive > 30


def test_each_dependency_of_a_shop_is_needed():
    task = planner.load(*shop(1, 3, 3, "idle"))
    plan = random_time.as_triples(task.solve())
    result = is_valid_with_dependencies(task, plan)
    for dropped in result.dependencies:
        starts, others = [0] * len(plan), [each for each in result.dependencies if each != dropped]
        for _ in range(2 * len(plan)):
            for before, after, *_ in others:
                starts[after - 1] = max(
                    starts[after - 1], starts[before - 1] + plan[before - 1][2] + GAP
                )
            pair = dropped.before - 1, dropped.after - 1
            starts[pair[0]] = starts[pair[1]] = max(starts[n] for n in pair)
        assert is_valid(task, plan, starts).status == "invalid"


def test_the_commands_give_json_text_and_dot(tmp_path):
    _, record = run_json("plan", BLOCKS, SUSSMAN, "--dependencies")
    assert record["dependencies"][0] == {
        "before": 1,
        "after": 2,
        "before_end": "end",
        "after_end": "start",
        "fact": "(holding c)",
        "purpose": "supplies",
        "strict": True,
    }
    assert {"before": 6, "after": None, "fact": "(on a b)"} in record["causal_links"]
    printed = run("plan", *WORKSHOP, "--dependencies").stdout
    assert "slack" in printed and run("validate", *WORKSHOP, "-", stdin=printed).exit_code == 0
    assert (
        run("validate", *WORKSHOP, "-", "--dot", tmp_path / "g", stdin=WORKSHOP_PLAN).exit_code == 0
    )
    assert "style=dashed" in (tmp_path / "g").read_text()
