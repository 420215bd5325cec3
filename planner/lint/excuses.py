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

from planner.lint.forgotten import groups_at_start
from planner.lint.invariants import Synthesis, group_of
from planner.lint.meaning import one_way_links
from planner.model.actions import Action
from planner.model.declarations import Signature
from planner.model.definitions import Problem
from planner.model.formulas import (
    ROOT_TYPE,
    Add,
    And,
    Atom,
    Delete,
    Effect,
    ForEach,
    Formula,
    Not,
    TypedName,
    When,
    is_variable,
)
from planner.model.traversal import signed_leaves
from planner.portfolio.probe import Probe
from planner.run.meter import Meter
from planner.validation.semantics.objects import ObjectsByType

_MOST_CHANGES = 3
_SHORT_LIST = 100
_QUICK = 0.2  # of the work for one question


class Excuse(NamedTuple):
    """Atoms to add to :init or, if they are there, to remove. The changed problem has this plan.

    It `crowds` if it adds an atom beside another, of which the actions keep only one true.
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
    goals = [atom for atom in offers.goals if atom not in offered]
    if goals and (found := _choose_one(problem, goals, probe)):
        return found
    for count in range(2, _MOST_CHANGES + 1):
        for atoms in (list(offered), [*offered, *goals]):
            if 0 < len(atoms) <= meter.tuning.most_assumptions:
                plan = probe.solve(_assuming(problem, atoms, count), share=_QUICK).plan
                if plan is not None:
                    return _excuse_in(problem, plan)
    return None


class _Offers:
    """The atoms whose change could help. The `goals` among them are the last resort."""

    def __init__(self, problem: Problem, meter: Meter) -> None:
        self._problem, domain, true = problem, problem.domain, set(problem.init)
        self._synthesis = Synthesis(domain, meter.budget)
        conditions = [problem.goal, *(axiom.body for axiom in domain.axioms)]
        for action in domain.actions.values():
            conditions += [action.precondition, *_conditions_in(action.effects)]
        read = {
            (a.predicate, t) for c in conditions for a, t in signed_leaves(c) if isinstance(a, Atom)
        }
        basic = domain.predicates.keys() - {axiom.predicate for axiom in domain.axioms}
        self._absent = {
            name: _sparsest_first(
                [a for a in _atoms_of(problem, name, meter) if a not in true], problem
            )
            for name in domain.predicates
            if (name, True) in read and name in basic
        }
        self._present = [atom for atom in problem.init if (atom.predicate, False) in read]
        self.goals: dict[Atom, None] = {}
        for goal, truth in signed_leaves(problem.goal):
            if isinstance(goal, Atom) and goal.predicate in basic:
                if not any(map(is_variable, goal.terms)):
                    self.goals.update(dict.fromkeys([goal] * ((goal in true) != truth)))
                elif truth and goal.predicate in self._synthesis.adders:
                    self.goals.update(dict.fromkeys(self._absent[goal.predicate]))
        self._filling, self.crowding = self._fit_with_invariants()

    def by_likelihood(self) -> Iterator[list[Atom]]:
        """Yields links that lack a reverse, then what has no place, then fixed facts."""
        yield [reverse for (_, reverse), _ in one_way_links(self._problem)]
        filling, crowding = self._filling, self.crowding
        placing = [atom for atom in filling if atom not in crowding and atom not in self.goals]
        yield [atom for atom in placing if filling[atom] > 1]
        yield placing
        names = sorted(
            self._absent, key=lambda n: (n in self._synthesis.adders, len(self._absent[n]))
        )
        others = [[atom for atom in self._absent[name] if atom not in self.goals] for name in names]
        yield from _gathered([atom for atom in atoms if atom not in crowding] for atoms in others)
        yield [atom for atom in self._present if atom not in self.goals]
        yield from _gathered(others)

    def _fit_with_invariants(self) -> tuple[Counter[Atom], set[Atom]]:
        """Returns how many empty groups each absent atom would fill, and those that would crowd
        one.
        """
        filling, crowding = Counter[Atom](), set[Atom]()
        for invariant in [f.invariant for f in self._synthesis.findings() if f.gap is None]:
            groups = groups_at_start(invariant, self._problem)
            if all(len(atoms) == 1 for atoms in groups.values()):
                for atom in (atom for name in invariant for atom in self._absent.get(name, ())):
                    if group_of(invariant, atom) in groups:
                        crowding.add(atom)
                    else:
                        filling[atom] += 1
        return filling, crowding


def _sparsest_first(atoms: list[Atom], problem: Problem) -> list[Atom]:
    """Sorts the atoms of a predicate by how often its facts have their objects in those places."""
    facts = (each for each in problem.init if atoms and each.predicate == atoms[0].predicate)
    uses = Counter(place for fact in facts for place in enumerate(fact.terms))
    return sorted(atoms, key=lambda atom: sum(uses[place] for place in enumerate(atom.terms)))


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
    for effect in effects:
        if isinstance(effect, When):
            yield from (effect.condition, Not(effect.span, effect.condition))
        if isinstance(effect, When | ForEach):
            yield from _conditions_in(effect.effects)


def _atoms_of(problem: Problem, predicate: str, meter: Meter) -> list[Atom]:
    """Returns the atoms that make sense, or none if they are too many.

    Where an argument has no type, its objects are those that share a unary fact with the known
    ones.
    """
    objects, columns = ObjectsByType(problem), []
    facts = [atom.terms for atom in problem.init if atom.predicate == predicate]
    kinds: dict[str, set[str]] = {}
    for atom in problem.init:
        if len(atom.terms) == 1 and atom.predicate != predicate:
            kinds.setdefault(atom.predicate, set()).add(atom.terms[0])
    for position, parameter in enumerate(problem.domain.predicates[predicate].parameters):
        known, members = {terms[position] for terms in facts}, objects.of_type(parameter.types)
        sharing = [kind for kind in kinds.values() if known and known <= kind]
        is_narrowed = parameter.types == (ROOT_TYPE,) and sharing and len(facts[0]) > 1
        columns.append([o for o in members if not is_narrowed or o in max(sharing, key=len)])
    if prod(map(len, columns)) > meter.tuning.most_assumptions:
        return []
    return [Atom(problem.span, predicate, terms) for terms in product(*columns)]


def _choose_one(problem: Problem, atoms: Sequence[Atom], probe: Probe) -> Excuse | None:
    """Halves the choice while it is too hard, since a useless change can keep a search busy."""
    waiting = [atoms]
    while waiting and probe.left > 0:
        if len(some := waiting.pop()) == 1:
            changed = _changed(problem, some)
            if (plan := probe.solve(changed).plan) is not None:
                return Excuse(list(some), changed, plan)
            continue
        outcome = probe.solve(_assuming(problem, some, 1), share=_QUICK)
        if outcome.plan is not None:
            return _excuse_in(problem, outcome.plan)
        if not outcome.is_unsolvable and len(some) <= 3 * _SHORT_LIST:
            waiting += [some[len(some) // 2 :], some[: len(some) // 2]]
    return None


def _changed(problem: Problem, atoms: Sequence[Atom]) -> Problem:
    kept = [atom for atom in problem.init if atom not in atoms]
    return replace(problem, init=(*kept, *(atom for atom in atoms if atom not in problem.init)))


def _excuse_in(problem: Problem, plan: list[str]) -> Excuse:
    """Returns the excuse in a plan for the problem of `_assuming`."""
    words = [step[1:-1].split() for step in plan if step.startswith("(!")]
    chosen = list({Atom(problem.span, each[2], tuple(each[3:])): None for each in words})
    return Excuse(chosen, _changed(problem, chosen), plan[len(words) :])


def _assuming(problem: Problem, atoms: Sequence[Atom], count: int) -> Problem:
    """Returns a problem whose plans begin with `count` steps that each flip one of the atoms."""
    span, domain, true = problem.span, problem.domain, set(problem.init)
    stages = [Atom(span, f"! stage {number}", ()) for number in range(count + 1)]
    predicates = {
        **domain.predicates,
        **{s.predicate: Signature(span, s.predicate, ()) for s in stages},
    }
    actions = {
        name: replace(action, precondition=And(span, (stages[-1], action.precondition)))
        for name, action in domain.actions.items()
    }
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
        domain=replace(domain, predicates=predicates, actions=actions),
        init=(*problem.init, stages[0], *offers),
        goal=And(span, (stages[-1], problem.goal)),
    )
