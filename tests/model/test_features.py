"""Features are found as written, and what has not declared a feature never gets a task with it."""

import pytest

import planner
from planner.grounding.grounder import ground
from planner.grounding.propositional.task import PropositionalTask
from planner.heuristics.registry import HEURISTICS
from planner.model.features import STRIPS, Capability, Feature, features_of
from planner.search.context import SearchContext
from planner.search.portfolio.optimal import optimal
from planner.search.portfolio.pruning import PRUNINGS, is_sound, pruned_if_worthwhile
from planner.solvers.ground.registry import SEARCHES
from planner.solvers.selection import choose
from planner.solving.run import Run
from planner.support.budget import Budget
from planner.support.meter import Meter
from tests.support.commands import BLOCKS, SUSSMAN
from tests.support.ground_tasks import AT_ONCE, FRAGMENTS, grounded
from tests.support.paths import ROOT


def problem_of(precondition="(p)", effect="(q)", rule="", goal="(q)", metric=""):
    domain = f"""(define (domain d) (:predicates (p) (q) (r) (static) (derived)) {rule}
      (:action a :precondition {precondition} :effect {effect})
      (:action b :effect (and (p) (r))) (:action c :effect (not (r))))"""
    return planner.load(domain, f"(define (problem p) (:goal {goal}) {metric})")._problem


@pytest.mark.parametrize(
    ("parts", "names"),
    [
        ({}, ""),
        ({"precondition": "(not (not (p)))", "effect": "(forall (?x) (not (p)))"}, ""),
        ({"precondition": "(not (or (p) (q)))"}, "NEGATION"),
        ({"precondition": "(not (and (p) (q)))"}, "NEGATION DISJUNCTION"),
        ({"precondition": "(imply (p) (q))"}, "NEGATION DISJUNCTION"),
        ({"goal": "(not (forall (?x) (not (q))))"}, "DISJUNCTION"),
        ({"effect": "(forall (?x) (when (not (p)) (q)))"}, "CONDITIONAL_EFFECTS NEGATION"),
        ({"rule": "(:derived (derived) (or (p) (q)))"}, "DERIVED_PREDICATES DISJUNCTION"),
        ({"metric": "(:metric minimize (total-cost))"}, "COSTS"),
    ],
)
def test_the_features_of_a_problem(parts, names):
    assert {feature.name for feature in features_of(problem_of(**parts))} == set(names.split())


def test_a_hierarchy_is_a_feature():
    files = ROOT / "domains/blocks-towers.hddl", ROOT / "problems/blocks-towers-move.hddl"
    assert features_of(planner.load(*files)._problem)[Feature.HIERARCHY].span.text == ":htn"


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_a_ground_task_has_the_features_that_are_left_in_it(fragment):
    simplified = 0
    for sample, task in grounded(fragment):
        written = features_of(sample.problem).keys()
        has_axioms = bool(task.features & {Feature.DISJUNCTION, Feature.DERIVED_PREDICATES})
        assert has_axioms == (task.variables > task.basic_variables)
        assert (Feature.CONDITIONAL_EFFECTS in task.features) == bool(task.conditional_effect.count)
        assert written & STRIPS <= task.features <= written
        simplified += task.features != written
    assert bool(simplified) == (fragment in ("adl", "derived"))


def test_a_capability_is_asked_only_about_what_grounding_leaves():
    options = choose(search="bfs")._replace(capabilities=(Capability("my search", STRIPS),))

    def solve(effect):
        return Run(options, Meter(Budget())).solve(lambda _: (problem_of(effect=effect), ()))

    assert solve("(when (not (static)) (q))").status == "solved"
    with pytest.raises(planner.InputError) as raised:
        solve("(when (r) (q))")
    (error,) = raised.value.diagnostics
    assert (raised.value.status, error.line) == ("unsupported", 2)
    assert error.message.startswith("my search cannot handle conditional effects, as in `a`")


def test_a_new_feature_survives_grounding_and_switches_every_pruning_off():
    """The feature stands for one such as numbers, which no pruning has declared."""

    def work_of_optimal(features, techniques):
        meter = Meter(Budget(), tuning=AT_ONCE)
        propositional = PropositionalTask(planner.load(BLOCKS, SUSSMAN)._problem, meter)
        propositional.features |= dict.fromkeys(features)
        context = SearchContext(ground(propositional), meter)
        assert context.task.features == set(features)
        assert all(is_sound(name, context.task) != bool(features) for name in PRUNINGS)
        assert len(next(filter(None, optimal(context, techniques))).plan) == 6
        assert (pruned_if_worthwhile(context) is None) == bool(features)
        return meter.work

    assert work_of_optimal(["numbers"], PRUNINGS) == work_of_optimal(["numbers"], ())
    assert work_of_optimal([], PRUNINGS) != work_of_optimal([], ())


def test_only_the_default_search_takes_a_hierarchy():
    declared = {name: entry.supports for name, entry in (SEARCHES | HEURISTICS).items()}
    assert [name for name, supports in declared.items() if Feature.HIERARCHY in supports] == [
        "auto"
    ]
