"""The facts that one group of rules gives, kept up to date as a plan changes the state.

They are first derived by semi-naive evaluation: a new fact needs a fact of the round before, so
each round starts its joins from those. After a change, they are mended by delete-and-rederive
(Gupta, Mumick and Subrahmanian 1993). A fact that has another proof is not deleted in the first
place, so the work is in proportion to what really changes.
"""

from collections.abc import Collection, Iterable
from heapq import heapify, heappop, heappush
from math import inf

from planner.validation.semantics.facts import Fact, FactSet, ground
from planner.validation.semantics.joins import NEWEST
from planner.validation.semantics.rule_groups import HeadSearch, RuleGroup, Support
from planner.validation.semantics.state import CheckerState


class Fixpoint:
    """The facts of a group in one state. `changed_inputs` collects changes until the next update.

    Each fact has a rank, and a proof that uses only facts of a lower rank. So no proof is
    circular. `_users` maps each fact or predicate to the facts whose proofs use it. The proofs of
    the facts in `_unrecorded` have not been entered there yet.
    """

    def __init__(self, group: RuleGroup) -> None:
        self.known = FactSet()
        self.changed_inputs: dict[Fact, None] = {}
        self._group = group
        self._is_derived = False
        self._rank: dict[Fact, int] = {}
        self._updates = self._rounds = 0
        self._users: dict[Fact | str, dict[Fact, None]] = {}
        self._unrecorded: list[Fact] = []
        self._flipped: dict[Fact, None] = {}

    def update(self, state: CheckerState) -> Collection[Fact]:
        """Brings the facts up to date, and returns those whose truth has changed.

        The groups below must be up to date.
        """
        state.derived.update(dict.fromkeys(self._group.predicates, self.known))
        self._flipped = {}
        if not self._is_derived or (self.changed_inputs and self._group.recurses_through_forall):
            self._remove(list(self._rank))
            self._unrecorded = []
            self._add_consequences(self._new_heads(self._group.first_round, state), state)
        elif self.changed_inputs:
            self._mend(state)
        self._is_derived, self.changed_inputs = True, {}
        state.derived.pop(NEWEST, None)
        return self._flipped

    def _mend(self, state: CheckerState) -> None:
        predicates = dict.fromkeys(fact[0] for fact in self.changed_inputs)
        searches = [search for name in predicates for search in self._group.after_change(name)]
        state.derived[NEWEST] = FactSet(self.changed_inputs)
        candidates = self._new_heads(searches, state)

        # A new fact that needs none of the group's gets the lowest rank, so any proof may use it.
        self._updates += 1
        founded = {fact: None for fact in candidates if self._prove(fact, -inf, state)}
        self._add(founded, -self._updates)

        doubted, self._unrecorded = self._unrecorded, []
        changed: Support = [*self.changed_inputs, *predicates]
        for part in changed:
            doubted += self._users.pop(part, ())
        lost = self._remove_unproved(doubted, state)

        regained = {
            fact: None
            for fact in (*candidates, *lost)
            if fact not in self._rank and self._prove(fact, inf, state)
        }
        state.derived[NEWEST] = FactSet(founded)
        regained |= self._new_heads(self._group.later_rounds, state)
        self._add_consequences(regained, state)

    def _remove_unproved(self, doubted: Iterable[Fact], state: CheckerState) -> list[Fact]:
        """Removes each doubted fact that has lost its proof, and doubts what that one supports.

        It goes by rank, so the facts that a proof may use have all been settled.
        """
        queue = [(self._rank[fact], fact) for fact in dict.fromkeys(doubted) if fact in self._rank]
        heapify(queue)
        lost = []
        while queue:
            state.poll()
            rank, fact = heappop(queue)
            if fact in self._rank and not self._prove(fact, rank, state):
                lost.append(fact)
                self._remove([fact])
                for user in self._users.pop(fact, ()):
                    if user in self._rank:
                        heappush(queue, (self._rank[user], user))
        return lost

    def _prove(self, fact: Fact, below: float, state: CheckerState) -> bool:
        """Looks for a proof from facts below this rank, and records its support if there is one."""
        rank = self._rank
        support = self._group.support_of(fact, state, lambda f: f not in rank or rank[f] < below)
        for part in support or ():
            self._users.setdefault(part, {})[fact] = None
        return support is not None

    def _add_consequences(self, newest: dict[Fact, None], state: CheckerState) -> None:
        """Adds these facts, and round by round all that follows from them."""
        while newest:
            state.poll()
            self._rounds += 1
            self._add(newest, self._rounds)
            self._unrecorded += newest
            state.derived[NEWEST] = FactSet(newest)
            newest = self._new_heads(self._group.later_rounds, state)

    def _new_heads(self, searches: Iterable[HeadSearch], state: CheckerState) -> dict[Fact, None]:
        return {
            fact: None
            for head, search in searches
            for binding in search(state, {})
            if (fact := ground(head, binding)) not in self._rank
        }

    def _add(self, facts: Collection[Fact], rank: int) -> None:
        self._rank.update(dict.fromkeys(facts, rank))
        self._flip(self.known.change((), facts))

    def _remove(self, facts: Collection[Fact]) -> None:
        for fact in facts:
            del self._rank[fact]
        self._flip(self.known.change(facts, ()))

    def _flip(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            if fact in self._flipped:
                del self._flipped[fact]
            else:
                self._flipped[fact] = None
