"""`planner export`: the exported task has the same optimum, by a naive reading of each format."""

import heapq
import math
from fractions import Fraction

import pytest

import planner
from planner.analysis.inspection.export.formats import exported
from planner.support.budget import Budget
from planner.support.meter import Meter
from tests.support.commands import BLOCKS, DELIVERIES, SUSSMAN, WORKSHOP, run, write_task
from tests.support.ground_tasks import FRAGMENTS, Sample, samples


class Sas:
    """Reads a SAS file strictly, and searches it as Fast Downward would."""

    def __init__(self, text):
        self._lines = iter(text.splitlines())
        assert self.block("version", self.number) == 3
        has_costs = self.block("metric", self.number)
        self.layers = self.many(lambda: self.block("variable", self.variable))
        self.groups = self.many(lambda: self.block("mutex_group", self.facts))
        self.start = self.block("state", lambda: [self.number() for _ in self.layers])
        self.goal = self.block("goal", self.facts)
        self.operators = self.many(lambda: self.block("operator", self.operator))
        self.rules = self.many(lambda: self.block("rule", lambda: (self.facts(), self.numbers())))
        assert self.goal and next(self._lines, None) is None
        assert has_costs or all(cost == 1 for *_, cost in self.operators)

    def block(self, name, read):
        assert next(self._lines) == f"begin_{name}"
        content = read()
        assert next(self._lines) == f"end_{name}"
        return content

    def numbers(self):
        return list(map(int, next(self._lines).split()))

    def number(self):
        return int(next(self._lines))

    def many(self, read):
        return [read() for _ in range(self.number())]

    def facts(self):
        return self.many(self.numbers)

    def variable(self):
        _, layer, _ = next(self._lines), self.number(), self.many(lambda: next(self._lines))
        return layer

    def operator(self):
        name, needs, effects = next(self._lines), self.facts(), self.many(self.numbers)
        assert effects and not {v for v, _ in needs} & {effect[-3] for effect in effects}
        needs += [effect[-3:-1] for effect in effects if effect[-2] >= 0]
        changes = [(list(zip(e[1:-3:2], e[2:-3:2], strict=True)), e[-3], e[-1]) for e in effects]
        return f"({name})", needs, changes, self.number()

    def derived(self, state):
        state = [old if layer < 0 else start for old, layer, start in self._columns(state)]
        for layer in range(max(self.layers) + 1):
            before = None
            while before != state:
                before = state.copy()
                for body, (variable, _, new) in self.rules:
                    if self.layers[variable] == layer and holds(body, state):
                        state[variable] = new
        return tuple(state)

    def _columns(self, state):
        return zip(state, self.layers, self.start, strict=True)

    def cheapest(self):
        heap, closed = [(0, self.derived(self.start), ())], set()
        while heap:
            cost, state, plan = heapq.heappop(heap)
            if holds(self.goal, state):
                return list(plan)
            assert all(sum(state[v] == x for v, x in group) <= 1 for group in self.groups)
            for name, needs, changes, price in () if state in closed else self.operators:
                if holds(needs, state):
                    after = list(state)
                    for condition, variable, value in changes:
                        after[variable] = value if holds(condition, state) else after[variable]
                    heapq.heappush(heap, (cost + price, self.derived(after), (*plan, name)))
            closed.add(state)
        return None


def holds(facts, state):
    return all(state[variable] == value for variable, value in facts)


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_the_cheapest_plan_of_a_sas_file_is_an_optimal_plan(fragment):
    for sample in samples(fragment):
        plan = Sas(*exported(sample.problem, True, Meter(Budget())).texts).cheapest()
        assert (plan is None) == (sample.optimum == math.inf)
        assert plan is None or sample.reference.verdict(plan) == (True, None, sample.optimum)


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_ground_pddl_has_the_same_optimum_and_reads_without_warnings(fragment):
    for sample in samples(fragment):
        ground = Sample(exported(sample.problem, False, Meter(Budget())).texts)
        assert ground.optimum == sample.optimum
        assert not any(action.parameters for action in ground.problem.domain.actions.values())
        assert all("every action is free" in d.message for d in ground.loaded.diagnostics)


def test_the_command_prints_both_files_or_one():
    domain, problem = (
        run("export", BLOCKS, SUSSMAN, "--format", "pddl", "--part", part).stdout
        for part in ("domain", "problem")
    )
    assert run("export", BLOCKS, SUSSMAN, "--format", "pddl").stdout == f"{domain}\n{problem}"
    assert planner.solve(domain, problem, optimal=True).plan[0] == "(unstack_c_a)"
    assert len(Sas(run("export", BLOCKS, SUSSMAN).stdout).cheapest()) == 6


def test_names_that_would_collide_stay_apart_and_decimal_costs_are_explained(tmp_path):
    paths = write_task(
        tmp_path,
        """(define (domain d) (:requirements :action-costs) (:predicates (p ?x) (p_a))
          (:functions (total-cost))
          (:action go :parameters (?x) :effect (and (p ?x) (increase (total-cost) 0.5)))
          (:action go_a :parameters () :effect (and (p_a) (increase (total-cost) 2))))""",
        """(define (problem p) (:domain d) (:objects a) (:init) (:goal (and (p a) (p_a)))
          (:metric minimize (total-cost)))""",
    )
    texts = (
        run("export", *paths, "--format=pddl", "--part", p).stdout for p in ("domain", "problem")
    )
    assert Fraction(planner.solve(*texts, optimal=True).cost) == Fraction(5, 2)
    assert "times the real one" in run("export", *paths).stderr


@pytest.mark.parametrize(("paths", "name"), [(DELIVERIES, "numeric"), (WORKSHOP, "durative")])
def test_what_has_no_ground_form_is_refused_by_name(paths, name):
    result = run("export", *paths)
    assert (result.exit_code, result.stdout) == (34, "") and name in result.stderr


@pytest.mark.parametrize(("count", "has_axiom"), [(20, False), (600, True)])
def test_only_a_vast_disjunction_becomes_an_axiom_and_a_note_says_so(count, has_axiom):
    domain = """(define (domain d) (:requirements :adl) (:predicates (p ?x) (g))
      (:action set :parameters (?x) :effect (p ?x))
      (:action end :precondition (exists (?x) (p ?x)) :effect (g)))"""
    objects = " ".join(f"o{number}" for number in range(count))
    task = planner.load(
        domain, f"(define (problem p) (:domain d) (:objects {objects}) (:goal (g)))"
    )
    (text,), notes = exported(task._problem, True, Meter(Budget()))
    assert bool(Sas(text).rules) == bool(notes) == has_axiom
