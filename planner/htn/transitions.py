"""What actions and derived predicates do to a state."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import groupby

from planner.grounding.datalog.conditions import Literal, parts_of, written
from planner.grounding.datalog.database import Objects, bind
from planner.grounding.datalog.schemas import Schema
from planner.htn.queries import Queries
from planner.htn.states import StateBits
from planner.model.definitions import Axiom


class _Effects:
    """The atoms that a schema deletes and adds, for each binding of its variables.

    A set of bits is as wide as its highest atom, so only the narrow ones are kept.
    """

    def __init__(self, schema: Schema, queries: Queries) -> None:
        self._schema = schema
        self._fluents = queries.fluents
        self._widest = queries.database.meter.tuning.htn_widest_kept_effect
        self._known: dict[Objects, tuple[StateBits, StateBits]] = {}

    def of(self, values: Objects) -> tuple[StateBits, StateBits]:
        if known := self._known.get(values):
            return known
        binding, bits = dict(zip(self._schema.variables, values, strict=True)), [0, 0]
        for predicate, terms, adds in self._schema.effects:
            bits[adds] |= self._fluents.bit(predicate, bind(terms, binding))
        effects = bits[False], bits[True]
        if max(effects).bit_length() <= self._widest:
            self._known[values] = effects
        return effects


class _ConditionalRule:
    """A conditional effect, or the rule of a derived predicate."""

    def __init__(self, schema: Schema, queries: Queries) -> None:
        given = list(schema.parent.variables if schema.parent else ())
        ranges = queries.ranges(schema.variables)
        self._bindings = queries.query([schema.condition], given, list(ranges), ranges)
        self._effects = _Effects(schema, queries)

    def changes(self, state: StateBits, arguments: Objects) -> tuple[StateBits, StateBits]:
        deletes = adds = 0
        for values in self._bindings(state, arguments):
            deleted, added = self._effects.of(values)
            deletes, adds = deletes | deleted, adds | added
        return deletes, adds


class Axioms:
    """Works out the derived atoms afresh, one stratum after the other."""

    def __init__(self, schemas: Iterable[Schema], queries: Queries) -> None:
        rules = [(s.origin.stratum, s) for s in schemas if isinstance(s.origin, Axiom)]
        rules.sort(key=lambda rule: rule[0])
        self.predicates = {schema.effects[0].predicate for _, schema in rules}
        self._derived = [queries.fluents.index(name, ()) for name in self.predicates]
        self._strata = [
            [_ConditionalRule(schema, queries) for _, schema in stratum]
            for _, stratum in groupby(rules, key=lambda rule: rule[0])
        ]

    def closure(self, state: StateBits) -> StateBits:
        for atoms in self._derived:
            state &= ~atoms.get((), 0)
        for rules in self._strata:
            before = None
            while state != before:
                before = state
                for rule in rules:
                    state |= rule.changes(state, ())[1]
        return state


class Primitive:
    """An action schema.

    Callers test the `literals` of its precondition, and `apply` tests the rest.
    """

    def __init__(
        self,
        schemas: Sequence[Schema],
        queries: Queries,
        axioms: Axioms,
        values: Mapping[tuple[str, ...], Fraction],
    ) -> None:
        self.schema, *conditional = self.schemas = schemas
        self.name = self.schema.action_name
        parts = parts_of(self.schema.condition, conjunctive=True)
        self.literals = [part for part in parts if isinstance(part, Literal)]
        given, rest = list(self.schema.variables), [p for p in parts if not isinstance(p, Literal)]
        self._rest = [(part, queries.test([part], given, {})) for part in rest]
        self._effects = _Effects(self.schema, queries)
        self._rules = [_ConditionalRule(schema, queries) for schema in conditional]
        self._axioms = axioms if axioms.predicates else None
        self._values = values
        self._names = queries.database.object_names

    def apply(self, state: StateBits, arguments: Objects) -> StateBits | None:
        """Returns the state after the action, or None if it does not apply."""
        if (self._rest or self.schema.cost_terms) and self.obstacle(state, arguments):
            return None
        deletes, adds = self._effects.of(arguments)
        for rule in self._rules:
            deleted, added = rule.changes(state, arguments)
            deletes, adds = deletes | deleted, adds | added
        state = state ^ (state & deletes) | adds
        return self._axioms.closure(state) if self._axioms else state

    def obstacle(self, state: StateBits, arguments: Objects) -> str:
        """Returns what the action lacks apart from its literals, or "" if it lacks nothing."""
        binding = dict(zip(self.schema.variables, arguments, strict=True))
        for part, holds in self._rest:
            if not holds(state, arguments):
                return f"`{written(part, binding, self._names)}`"
        for term in self.schema.cost_terms:
            objects = [self._names[number] for number in bind(term.terms, binding)]
            if (term.predicate, *objects) not in self._values:
                return f"a value for `{written(term, binding, self._names)}`"
        return ""
