"""Random tasks with constraints and preferences, and their meaning on whole trajectories.

The meaning follows the definitions of Gerevini et al. (2009), quantifier by quantifier.
"""

import random
from fractions import Fraction
from functools import cache
from itertools import groupby

from planner.parsing.reader import read_problem
from planner.support.budget import Budget
from tests.support.random_tasks import form, random_task
from tests.support.reference import Reference

ARITIES = {
    "at end": (0, 1),
    "always": (0, 1),
    "sometime": (0, 1),
    "at-most-once": (0, 1),
    "sometime-after": (0, 2),
    "sometime-before": (0, 2),
    "within": (1, 1),
    "always-within": (1, 2),
    "hold-during": (2, 1),
    "hold-after": (1, 1),
}
KINDS = [{}, {"negation": True, "costs": True}, {"adl": True}, {"adl": True, "derived": True}]


def satisfied(operator, numbers, truths, times):
    """`truths` has a list for each formula, with its truth in each state."""
    p, q, states = truths[0], truths[-1], range(len(times))
    match operator:
        case "" | "at end":
            return p[-1]
        case "always":
            return all(p)
        case "sometime" | "within":
            return any(p[i] and all(times[i] <= t for t in numbers) for i in states)
        case "at-most-once":
            return sum(truth for truth, _ in groupby(p)) <= 1
        case "sometime-before":
            return all(any(q[:i]) for i in states if p[i])
        case "sometime-after" | "always-within":
            return all(
                any(q[j] and all(times[j] - times[i] <= t for t in numbers) for j in states[i:])
                for i in states
                if p[i]
            )
    start, end = (*numbers, float("inf"))[:2]
    in_force = max(i for i in states if times[i] <= start)
    return start >= end or (p[in_force] and all(p[i] for i in states if start <= times[i] < end))


def random_constraint(rng, condition, operators=tuple(ARITIES)):
    numbers, formulas = ARITIES[operator := rng.choice(operators)]
    times = sorted(rng.choice(["0", "1", "1.5", "2", "3", "4"]) for _ in range(numbers))
    return form(operator, *times, *(condition() for _ in range(formulas)))


@cache
def constrained_task(seed):
    rng = random.Random(seed)
    domain, problem = random_task(seed, **KINDS[seed % len(KINDS)])
    reference = Reference(read_problem(domain, problem, Budget())[0])
    states = [reference.with_derived(state) for state in list(reference.reachable())[:30]]
    atoms = sorted(set.union(*states) - set.intersection(*states)) or [("alarm",)]

    def condition(extra=()):
        one, other = (rng.choice([*extra, form(*rng.choice(atoms))]) for _ in range(2))
        somewhere = "(exists (?x - place) (and (lit ?x) (at b0 ?x)))"
        shapes = [one, one, f"(not {one})", f"(not {one})", f"(imply {one} {other})", somewhere]
        return rng.choice(shapes)

    def constraint(extra=()):
        return random_constraint(rng, lambda: condition(extra))

    def for_all(text):
        return f"(forall (?p - place) {text})"

    lifted = ["(at b0 ?p)", "(lit ?p)"]
    hard = [
        rng.choice([constraint(), for_all(constraint(lifted))])
        for _ in range(rng.choice([0, 1, 1]))
    ]
    soft = [
        f"(preference a {constraint()})",
        for_all(f"(preference b {constraint(lifted)})"),
        f"(preference c (and {constraint()} {for_all(constraint(lifted))}))",
    ]
    wish = for_all(f"(preference d {condition(lifted)})")
    before = ["(preference e (lit home))", for_all("(preference e (not (lit ?p)))")]
    domain = domain.replace(
        ":precondition (and", f":precondition (and {rng.choice(before)}", seed % 3
    )
    problem = problem.replace("(:metric minimize (total-cost))", "").rstrip()[:-1]
    problem = problem.replace("(:goal (and", f"(:goal (and {wish}")
    weights = [f"(* {rng.choice([1, 2.5, 7])} (is-violated {name}))" for name in "abcde"]
    cost = "(total-cost)" if "total-cost" in domain else "(total-time)"
    rules = form(":constraints", form("and", *hard, *rng.sample(soft, rng.choice([0, 1, 2]))))
    return domain, f"{problem}\n{rules}\n(:metric minimize (+ {cost} {' '.join(weights)})))"


class TrajectoryReference:
    """Judges a whole plan of `constrained_task(seed)`, on the states of the plain task."""

    def __init__(self, seed):
        self.problem = read_problem(*constrained_task(seed), Budget())[0]
        plain = random_task(seed, **KINDS[seed % len(KINDS)])
        self.plain = Reference(read_problem(*plain, Budget())[0])
        self.graph, self.facts = self.plain.reachable(), cache(self.plain.with_derived)

    def runs(self, most):
        """(steps, states, cost) for the shortest runs, and the length up to which that is all."""
        runs = [((), (self.plain.initial,), 0)]
        for steps, states, cost in runs:
            if len(runs) > most:
                return runs, len(steps)
            runs += [((*steps, n), (*states, s), cost + c) for n, c, s in self.graph[states[-1]]]
        return runs, float("inf")

    def keeps(self, constraint, states, outer):
        return all(
            satisfied(
                constraint.operator,
                constraint.times,
                [
                    [self.plain.holds(formula, self.facts(s), binding) for s in states]
                    for formula in constraint.formulas
                ],
                range(len(states)),
            )
            for binding in self.plain.bindings(constraint.variables, outer)
        )

    def value(self, steps, states, cost):
        """The metric, or None if the plan is invalid."""
        if not self.plain.is_goal(states[-1]) or not all(
            self.keeps(each, states, {}) for each in self.problem.all_constraints
        ):
            return None
        terms = self.problem.metric.expression.operands[1:]
        weights = {t.operands[1].terms[0]: t.operands[0] for t in terms if t.operands[1] != 0}
        for each in self.problem.all_preferences:
            uses = [(states, {})] * (not each.action)
            for step, state in zip(steps, states, strict=False):
                action, binding, _ = self.plain.instances[step]
                uses += [([state], binding)] * (action.name == each.action)
            cost += weights[each.name] * sum(
                not all(self.keeps(part, seen, binding) for part in each.constraints)
                for seen, outer in uses
                for binding in self.plain.bindings(each.variables, outer)
            )
        return Fraction(cost)
