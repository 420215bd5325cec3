"""Small seeded numeric tasks, with decimals, undefined values and conditional updates."""

import random
from contextlib import suppress
from functools import cache, cached_property

import planner
from planner.model.formulas import expression_text
from tests.support.ground_tasks import Sample
from tests.support.numeric_reference import METERS, NumericReference, values_in
from tests.support.paths import seeds
from tests.support.random_tasks import form

MOST_STATES = 120
NUMBERS = ["0", "1", "1", "2", "2", "3", "0.5", "1.5", "0.1", "-1"]
COSTS = ["0", "1", "2", "0.5", "(size a)"]
FLUENTS = ["(x)", "(y)", "(level a)", "(level b)"]

# Each has a metric, and says whether the arithmetic may be nonlinear and the costs may vary.
FRAGMENTS = {
    "simple": ("", False, False),
    "costs": ("minimize (+ (spent) (* 0.5 (total-time)))", False, False),
    "general": ("minimize (total-cost)", True, False),
    "varying": ("minimize (spent)", False, True),
    "maximised": ("maximize (- (x) (* 2 (y)))", True, False),
}


class Writer:
    def __init__(self, rng, metric, is_nonlinear, has_varying_costs):
        self.rng, self.metric = rng, metric
        self.is_nonlinear, self.has_varying_costs = is_nonlinear, has_varying_costs
        # If such a cost could be undefined, the meter would make the states endless.
        self.has_conditional_cost = False
        self.is_rich = bool(metric) and self.chance(0.8)

    def chance(self, probability):
        return self.rng.random() < probability

    def fluent(self, scope):
        return self.rng.choice(["(x)", "(y)", "x", *(f"(level {term})" for term in scope)])

    def expression(self, scope, depth=1):
        if depth == 0 or self.chance(0.5):
            static = f"(size {self.rng.choice(scope)})"
            return self.rng.choice([self.rng.choice(NUMBERS), self.fluent(scope), static])
        left, right = (self.expression(scope, depth - 1) for _ in range(2))
        sign = self.rng.choice("+-*/")
        if sign in "*/" and not self.is_nonlinear:
            right = self.rng.choice(NUMBERS)
        return form("-", left) if self.chance(0.1) else form(sign, left, right)

    def condition(self, scope, depth=1, derived=True):
        if depth and self.is_rich and self.chance(0.4):
            connective = self.rng.choice(["or", "imply", "not", "forall", "exists"])
            if connective in ("forall", "exists"):
                return form(
                    connective,
                    "(?q)",
                    self.condition([*scope, "?q"], depth - self.chance(0.6), derived),
                )
            parts = [self.condition(scope, depth - self.chance(0.6), derived) for _ in range(2)]
            return form(connective, *parts[: 1 if connective == "not" else 2])
        if self.chance(0.25):
            atom = self.rng.choice(["(p)", f"(on {self.rng.choice(scope)})", *["(d)"] * derived])
            return atom if self.chance(0.5) else form("not", atom)
        relation = self.rng.choice(["<", "<=", "<=", "=", ">=", ">=", ">"])
        comparison = form(relation, self.fluent(scope), self.expression(scope))
        return form("not", comparison) if self.chance(0.2) else comparison

    def update(self, scope):
        """An update, and a condition that tends to keep its fluent within bounds."""
        target = self.fluent(scope)
        operations = ["increase", "decrease"] * 3 + ["assign"] * (2 if self.is_rich else 0)
        operation = self.rng.choice(operations + ["scale-up", "scale-down"] * self.is_nonlinear)
        is_plain = not self.is_rich or self.chance(0.6)
        amount = self.rng.choice(["1", "1", "2", "0.5"]) if is_plain else self.expression(scope)
        guards = {"increase": f"(< {target} 3)", "decrease": f"(> {target} 0)", "assign": ""}
        guard = guards.get(operation, f"(>= {target} 1) (<= {target} 3)")
        return form(operation, target, amount), guard

    def action(self, number):
        parameters = ["?o"] * self.chance(0.5)
        scope, guards, effects = [*parameters, "a"], [], []
        for _ in range(self.rng.choice([1, 1, 2])):
            inner = [*scope, "?e"] if self.is_rich and self.chance(0.2) else scope
            update, guard = self.update(inner)
            if inner is not scope or (self.is_rich and self.chance(0.3)):
                update = form("when", form("and", guard, self.condition(inner, 0)), update)
                effects.append(update if inner is scope else form("forall", "(?e)", update))
            else:
                guards.append(guard)
                effects.append(update)
        if self.chance(0.5):
            atom = self.rng.choice(["(p)", f"(on {scope[0]})"])
            effects.append(atom if self.chance(0.6) else form("not", atom))
        meter = "(total-cost)" if "total-cost" in self.metric else "(spent)"
        if meter in self.metric:
            varies = self.has_varying_costs and self.chance(0.5)
            cost = form("increase", meter, self.fluent(scope) if varies else self.rng.choice(COSTS))
            is_conditional = self.has_varying_costs and self.chance(0.3)
            self.has_conditional_cost |= is_conditional
            effects.append(form("when", self.condition(scope, 0), cost) if is_conditional else cost)
        guards += [self.condition(scope)] * self.chance(0.5)
        return f"""(:action act{number} :parameters {form(*parameters)}
          :precondition {form("and", *guards)} :effect {form("and", *effects)})"""

    def domain(self):
        actions = "\n".join(map(self.action, range(self.rng.choice([3, 4, 5]))))
        return f"""(define (domain d) (:requirements :adl :fluents :derived-predicates)
          (:constants a b) (:predicates (p) (on ?o) (d))
          (:functions (x) (y) (level ?o) (size ?o) (spent) (total-cost))
          (:derived (d) {self.condition(["a", "b"], derived=False)}) {actions})"""

    def problem(self):
        terms = [*FLUENTS, "(size a)", "(size b)"]
        given = [term for term in terms if self.has_conditional_cost or self.chance(0.88)]
        values = [form("=", term, self.rng.choice(NUMBERS[:8])) for term in given]
        metric = form(":metric", self.metric) if self.metric else ""
        return f"""(define (problem p) (:domain d) (:init (= (spent) 2) {" ".join(values)})
          (:goal GOAL) {metric})"""

    def goal(self, graph):
        """Mostly what holds in a far state, and at times something more."""
        far = self.rng.choice(list(graph)[len(graph) * 3 // 4 :])
        start, parts = values_in(next(iter(graph))), []
        for term, number in sorted(values_in(far).items()):
            if term not in METERS and number != start.get(term):
                relation = ">=" if number > start.get(term, number) else "<="
                parts.append(
                    form(self.rng.choice([relation, "="]), form(*term), expression_text(number))
                )
        parts += [form(*atom) for atom in sorted(each for each in far if each[0] != "=")]
        return form("and", *parts, *[self.condition(["a", "b"])] * self.chance(0.25))


class ShortNumbers(NumericReference):
    """Gives up on a task whose numbers grow, since squaring soon makes them very long."""

    def successors(self, state):
        if any(abs(v.numerator) * v.denominator > 10**9 for v in values_in(state).values()):
            raise OverflowError
        return super().successors(state)


def numeric_task(seed, fragment):
    rng = random.Random(f"{seed} {fragment}")
    while True:
        writer = Writer(rng, *FRAGMENTS[fragment])
        domain, problem = writer.domain(), writer.problem()
        reference = ShortNumbers(planner.load(domain, problem.replace("GOAL", "(and)"))._problem)
        with suppress(OverflowError):
            graph = reference.reachable(MOST_STATES)
            if graph and len(graph) >= 6:
                return domain, problem.replace("GOAL", writer.goal(graph))


class NumericSample(Sample):
    def __init__(self, texts):
        self.texts = texts
        self.loaded = planner.load(*texts)
        self.problem = self.loaded._problem
        self.reference = NumericReference(self.problem)
        self.graph = self.reference.reachable()
        self.is_solvable = any(map(self.reference.is_goal, self.graph))
        self.has_negative_cost = any(c < 0 for edges in self.graph.values() for _, c, _ in edges)

    @cached_property
    def distances(self):
        assert not self.has_negative_cost
        return self.reference.distances()

    @cached_property
    def best_value(self):
        """The best metric of any plan. It is None if that cannot be told from the graph."""
        reference, metric = self.reference, self.problem.metric
        if metric and metric.maximises:
            return max(reference.metric(s, 0) for s in self.graph if reference.is_goal(s))
        if self.has_negative_cost:
            return None
        start = reference.metric(reference.initial, 0) if metric else self.problem.initial_cost
        return start + self.distances[reference.initial]


@cache
def numeric_samples(fragment):
    return [NumericSample(numeric_task(seed, fragment)) for seed in seeds(20)]
