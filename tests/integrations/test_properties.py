"""The engines on seeded random problems, against unified-planning's own simulator and validator."""

import heapq
import itertools
import random
from contextlib import suppress
from fractions import Fraction

import pytest
import unified_planning.shortcuts as up
from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.engines.sequential_simulator import UPSequentialSimulator
from unified_planning.exceptions import UPConflictingEffectsException, UPInvalidActionError
from unified_planning.plans import SequentialPlan, TimeTriggeredPlan

from planner.integrations.unified_planning import Anytime, Oneshot, Optimal, Validator
from tests.integrations.test_temporal import theirs as theirs_in_time
from tests.integrations.test_unified_planning import theirs
from tests.support.paths import seeds

THING = up.UserType("Thing")
OBJECTS = [up.Object(name, THING) for name in "aA"]
EACH = up.Variable("x", THING)
LIMIT = 60
COSTS = [0, 1, 0.1, 0.2, 0.3, 100.2, 2**0.5, Fraction(1, 3), Fraction(1, 10**9), 10**20]


class Maker:
    """Makes the parts of a problem with two flags and two numbers."""

    def __init__(self, seed, kind):
        self.random, self.problem = random.Random(seed), up.Problem("p")
        self.pick = self.random.choice
        self.problem.add_objects(OBJECTS)
        self.on = self.problem.add_fluent("on", x=THING, default_initial_value=False)
        self.level = self.problem.add_fluent("On", kind, x=THING, default_initial_value=1)

    def condition(self, terms=OBJECTS):
        on, level = self.on(self.pick(terms)), self.level(self.pick(terms))
        return self.pick([on, on, up.Not(on), up.GT(level, 1), up.LT(level, 1), up.LE(level, 1)])

    def add_effect(self, owner, terms, *time, is_spread=None):
        forall = [EACH] * (self.random.random() < 0.3 if is_spread is None else is_spread)
        terms = [*terms, *forall]
        condition = self.pick([True, self.condition(terms)])
        assign = getattr(owner, "add_timed_effect", None) or owner.add_effect
        level = self.level(self.pick(terms))
        add, target, value = self.pick(
            [
                (assign, self.on(self.pick(terms)), self.pick([True, True, self.condition(terms)])),
                (assign, level, self.pick([0, 2, 2, self.level(self.pick(terms))])),
                (self.pick([owner.add_increase_effect, owner.add_decrease_effect]), level, 1),
            ]
        )
        try:
            add(*time, target, value, condition, forall)
        except UPConflictingEffectsException:
            return

    def add_goals(self):
        for _ in range(2):
            self.problem.add_goal(self.condition())
        if self.random.random() < 0.2:
            self.problem.add_state_invariant(up.LE(self.level(self.pick(OBJECTS)), 1))


def sequential_problem(seed):
    maker = Maker(seed, up.IntType(0, 2))
    problem, pick = maker.problem, maker.pick
    for number in range(3):
        action = up.InstantaneousAction(f"do{number}", x=THING)
        terms = [action.x, action.x, OBJECTS[0]]
        action.add_precondition(pick([True, maker.condition(terms)]))
        for _ in range(pick([1, 2, 3])):
            maker.add_effect(action, terms)
        problem.add_action(action)
    maker.add_goals()
    a, b = map(maker.level, OBJECTS)
    costs = up.MinimizeActionCosts({action: pick(COSTS) for action in problem.actions})
    gains = {maker.condition(): pick([1, -2, 0.1, 100.2]) for _ in range(3)}
    others = [
        up.MinimizeActionCosts({each: pick(COSTS) * a for each in problem.actions[:1]}, 0.1),
        up.MinimizeSequentialPlanLength(),
        up.MaximizeExpressionOnFinalState(pick([a * b, a - b, 0.1 * a + 100.2 * b])),
        up.Oversubscription(gains),
    ]
    problem.add_quality_metric(pick([costs, pick(others)]))
    return problem


def loss(problem, plan):
    ((metric, value),) = theirs(problem, plan).metric_evaluations.items()
    is_gain = metric.is_oversubscription() or metric.is_maximize_expression_on_final_state()
    return -value if is_gain else value


def cheapest_plans(problem):
    """Yields a cheapest plan to each state in which the goal holds, by Dijkstra's search."""
    simulator, (metric,) = UPSequentialSimulator(problem), problem.quality_metrics
    fluents = [fluent(each) for fluent in problem.fluents for each in OBJECTS]
    order, seen = itertools.count(1), set()
    waiting = [(0, 0, simulator.get_initial_state(), [])]
    while waiting:
        cost, _, state, steps = heapq.heappop(waiting)
        if (key := tuple(map(state.get_value, fluents))) in seen:
            continue
        seen.add(key)
        if simulator.is_goal(state):
            yield SequentialPlan(steps)
        for action, each in itertools.product(problem.actions, OBJECTS):
            after = None
            with suppress(UPInvalidActionError):  # its effects always conflict
                after = simulator.apply(state, action(each))
            if after is not None:
                more = 1
                if metric.is_minimize_action_costs():
                    values = dict(zip(fluents, key, strict=True))
                    more = metric.get_action_cost(action).substitute(values).simplify()
                    more = more.constant_value()
                heapq.heappush(waiting, (cost + more, next(order), after, [*steps, action(each)]))


@pytest.mark.parametrize("seed", seeds(8))
def test_sequential_claims_hold(seed):
    problem = sequential_problem(seed)
    best = min((loss(problem, plan) for plan in cheapest_plans(problem)), default=None)
    first, optimal = (each().solve(problem, timeout=LIMIT) for each in (Oneshot, Optimal))
    early, last = [optimal], optimal
    if not (may_not_end := problem.kind.has_fluents_in_actions_cost()):
        *early, last = Anytime().get_solutions(problem, timeout=LIMIT)
    if best is None:
        assert {first.status, optimal.status, last.status} == {Status.UNSOLVABLE_PROVEN}
        return
    assert loss(problem, first.plan) == best or first.status == Status.SOLVED_SATISFICING
    for result in (optimal, last):
        assert loss(problem, result.plan) == best
        assert result.status == Status.SOLVED_OPTIMALLY or may_not_end
    losses = [loss(problem, each.plan) for each in early]
    assert losses == sorted(set(losses), reverse=True) and losses[-1] == best
    ours = Validator().validate(problem, first.plan)
    assert ours.metric_evaluations == theirs(problem, first.plan).metric_evaluations


def temporal_problem(seed):
    maker = Maker(seed, up.IntType())
    problem, pick = maker.problem, maker.pick
    start, end = up.StartTiming(), up.EndTiming()
    spans = [up.ClosedTimeInterval, up.OpenTimeInterval, up.LeftOpenTimeInterval]
    for number in range(2):
        action = up.DurativeAction(f"do{number}")
        if pick([True, False]):
            action.set_fixed_duration(pick([1, 2, Fraction(1, 3)]))
        else:
            pick([action.set_open_duration_interval, action.set_closed_duration_interval])(1, 3)
        action.add_condition(pick([start, end, pick(spans)(start, end)]), maker.condition())
        for time in (start, end):
            maker.add_effect(action, OBJECTS, time, is_spread=False)
        problem.add_action(action)
    for time in maker.random.sample([0, 1, 2, Fraction(7, 3), Fraction("2.0005")], 2):
        maker.add_effect(problem, OBJECTS, up.GlobalStartTiming(time), is_spread=False)
    maker.add_goals()
    problem.add_quality_metric(up.MinimizeMakespan())
    return problem


@pytest.mark.parametrize("seed", seeds(4))
def test_temporal_claims_hold(seed):
    problem = temporal_problem(seed)
    result = Oneshot().solve(problem, timeout=LIMIT)
    if result.plan is not None:
        expected = theirs_in_time(problem, result.plan)
        ours = Validator().validate(problem, result.plan)
        assert expected and ours.metric_evaluations == expected.metric_evaluations
    elif result.status == Status.UNSOLVABLE_PROVEN:
        choices = [
            [[], *([(Fraction(time), action(), length)] for time in range(3))]
            for action in problem.actions
            for length in [min(action.duration.upper.constant_value(), 2)]
        ]
        for one, other in itertools.product(*choices):
            assert not theirs_in_time(problem, TimeTriggeredPlan(one + other))
    else:
        assert result.status in (Status.UNSOLVABLE_INCOMPLETELY, Status.TIMEOUT)
