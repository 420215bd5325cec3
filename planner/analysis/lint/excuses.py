"""Finds a smallest change to :init that gives a task a plan: an *excuse* (Göbelbecker et al. 2010).

The planner itself chooses it, in a task whose first steps may each change one atom. The kinds of
change that people most often forget are offered first.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product
from math import prod
from typing import NamedTuple

from planner.analysis.lint.conservation import Invariants
from planner.analysis.lint.invariants import group_of
from planner.analysis.lint.meaning import one_way_links
from planner.model.actions import Action
from planner.model.declarations import Signature
from planner.model.definitions import Problem
from planner.model.formulas import (
    EQUALS,
    ROOT_TYPE,
    Add,
    And,
    Atom,
    Delete,
    Effect,
    Formula,
    Imply,
    Not,
    TypedName,
    When,
    is_variable,
)
from planner.model.subtypes import ObjectsByType
from planner.model.traversal import nested, signed_leaves
from planner.solvers.probe import Probe
from planner.support.meter import Meter

_MOST_CHANGES = 3
_SHORT_LIST = 100
_QUICK = 0.2  # of the work for one question


class Excuse(NamedTuple):
    """Atoms to add to :init or, if they are there, to remove. The changed problem has this plan.

    `crowds` says that an added atom seems to be mutex with an initial one.
    """

    atoms: list[Atom]
    problem: Problem
    plan: list[str]
    crowds: bool = False


def excuse(problem: Problem, probe: Probe, meter: Meter) -> Excuse | None:
    offers = _Offers(problem, meter)
    found = _first_excuse(problem, offers, probe, meter)
    return found and found._replace(crowds=not offers.crowding.isdisjoint(found.atoms))


def _first_excuse(problem: Problem, offers: "_Offers", probe: Probe, meter: Meter) -> Excuse | None:
    offered: dict[Atom, None] = {}
    for atoms in offers.by_likelihood():
        if probe.left > 0 and (
            new := [each for each in dict.fromkeys(atoms) if each not in offered]
        ):
            offered.update(dict.fromkeys(new))
            if found := _choose_one(problem, new, probe):
                return found
    probe.left = max(probe.left, meter.tuning.diagnosis_work[1])
    goals, premises = ([a for a in each if a not in offered] for each in offers.last_resorts())
    for atoms in (goals, premises):
        if atoms and (found := _choose_one(problem, atoms, probe)):
            return found
    for count in range(2, _MOST_CHANGES + 1):
        for atoms in (list(offered), [*offered, *goals, *premises]):
            if 0 < len(atoms) <= meter.tuning.most_assumptions:
                plan = probe.solve(_assuming(problem, atoms, count), share=_QUICK).plan
                if plan is not None:
                    return _excuse_in(problem, plan, probe)
    return None


class _Offers:
    """Lists the atoms whose change could help. Those that directly satisfy a goal come last."""

    def __init__(self, problem: Problem, meter: Meter) -> None:
        self._problem, self._meter, domain = problem, meter, problem.domain
        self._invariants = Invariants(domain, problem, meter.budget)
        self._adders = self._invariants.synthesis.adders
        conditions = [problem.goal, *(axiom.body for axiom in domain.axioms)]
        for action in domain.timeless_actions():
            conditions += [action.precondition, *_conditions_in(action.effects)]
        read = {(atom.predicate, truth) for c in conditions for atom, truth in _signed_atoms(c)}
        derived, start = {axiom.predicate for axiom in domain.axioms}, _Start(problem, meter)
        self._absent = {
            name: start.absent(name)
            for name in domain.predicates
            if (name, True) in read and name not in derived
        }
        self._present = [atom for atom in problem.init if (atom.predicate, False) in read]
        leaves = [each for each in _signed_atoms(problem.goal) if each[0].predicate not in derived]
        implications = (each for each in nested([problem.goal]) if isinstance(each, Imply))
        premises = {leaf for each in implications for leaf in _signed_atoms(each.premise, False)}
        premises.update(leaf for leaf in leaves if not leaf[1] and _is_lifted(leaf[0]))
        self._premises = self._changes([leaf for leaf in leaves if leaf in premises], start)
        wanted = [(a, t) for a, t in leaves if not _is_lifted(a) or a.predicate in self._adders]
        self._goals = self._changes([leaf for leaf in wanted if leaf not in premises], start)
        self._filling, self.crowding = self._fit_with_invariants()

    def _changes(self, leaves: list[tuple[Atom, bool]], start: "_Start") -> dict[Atom, None]:
        """Returns the atoms whose change may give one of these leaves its truth."""
        found = [a for a, truth in leaves if not _is_lifted(a) and (a in start.true) != truth]
        for name, truth in {(a.predicate, truth): None for a, truth in leaves if _is_lifted(a)}:
            found += self._absent[name] if truth else start.atoms[name]
        return dict.fromkeys(found)

    def last_resorts(self) -> tuple[list[Atom], list[Atom]]:
        """Returns the atoms that meet a goal, and those that make the premise of one false.

        A temporal task has none, since a goal that holds at once gets round any lack of time.
        """
        if self._problem.is_temporal:
            return [], []
        return list(self._goals), [atom for atom in self._premises if atom not in self._goals]

    def by_likelihood(self) -> Iterator[list[Atom]]:
        """Yields lists of atoms to change, the most likely mistakes first.

        Those are a link that lacks its reverse, an object that has no place, and a static fact.
        """
        yield [reverse for (_, reverse), _ in one_way_links(self._problem, self._meter.budget)]
        filling, crowding, last = self._filling, self.crowding, self._goals | self._premises
        placing = [atom for atom in filling if atom not in crowding and atom not in last]
        yield [atom for atom in placing if filling[atom] > 1]
        yield placing
        names = sorted(self._absent, key=lambda n: (n in self._adders, len(self._absent[n])))
        others = [[atom for atom in self._absent[name] if atom not in last] for name in names]
        yield from _gathered([atom for atom in atoms if atom not in crowding] for atoms in others)
        yield [atom for atom in self._present if atom not in last]
        yield from _gathered(others)

    def _fit_with_invariants(self) -> tuple[Counter[Atom], set[Atom]]:
        """Returns how many empty groups each false atom fills, and the atoms that overfill one.

        An invariant still counts if just one of several groups is overfull at the start, as when
        many blocks are on the table.
        """
        filling, crowding = Counter[Atom](), set[Atom]()
        for invariant in self._invariants.holding:
            groups = self._invariants.groups_at_start(invariant)
            crowded = sum(len(atoms) > 1 for atoms in groups.values())
            if crowded <= (len(groups) > 2):
                for atom in (atom for name in invariant for atom in self._absent.get(name, ())):
                    size = len(groups.get(group_of(invariant, atom) or (), ()))
                    if size == 1:
                        crowding.add(atom)
                    elif not crowded:
                        filling[atom] += 1
        return filling, crowding


class _Start:
    """The atoms of :init by predicate, and those that would make sense beside them."""

    def __init__(self, problem: Problem, meter: Meter) -> None:
        self._problem, self._meter, self._objects = problem, meter, ObjectsByType(problem)
        self.true = set(problem.init)
        self.atoms: dict[str, list[Atom]] = {name: [] for name in problem.domain.predicates}
        self._kinds: dict[str, set[str]] = {}  # the objects of each unary predicate
        for atom in problem.init:
            self.atoms[atom.predicate].append(atom)
            if len(atom.terms) == 1:
                self._kinds.setdefault(atom.predicate, set()).add(atom.terms[0])

    def absent(self, predicate: str) -> list[Atom]:
        """Returns the false atoms that make sense, or none if they are too many.

        Where an argument has no type, its objects are those that share a unary fact with the known
        ones. First come the atoms whose objects stand least often in those places.
        """
        self._meter.budget.poll()
        facts, columns = [atom.terms for atom in self.atoms[predicate]], []
        for position, parameter in enumerate(self._problem.domain.predicates[predicate].parameters):
            members: Iterable[str] = self._objects.of_type(parameter.types)
            if parameter.types == (ROOT_TYPE,) and facts and len(facts[0]) > 1:
                known = {terms[position] for terms in facts}
                kind = max((k for k in self._kinds.values() if known <= k), key=len, default=None)
                members = [each for each in members if kind is None or each in kind]
            columns.append(list(members))
        if prod(map(len, columns)) > self._meter.tuning.most_assumptions:
            return []
        uses = Counter(place for terms in facts for place in enumerate(terms))
        ranked = sorted(product(*columns), key=lambda t: sum(uses[p] for p in enumerate(t)))
        atoms = (Atom(self._problem.span, predicate, terms) for terms in ranked)
        return [atom for atom in atoms if atom not in self.true]


def _signed_atoms(formula: Formula, truth: bool = True) -> Iterator[tuple[Atom, bool]]:
    for leaf, sign in signed_leaves(formula, truth):
        if isinstance(leaf, Atom) and leaf.predicate != EQUALS:
            yield leaf, sign


def _is_lifted(atom: Atom) -> bool:
    return any(map(is_variable, atom.terms))


def _gathered(lists: Iterable[list[Atom]]) -> Iterator[list[Atom]]:
    """Joins short lists, since each question to the planner has a cost of its own."""
    gathered: list[Atom] = []
    for atoms in lists:
        if len(gathered) + len(atoms) > _SHORT_LIST:
            yield gathered
            gathered = []
        gathered += atoms
    yield gathered


def _conditions_in(effects: Sequence[Effect]) -> Iterator[Formula]:
    """Yields each condition of an effect, and its negation, since either may be what is wanted."""
    for effect in nested(effects):
        if isinstance(effect, When):
            yield from (effect.condition, Not(effect.span, effect.condition))


def _choose_one(problem: Problem, atoms: Sequence[Atom], probe: Probe) -> Excuse | None:
    """Finds one atom whose change gives a plan. It halves the list if the search is too hard."""
    waiting = [atoms]
    while waiting and probe.left > 0:
        if len(some := waiting.pop()) == 1:
            changed = _changed(problem, some)
            if (plan := probe.solve(changed).plan) is not None:
                return Excuse(list(some), changed, plan)
            continue
        outcome = probe.solve(_assuming(problem, some, 1), share=_QUICK)
        if outcome.plan is not None:
            return _excuse_in(problem, outcome.plan, probe)
        if not outcome.is_unsolvable and len(some) <= 3 * _SHORT_LIST:
            waiting += [some[len(some) // 2 :], some[: len(some) // 2]]
    return None


def _changed(problem: Problem, atoms: Sequence[Atom]) -> Problem:
    kept = [atom for atom in problem.init if atom not in atoms]
    return replace(problem, init=(*kept, *(atom for atom in atoms if atom not in problem.init)))


def _excuse_in(problem: Problem, plan: list[str], probe: Probe) -> Excuse | None:
    """Returns the excuse in a plan for the problem of `_assuming`."""
    words = [step[step.index("(") + 1 : step.index(")")].split() for step in plan if "(!" in step]
    chosen = list({Atom(problem.span, each[2], tuple(each[3:])): None for each in words})
    changed = _changed(problem, chosen)
    # A temporal plan has to start at the time 0 again.
    rest = probe.solve(changed).plan if problem.is_temporal else plan[len(words) :]
    return None if rest is None else Excuse(chosen, changed, rest)


def _assuming(problem: Problem, atoms: Sequence[Atom], count: int) -> Problem:
    """Returns a problem whose plans begin with `count` steps that each flip one of the atoms."""
    span, domain, true = problem.span, problem.domain, set(problem.init)
    stages = [Atom(span, f"! stage {number}", ()) for number in range(count + 1)]
    predicates = {
        **domain.predicates,
        **{s.predicate: Signature(span, s.predicate, ()) for s in stages},
    }

    def delayed(action: Action) -> Action:
        return replace(action, precondition=And(span, (stages[-1], action.precondition)))

    actions = {name: delayed(each) for name, each in domain.actions.items()}
    durative = {n: replace(a, start=delayed(a.start)) for n, a in domain.durative_actions.items()}
    offers = [
        Atom(span, f"! {'remove' if a in true else 'add'} {a.predicate}", a.terms) for a in atoms
    ]
    for name, atom in {
        offer.predicate: atom for offer, atom in zip(offers, atoms, strict=True)
    }.items():
        variables = tuple(f"?{k}" for k in range(len(atom.terms)))
        parameters = tuple(TypedName(span, each, (ROOT_TYPE,)) for each in variables)
        predicates[name] = Signature(span, name, parameters)
        flip = (Delete if atom in true else Add)(span, Atom(span, atom.predicate, variables))
        for number, (before, after) in enumerate(pairwise(stages)):
            step = f"!{number}{name[1:]}"
            needs = And(span, (before, Atom(span, name, variables)))
            actions[step] = Action(
                span, step, parameters, needs, (flip, Delete(span, before), Add(span, after)), ()
            )
    return replace(
        problem,
        domain=replace(domain, predicates=predicates, actions=actions, durative_actions=durative),
        init=(*problem.init, stages[0], *offers),
        goal=And(span, (stages[-1], problem.goal)),
    )
