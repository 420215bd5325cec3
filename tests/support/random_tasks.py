"""Small seeded random tasks, for property tests.

Things move between places, are picked up, and set flags. Random conditions and effects are mixed
into those actions, so some tasks keep their mutex groups and others just miss.
"""

import random
from functools import cache
from itertools import product

from planner.parsing.reader import read_problem
from planner.support.budget import Budget
from tests.support.reference import Reference

MOST_STATES = 400

# A cart is both a thing and a place. No object is ever a ghost.
TYPES = "place thing - object box ghost cart - thing cart - place"
KINDS = {
    "object": {"place", "box", "cart", "ghost", "thing"},
    "place": {"place", "cart"},
    "thing": {"thing", "box", "cart", "ghost"},
    "box": {"box"},
    "cart": {"cart"},
    "ghost": {"ghost"},
    "(either box place)": {"box", "place", "cart"},
    "(either box cart)": {"box", "cart"},
}
VARIABLE_TYPES = [*KINDS, "place", "place", "place", "thing", "thing", "box"]

FLUENT = {
    "at": ("thing", "place"),
    "held": ("thing",),
    "lit": ("place",),
    "free": (),
    "alarm": (),
}
STATIC = {"link": ("place", "place"), "special": ("object",), "sunny": ()}
# A rule uses the predicates before its own freely, and its own only without negation.
DERIVED = {"near": ("place",), "joined": ("place", "place"), "safe": ("thing",), "calm": ()}


@cache
def random_task(seed, *, negation=False, costs=False, adl=False, derived=False):
    """The text of a domain and a problem, with at most MOST_STATES reachable states.

    `negation` allows negative preconditions and goals; inequality occurs without it too.
    """
    rng = random.Random(f"{seed} {negation} {costs} {adl} {derived}")
    fewest_states = rng.choice([1, 6, 6, 12, 12, 20])
    while True:
        writer = Writer(rng, negation or adl, costs, adl, derived)
        domain, problem = writer.domain(), writer.problem()
        reference = Reference(read_problem(domain, problem.replace("GOAL", "(and)"), Budget())[0])
        graph = reference.reachable(MOST_STATES // 4 if derived else MOST_STATES)
        if graph and len(graph) >= fewest_states:
            return domain, problem.replace("GOAL", writer.goal(reference))


def form(*parts):
    return f"({' '.join(parts)})"


def declare(scope):
    return " ".join(f"{name} - {kind}" for name, kind in scope.items())


def parameters_of(types):
    return {f"?v{position}": kind for position, kind in enumerate(types)}


class Writer:
    """Draws one task. A scope maps each term that may be used to its type."""

    def __init__(self, rng, negation, costs, adl, derived):
        self.rng = rng
        self.negation, self.costs, self.adl, self.derived = negation, costs, adl, derived
        self.constants = {"home": "place"} | ({"b0": "box"} if self.chance(0.3) else {})
        self.objects = {"b0": "box", "p1": "place"} | self.constants
        extras = [("p2", "place"), ("p3", "place"), ("b1", "box"), ("c0", "cart")]
        self.objects |= dict(rng.sample(extras, rng.choice([1, 2, 2])))
        self.readable = FLUENT | STATIC | (DERIVED if derived else {})

    def chance(self, probability):
        return self.rng.random() < probability

    def some(self, draw, counts):
        return [draw() for _ in range(self.rng.choice(counts))]

    def fitting(self, scope, kind):
        return [term for term, own in scope.items() if KINDS[own] <= KINDS[kind]]

    def atom(self, scope, predicates):
        while True:
            name = self.rng.choice(list(predicates))
            options = [self.fitting(self.constants | scope, kind) for kind in predicates[name]]
            if all(options):
                return form(name, *map(self.rng.choice, options))

    def literal(self, scope, predicates):
        if self.chance(0.12) and (places := self.fitting(self.constants | scope, "place"))[1:]:
            equality = form("=", *self.rng.sample(places, 2))
            return form("not", equality) if self.chance(0.7) else equality
        atom = self.atom(scope, predicates)
        return form("not", atom) if self.negation and self.chance(0.4) else atom

    def quantified(self):
        """Variables for a quantifier. Their names often hide outer ones."""
        names = self.rng.sample(["?x", "?to", "?q", "?r", "?v0"], self.rng.choice([1, 1, 1, 2]))
        return {name: self.rng.choice(VARIABLE_TYPES) for name in names}

    def condition(self, scope, predicates, depth=2):
        if not self.adl or depth == 0 or self.chance(0.25):
            return self.literal(scope, predicates)

        def part(inner=scope):
            return self.condition(inner, predicates, depth - 1)

        match self.rng.choice(["and", "or", "or", "not", "imply", "exists", "forall"]):
            case "and" | "or" as connective:
                return form(connective, *self.some(part, [0, 1, 2, 2, 2, 2, 2, 3]))
            case "not":
                return form("not", part())
            case "imply":
                return form("imply", part(), part())
            case quantifier:
                variables = self.quantified()
                body = self.condition(scope | variables, predicates, depth - self.chance(0.5))
                return form(quantifier, form(declare(variables)), body)

    def effect(self, scope, depth=2):
        if not self.adl or depth == 0 or self.chance(0.35):
            atom = self.atom(scope, FLUENT)
            if self.chance(0.08):
                return form("and", atom, form("not", atom))
            return form("not", atom) if self.chance(0.45) else atom
        variables = self.quantified() if self.chance(0.45) else {}
        inner = scope | variables
        body = form("and", *self.some(lambda: self.effect(inner, depth - 1), [1, 1, 2]))
        if not variables or self.chance(0.7):
            body = form("when", self.condition(inner, self.readable, 1), body)
        return form("forall", form(declare(variables)), body) if variables else body

    def outlines(self):
        """(name, parameters, preconditions, effects) of each action, before the random parts."""
        thing = self.rng.choice(["thing", "thing", "box", "(either box cart)"])
        route = {"?from": "place", "?to": "place"}
        here = {"?x": "thing", "?p": "place"}
        link = ["(link ?from ?to)"] if self.chance(0.8) else []
        move = ["(not (at ?x ?from))", "(at ?x ?to)"]
        if self.chance(0.9):
            yield "move", {"?x": thing} | route, ["(at ?x ?from)", *link], move
        if self.chance(0.5):
            grab = ["(held ?x)", "(not (at ?x ?p))", "(not (free))"]
            yield "grab", here, ["(at ?x ?p)", "(free)"], grab
            yield "drop", here, ["(held ?x)"], ["(not (held ?x))", "(at ?x ?p)", "(free)"]
        if self.chance(0.4):
            yield "pass", route, ["(lit ?from)", *link], ["(not (lit ?from))", "(lit ?to)"]
        elif self.chance(0.6):
            yield "light", here, ["(at ?x ?p)"], ["(lit ?p)"]
        if self.chance(0.15):
            swap = [*move, "(not (at ?y ?to))", "(at ?y ?from)"]
            pair = {"?x": "thing", "?y": "thing"}
            yield "swap", pair | route, ["(at ?x ?from)", "(at ?y ?to)"], swap
        if self.adl and self.chance(0.4):
            sweep = f"(forall (?x - {thing}) (when (at ?x ?from) {form('and', *move)}))"
            yield "sweep", route, link, [sweep]
        for number in range(self.rng.choice([1, 1, 2, 3])):
            names = ["?x", "?to"][: self.rng.choice([0, 1, 1, 2])]
            scope = {name: self.rng.choice(VARIABLE_TYPES) for name in names}
            needs = [self.condition(scope, self.readable)]
            yield f"act{number}", scope, needs, [self.effect(scope)]

    def action(self, name, scope, needs, effects):
        if needs and self.chance(0.06):
            needs = needs[1:]
        if effects[1:] and self.chance(0.06):
            effects = self.rng.sample(effects, len(effects) - 1)
        needs = needs + self.some(lambda: self.condition(scope, self.readable), [0, 0, 0, 1, 1])
        effects = effects + self.some(lambda: self.effect(scope), [0, 0, 0, 1, 2])
        if self.costs and self.chance(0.9):
            amount = self.rng.choice(["0", "1", "2", "3", "7", "0.1", "2.25", "(fee)"])
            if self.chance(0.35):
                amount = self.atom(scope, {"toll": ("place",), "length": ("place", "place")})
            effects.append(f"(increase (total-cost) {amount})")
        return (
            f"(:action {name} :parameters ({declare(scope)})\n"
            f"    :precondition {form('and', *needs)}\n    :effect {form('and', *effects)})"
        )

    def rules(self):
        recursive = {
            "near": ["(exists (?q - place) (and (near ?q) (link ?q ?v0)))"],
            "joined": [
                "(exists (?q - place) (and (joined ?v0 ?q) (joined ?q ?v1)))",
                "(and (lit ?v0) (joined ?v1 ?v0))",
            ],
            "safe": ["(exists (?q - cart) (and (at ?v0 ?q) (safe ?q)))"],
            "calm": ["(calm)"],
        }
        if self.adl:
            recursive["near"].append("(forall (?q - place) (imply (link ?q ?v0) (near ?q)))")
            recursive["joined"].append("(or (= ?v0 ?v1) (not (not (joined ?v1 ?v0))))")
        negating = {
            "near": "(and (lit ?v0) (not (alarm)))",
            "joined": "(and (link ?v0 ?v1) (not (near ?v1)))",
            "safe": "(exists (?q - place) (and (at ?v0 ?q) (not (joined home ?q))))",
            "calm": "(not (near home))",
        }
        known = FLUENT | STATIC
        for name, types in DERIVED.items():
            scope = parameters_of(types)
            parts = [self.condition(scope, known) for _ in range(self.rng.choice([1, 2]))]
            bodies = [form("and", *parts)]
            if self.chance(0.5):
                bodies.append(negating[name])
            if self.chance(0.7):
                bodies.append(self.rng.choice(recursive[name]))
            self.rng.shuffle(bodies)
            for body in bodies:
                yield f"(:derived {form(name, declare(scope))} {body})"
            known = known | {name: types}

    def domain(self):
        flags = {
            ":strips :typing :equality": True,
            ":negative-preconditions": self.negation or self.derived,
            ":existential-preconditions :derived-predicates": self.derived,
            ":adl": self.adl,
            ":action-costs": self.costs,
        }
        predicates = (form(n, declare(parameters_of(t))) for n, t in self.readable.items())
        sections = [
            form(":requirements", *(flag for flag, used in flags.items() if used)),
            form(":types", TYPES),
            form(":constants", declare(self.constants)),
            form(":predicates", *predicates),
        ]
        if self.costs:
            sections.append(
                "(:functions (total-cost) (fee) (toll ?p - place) (length ?a ?b - place))"
            )
        if self.derived:
            sections += self.rules()
        sections += [self.action(*outline) for outline in self.outlines()]
        return "\n  ".join(["(define (domain random)", *sections]) + ")\n"

    def ground_atoms(self, predicates):
        return [
            (name, *objects)
            for name, types in predicates.items()
            for objects in product(*(self.fitting(self.objects, kind) for kind in types))
        ]

    def problem(self):
        """The problem, with the word GOAL in place of its goal."""
        places = self.fitting(self.objects, "place")
        init = [("at", x, self.rng.choice(places)) for x in self.fitting(self.objects, "thing")]
        init.append(("lit", self.rng.choice(places)))
        odds = {"link": 0.5, "special": 0.6, "sunny": 0.7, "free": 0.85, "alarm": 0.3}
        init += [a for a in self.ground_atoms(FLUENT | STATIC) if self.chance(odds.get(a[0], 0.03))]
        facts = [form(*atom) for atom in dict.fromkeys(init)]
        if self.costs:
            facts.append("(= (total-cost) 0)")
            functions = {"fee": (), "toll": ("place",), "length": ("place", "place")}
            facts += [
                form("=", form(*term), self.rng.choice(["0", "1", "2", "4", "9", "0.5"]))
                for term in self.ground_atoms(functions)
                if self.chance(0.88)
            ]
        objects = {name: kind for name, kind in self.objects.items() if name not in self.constants}
        metric = "\n  (:metric minimize (total-cost))" if self.costs else ""
        return (
            f"(define (problem random) (:domain random)\n  (:objects {declare(objects)})\n"
            f"  {form(':init', *facts)}\n  (:goal GOAL){metric})\n"
        )

    def goal(self, reference):
        """Mostly what sets a far state apart from the start, and at times something more."""
        states = list(reference.reachable())
        start = reference.with_derived(reference.initial)
        target = reference.with_derived(self.rng.choice(states[len(states) * 3 // 4 :]))
        changed = [form(*atom) for atom in sorted(target - start)]
        if self.negation:
            changed += [form("not", form(*atom)) for atom in sorted(start - target)]
        parts = self.rng.sample(changed, min(len(changed), self.rng.choice([2, 3, 4, 6])))
        if not parts or self.chance(0.35):
            parts += self.some(lambda: form(*self.rng.choice(self.ground_atoms(FLUENT))), [1, 2])
        if self.chance(0.6 if self.adl else 0.15):
            parts.append(self.condition(self.objects, self.readable))
        return form("and", *parts)
