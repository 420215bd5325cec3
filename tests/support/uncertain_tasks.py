"""Small seeded tasks with uncertainty, and their meaning by plain fixpoints over all states."""

import random
from functools import cache, cached_property
from itertools import combinations, product

import planner
from planner.model.formulas import Add, Delete, ForEach
from planner.model.traversal import open_atoms
from planner.model.uncertainty import OneOf
from tests.support.paths import seeds
from tests.support.random_tasks import form
from tests.support.reference import Reference, ground

ATOMS = ["(p)", "(q)", "(r)", "(on a)", "(on b)"]
# Whether each has uncertain outcomes, an unknown start and sensing
KINDS = {
    "outcomes": (True, False, False),
    "conformant": (False, True, False),
    "unseen outcomes": (True, True, False),
    "sensing": (False, True, True),
    "everything": (True, True, True),
}


class Writer:
    def __init__(self, rng, has_outcomes, has_doubts, senses):
        self.rng, self.has_outcomes, self.has_doubts, self.senses = (
            rng,
            has_outcomes,
            has_doubts,
            senses,
        )

    def literal(self, atoms=ATOMS):
        atom = self.rng.choice(atoms)
        return atom if self.rng.random() < 0.6 else form("not", atom)

    def condition(self, count):
        either = form("or", self.literal(), self.literal())
        parts = [either if self.rng.random() < 0.15 else self.literal() for _ in range(count)]
        return form("and", *parts)

    def effect(self, depth=2, atoms=ATOMS):
        roll = self.rng.random() if depth else 1
        if roll < 0.3 and self.has_outcomes:
            branches = [self.effects(self.rng.choice([0, 1, 1, 2]), depth - 1, atoms) for _ in "ab"]
            return form("oneof", *branches)
        if 0.3 <= roll < 0.45:
            return form("when", self.condition(1), self.effects(1, depth - 1, atoms))
        if 0.45 <= roll < 0.5 and atoms is ATOMS:
            return form("forall", "(?x)", self.effects(1, depth - 1, ["(on ?x)"]))
        return self.literal(atoms)

    def effects(self, count, depth=2, atoms=ATOMS):
        return form("and", *(self.effect(depth, atoms) for _ in range(count)))

    def texts(self):
        rng, actions = self.rng, []
        for number in range(rng.randint(4, 7)):
            needs = self.condition(
                rng.choice([0, 1, 1, 2]) if not self.senses else rng.choice([1, 1, 2])
            )
            effect = self.effects(rng.randint(1, 2))
            actions.append(f"(:action a{number} :precondition {needs} :effect {effect})")
        for number, atom in enumerate(rng.sample(ATOMS, 3 * self.senses)):
            effect = self.effects(rng.random() < 0.2)
            actions.append(f"(:action s{number} :effect {effect} :observe {atom})")
        actions += ["(:action idle :effect (oneof (and) (and)))"] * self.has_outcomes
        first, second, third, *rest = rng.sample(ATOMS, len(ATOMS))
        init = [atom for atom in [third, *rest] if rng.random() < 0.4]
        if self.has_doubts:
            init.append(form(rng.choice(["oneof", "or"]), first, self.literal([second])))
            init += [form("unknown", third)] * (rng.random() < 0.4)
        domain = f"""(define (domain d) (:constants a b) (:predicates (p) (q) (r) (on ?x))
          {" ".join(actions)})"""
        goal = self.condition(rng.randint(2, 3))
        return domain, f"(define (problem p) (:domain d) (:init {' '.join(init)}) (:goal {goal}))"


def winners(graph, goals, loops):
    """The nodes with a policy. `graph` has for each node the lists of ends of its moves."""
    safe = set(graph)
    while True:
        won = set(goals)
        while more := {
            node
            for node in safe - won
            for ends in graph[node]
            if (safe >= set(ends) and won & set(ends) if loops else won >= set(ends))
        }:
            won |= more
        if won == safe or not loops:
            return won
        safe = won


class UncertainSample:
    def __init__(self, texts):
        self.texts, self.loaded = texts, planner.load(*texts)
        self.problem = self.loaded._problem
        self.reference = Reference(self.problem)

    @cached_property
    def starts(self):
        doubts, holds = self.problem.doubts, self.reference.holds
        named = sorted((a.predicate, *a.terms) for a in open_atoms(doubts))
        some = (set(each) for size in range(len(named) + 1) for each in combinations(named, size))
        allowed = {"unknown": (0, 1), "oneof": (1,), "or": range(1, 99)}
        return [
            state
            for state in (self.reference.initial | each for each in some)
            if all(sum(holds(p, state, {}) for p in d.parts) in allowed[d.kind] for d in doubts)
        ]

    def changes(self, effects, state, binding):
        """Each possible set of (atom, whether it is added)."""
        choices = []
        for effect in effects:
            if isinstance(effect, Add | Delete):
                atom = ground(effect.atom.predicate, effect.atom.terms, binding)
                choices.append([{(atom, isinstance(effect, Add))}])
            elif isinstance(effect, OneOf):
                choices.append(
                    [c for b in effect.effects for c in self.changes(b.effects, state, binding)]
                )
            elif isinstance(effect, ForEach):
                inner = self.reference.bindings(effect.variables, binding)
                choices += [self.changes(effect.effects, state, each) for each in inner]
            elif self.reference.holds(effect.condition, state, binding):
                choices.append(self.changes(effect.effects, state, binding))
        return [set().union(*parts) for parts in product(*choices)]

    def outcomes(self, state, step):
        """The set of next states, or None if the step does not apply."""
        action, binding, _ = self.reference.instances[step]
        if not self.reference.holds(action.precondition, state, binding):
            return None
        return {
            state - {atom for atom, _ in change} | {atom for atom, is_added in change if is_added}
            for change in self.changes(action.effects, state, binding)
        }

    def seen(self, step, state):
        """What the agent knows of a state just after a step."""
        if not self.problem.is_partly_observed:
            return state
        action = self.reference.instances[step][0]
        return state & {(a.predicate, *a.terms) for a in getattr(action, "observed", ())}

    @cached_property
    def beliefs(self):
        graph, waiting = {}, [frozenset(self.starts)]
        for belief in waiting:
            if belief not in graph:
                graph[belief] = []
                for step in self.reference.instances:
                    if None not in (ends := [self.outcomes(state, step) for state in belief]):
                        groups = {}
                        for state in set().union(*ends):
                            groups.setdefault(self.seen(step, state), set()).add(state)
                        graph[belief].append(list(map(frozenset, groups.values())))
                        waiting += graph[belief][-1]
        return graph

    def has_policy(self, loops):
        """With loops and unseen outcomes, True only means that the beliefs do not rule it out."""
        goals = [each for each in self.beliefs if all(map(self.reference.is_goal, each))]
        return frozenset(self.starts) in winners(self.beliefs, goals, loops)

    def guarantee(self, policy):
        """ "strong", "strong-cyclic", or None for a policy that is not valid."""

        def holds(literal, state):
            words = literal.replace("(", " ").replace(")", " ").split()
            return (tuple(words[words[0] == "not" :]) in state) == (words[0] != "not")

        graph, waiting = {}, [(0 if policy else None, state) for state in self.starts]
        for pair in waiting:
            node, state = pair
            if pair not in graph:
                graph[pair] = []
                if node is None:
                    if not self.reference.is_goal(state):
                        return None
                elif (ends := self.outcomes(state, policy[node].action)) is None:
                    return None
                else:
                    edges = policy[node].next
                    graph[pair] = [
                        [
                            (
                                next(to for when, to in edges if all(holds(x, end) for x in when)),
                                end,
                            )
                            for end in ends
                        ]
                    ]
                    waiting += graph[pair][0]
        ends = [pair for pair in graph if pair[0] is None]
        if len(winners(graph, ends, loops=False)) == len(graph):
            return "strong"
        return "strong-cyclic" if len(winners(graph, ends, loops=True)) == len(graph) else None


@cache
def uncertain_samples(kind):
    """Every fourth is taken as it comes. The others need at least one step, and have a policy."""
    samples = []
    for seed in seeds(40):
        rng = random.Random(f"{seed} {kind}")
        while True:
            sample = UncertainSample(Writer(rng, *KINDS[kind]).texts())
            is_trivial = all(map(sample.reference.is_goal, sample.starts))
            if len(sample.starts) and (
                seed % 4 == 0 or (not is_trivial and sample.has_policy(True))
            ):
                break
        samples.append(sample)
    return samples
