"""Derived predicates: the least set of facts that the rules give.

Predicates that depend on one another form a group. A group is brought up to date only when a
condition asks for it, after the groups below it.
"""

from collections.abc import Iterable
from operator import attrgetter

from planner.model.definitions import Axiom
from planner.model.subtypes import ObjectsByType
from planner.support.containers.graphs import reachable, strong_components
from planner.validation.semantics.facts import Fact
from planner.validation.semantics.fixpoint import Fixpoint
from planner.validation.semantics.normal_form import Normaliser, literals_in
from planner.validation.semantics.rule_groups import PreparedAxiom, RuleGroup
from planner.validation.semantics.state import CheckerState


class DerivedPredicates:
    """The rules of a domain. `readers` has the groups that each predicate is an input of."""

    def __init__(self, axioms: Iterable[Axiom], objects: ObjectsByType) -> None:
        self._rules: dict[str, list[PreparedAxiom]] = {}
        for axiom in axioms:
            normaliser = Normaliser(objects, axiom.parameters)
            head = (axiom.predicate, *(parameter.name for parameter in axiom.parameters))
            rule = PreparedAxiom(head, normaliser.node(axiom.body, {}), normaliser.ranges)
            self._rules.setdefault(axiom.predicate, []).append(rule)
        self.predicates = self._rules.keys()
        self._uses = {
            predicate: [found.table for rule in rules for found in literals_in(rule.body)]
            for predicate, rules in self._rules.items()
        }
        self.group_of: dict[str, RuleGroup] = {}
        self.readers: dict[str, list[RuleGroup]] = {}
        for level, members in enumerate(strong_components(self._uses)):
            group = RuleGroup(level, [rule for name in members for rule in self._rules[name]])
            self.group_of.update(dict.fromkeys(members, group))
            for name in group.inputs:
                self.readers.setdefault(name, []).append(group)

    def of(self, predicate: str) -> Iterable[PreparedAxiom]:
        return self._rules.get(predicate, ())

    def under(self, predicates: Iterable[str]) -> set[str]:
        """Returns these predicates, and all that their truth depends on."""
        return reachable(predicates, self._uses)

    def derivation(self) -> "GroupwiseDerivation":
        return GroupwiseDerivation(self)


class GroupwiseDerivation:
    """The derived facts of one state.

    A group is up to date if its predicates are in `state.derived`, and then so are those below it.
    """

    def __init__(self, rules: DerivedPredicates) -> None:
        self._rules = rules
        self._fixpoints: dict[RuleGroup, Fixpoint] = {}

    def derive(self, predicate: str, state: CheckerState) -> None:
        stale, waiting = set(), [predicate]
        while waiting:
            group = self._rules.group_of.get(name := waiting.pop())
            if group is not None and group not in stale and name not in state.derived:
                stale.add(group)
                waiting += group.inputs
        for group in sorted(stale, key=attrgetter("level")):
            if group not in self._fixpoints:
                self._fixpoints[group] = Fixpoint(group)
            self.note(self._fixpoints[group].update(state), state)

    def note(self, changed: Iterable[Fact], state: CheckerState) -> None:
        readers, waiting = self._rules.readers, []
        for fact in changed:
            for group in readers.get(fact[0], ()):
                if group in self._fixpoints:
                    self._fixpoints[group].changed_inputs[fact] = None
                    waiting.append(group)
        while waiting:
            for name in waiting.pop().predicates:
                if state.derived.pop(name, None) is None:
                    break
                waiting += readers.get(name, ())
