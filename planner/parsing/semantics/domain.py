"""Builds a Domain from its syntax: the actions and the derived predicates."""

from typing import assert_never

from planner.model.definitions import Action, Amount, Axiom, Domain
from planner.model.formulas import EQUALS, Add, And, Atom, Delete, Effect, ForEach, Not, When
from planner.parsing.semantics.conditions import ConditionChecker, VisibleVariables
from planner.parsing.semantics.sections import distinct_parts
from planner.parsing.semantics.strata import stratify
from planner.parsing.semantics.vocabulary import TOTAL_COST, Vocabulary
from planner.parsing.syntax.tree import (
    AndGroup,
    Definition,
    EffectSyntax,
    ForallSyntax,
    Increase,
    Section,
    Token,
    WhenSyntax,
    unparenthesised,
)

Costs = list[Amount]


class DomainBuilder:
    def __init__(self, vocabulary: Vocabulary, is_hierarchical: bool) -> None:
        self._usual_parts = [":parameters"] if is_hierarchical else [":parameters", ":effect"]
        self._vocabulary = vocabulary
        self._report = vocabulary.report
        self._checker = ConditionChecker(vocabulary, in_domain=True)

    def build(self, definition: Definition) -> Domain:
        vocabulary = self._vocabulary
        return Domain(
            definition.span,
            definition.name,
            vocabulary.types,
            vocabulary.constants,
            vocabulary.predicates,
            {name: f for name, f in vocabulary.functions.items() if name != TOTAL_COST},
            self._actions(definition.all(":action")),
            self._axioms(definition.all(":derived")),
        )

    def _axioms(self, sections: list[Section]) -> tuple[Axiom, ...]:
        vocabulary = self._vocabulary
        rules = [section.items for section in sections]
        for head, body in rules:
            vocabulary.need(":derived-predicates", head.span, "`:derived`")
            scope = self._checker.bind(head.parameters, {})
            terms = tuple(parameter.name for parameter in head.parameters)
            span = head.span.through((head, *head.parameters)[-1].span)
            self._checker.atom(Atom(span, head.name, terms), scope)
            self._checker.condition(body, scope)
        bodies = [(head.name, body) for head, body in rules]
        strata = stratify(bodies, self._report, vocabulary.budget)
        return tuple(
            Axiom(head.span, head.name, head.parameters, body, strata[head.name])
            for head, body in rules
        )

    def _actions(self, sections: list[Section]) -> dict[str, Action]:
        actions: dict[str, Action] = {}
        for section in sections:
            self._vocabulary.budget.poll()
            action = self._action(*section.items)
            first = actions.setdefault(action.name, action)
            if first is not action:
                message = f"action `{action.name}` is defined twice"
                related = (first.span, "first defined here")
                if first == action:
                    self._report.warning(action.span, message, related)
                else:
                    self._report.error(action.span, f"{message}, in different ways", related)
        return actions

    def _action(self, name: Token, *listed: Section) -> Action:
        parts = distinct_parts(listed, f"action `{name.text}`", self._report)
        for keyword in self._usual_parts:
            if keyword not in parts:
                message = f"action `{name.text}` has no `{keyword}`"
                self._report.warning(name.span, message, kind=keyword)

        given = {keyword: part.items[0] for keyword, part in parts.items()}
        parameters = given.get(":parameters", ())
        precondition = given.get(":precondition") or And(name.span, ())
        scope = self._checker.bind(parameters, {})
        self._checker.condition(precondition, scope)
        costs: Costs = []
        effects = self._effects(given.get(":effect") or AndGroup(name.span, []), scope, costs)
        return Action(name.span, name.text, parameters, precondition, tuple(effects), tuple(costs))

    def _effects(
        self, effect: EffectSyntax, scope: VisibleVariables, costs: Costs | None
    ) -> list[Effect]:
        """Builds effects.

        Increases of total-cost go to `costs`, which is None under `when` or `forall`.
        """
        match effect:
            case Atom() if effect.predicate == "increase" and self._is_cost(effect):
                keyword = effect.word_spans()[0]
                increase = Increase(effect.span, keyword, *unparenthesised(effect))
                return self._effects(increase, scope, costs)
            case Atom():
                return [Add(effect.span, self._changed(effect, scope))]
            case Not():
                assert isinstance(effect.body, Atom)  # the grammar allows nothing else here
                return [Delete(effect.span, self._changed(effect.body, scope))]
            case AndGroup():
                return [e for part in effect.parts for e in self._effects(part, scope, costs)]
            case WhenSyntax():
                self._vocabulary.need(":conditional-effects", effect.span, "`when`")
                self._checker.condition(effect.condition, scope)
                inner = self._effects(effect.effect, scope, None)
                return [When(effect.span, effect.condition, tuple(inner))]
            case ForallSyntax():
                self._vocabulary.need(":conditional-effects", effect.span, "`forall` in an effect")
                scope = self._checker.bind(effect.variables, scope)
                inner = self._effects(effect.effect, scope, None)
                return [ForEach(effect.span, effect.variables, tuple(inner))]
            case Increase():
                self._increase(effect, scope, costs)
                return []
            case _:
                assert_never(effect)

    def _is_cost(self, atom: Atom) -> bool:
        """Returns whether this is `(increase total-cost 1)`, which has the form of an atom."""
        is_predicate = atom.predicate in self._vocabulary.predicates
        return not is_predicate and len(atom.terms) == 2 and atom.terms[0] == TOTAL_COST

    def _changed(self, atom: Atom, scope: VisibleVariables) -> Atom:
        if atom.predicate == EQUALS:
            self._report.error(atom.span, "`=` is a condition; an effect cannot change it")
            return atom
        if rule := self._vocabulary.derived.get(atom.predicate):
            message = f"`{atom.predicate}` is a derived predicate, so an effect cannot change it"
            self._report.error(atom.span, message, (rule, "derived here"))
        self._checker.atom(atom, scope)
        return atom

    def _increase(self, effect: Increase, scope: VisibleVariables, costs: Costs | None) -> None:
        span, keyword, target, amount = effect
        report, vocabulary = self._report, self._vocabulary
        if target.function != TOTAL_COST:
            if target.function in vocabulary.functions:
                feature = f"numeric effects on anything but total-cost (here `{target.function}`)"
                report.unsupported(keyword, feature)
            else:
                known = [TOTAL_COST, *vocabulary.functions]
                report.undeclared(target.word_spans()[0], "function", target.function, known)
            return
        vocabulary.need(":action-costs", span, "a cost")
        self._checker.function_term(target, scope)
        if TOTAL_COST not in vocabulary.functions:
            at = target.word_spans()[0]
            report.warning(at, "`total-cost` should be declared in `:functions`")
        if costs is None:
            report.unsupported(keyword, "costs under `when` or `forall`")
        elif isinstance(amount, Token):
            costs.append(cost := self._checker.number(amount))
            if cost < 0:
                report.error(amount.span, f"a cost cannot be negative, as `{amount.text}` is")
        elif amount.function == TOTAL_COST:
            report.unsupported(keyword, "numeric effects that read total-cost")
        else:
            self._checker.function_term(amount, scope)
            costs.append(amount)
