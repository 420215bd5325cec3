"""Finds a forgotten delete or add."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product

from planner.analysis.lint.conservation import Invariants
from planner.analysis.lint.invariants import Finding, Gap, Invariant, Move, described, group_of
from planner.analysis.lint.names import warning
from planner.analysis.lint.questions import (
    context_of,
    marking,
    reaching,
    unmarked,
    with_delete,
    with_effect,
)
from planner.analysis.lint.siblings import oddities
from planner.model.definitions import Problem
from planner.model.formulas import Add, Atom
from planner.model.subtypes import TypeHierarchy
from planner.solvers.probe import Outcome, Probe
from planner.support.budget import Budget
from planner.support.diagnostics import Diagnostic
from planner.validation.semantics.facts import as_pddl, as_tuple, ground

_PLAIN = 3
_MOST_SUSPECTS = 25
_MOST_STEPS_SHOWN = 12


def shown_run(steps: Sequence[str]) -> str:
    if len(steps) > _MOST_STEPS_SHOWN:
        left_out = f"... {len(steps) - _MOST_STEPS_SHOWN + 2} more ..."
        steps = [*steps[:4], left_out, *steps[6 - _MOST_STEPS_SHOWN :]]
    return " ".join(steps)


class Forgotten:
    """Warns of the missing effects that `Synthesis` suspects, if tests support them.

    With a problem and a `probe`, it tries each fix: the fixed domain must still have a plan, and it
    looks for a run that breaks the invariant in the domain as written. Without them, it reports
    only the clearest cases.
    """

    def __init__(
        self,
        invariants: Invariants,
        problem: Problem | None,
        probe: Probe | None,
        as_written: Callable[[], Outcome],
        budget: Budget,
    ) -> None:
        self._domain, self._problem, self._probe = invariants.domain, problem, probe
        self._invariants, self._synthesis, self._budget = invariants, invariants.synthesis, budget
        self._as_written = as_written
        self._readers = Counter(a.predicate for move in self._synthesis.moves for a in move.needs)

    def warnings(self) -> Iterator[Diagnostic]:
        deletes = list(self._deletes())
        yield from deletes
        if not deletes:
            yield from self._adds()

    def _is_conserved_by(self, move: Move, atom: Atom) -> bool:
        """Returns whether deleting the atom would empty a group that no action empties."""
        for invariant in filter(self._invariants.fits_start, self._invariants.holding_of(atom)):
            if group_of(invariant, atom) not in [group_of(invariant, each) for each in move.adds]:
                others = self._invariants.exchanges(invariant, move)
                if others.trades and not others.losses:
                    return True
        return False

    def _strength(self, finding: Finding) -> int:
        """Rates how likely a gap is a mistake, from 0 for no evidence up to _PLAIN.

        The evidence is that other actions replace atoms of these same predicates by each other.
        """
        invariant, gap = finding
        assert gap is not None
        _, losses, consumed, produced = self._invariants.exchanges(invariant, gap.move)
        kept, added = gap.kept.predicate, gap.added.predicate
        is_conserved = self._is_conserved_by(gap.move, gap.kept)
        if is_conserved and kept in self._synthesis.deleters:
            return 0
        if gap.kept not in gap.move.needs:  # then they must be a pair of opposites
            return int(len(invariant) == 2 and added in consumed & produced and kept in produced)
        if kept in produced and added in consumed and not losses:
            return _PLAIN
        if kept == added or kept in consumed:
            return 2
        is_whole = len(gap.kept.terms) == len(invariant[kept])  # it is no more than its group
        if kept in produced:
            return int(not is_conserved or added in consumed or is_whole)
        is_read_once = self._readers[kept] == 1
        is_typed = (
            self._domain.predicates[kept].parameters[:1]
            and self._domain.predicates[kept].parameters[0].type_spans
        )
        return int(
            bool(is_whole and is_read_once and is_typed)
            and added in consumed
            and kept not in self._synthesis.adders
        )

    def _deletes(self) -> Iterator[Diagnostic]:
        ranked = [
            (self._strength(f), f)
            for f in self._invariants.findings
            if f.gap and self._invariants.fits_start(f.invariant)
        ]
        ranked.sort(key=lambda each: (-each[0], len(each[1].invariant)))
        tried, blamed = set[object](), set[str]()
        for strength, (invariant, gap) in ranked:
            assert gap is not None
            name = gap.move.action.name
            if (
                not strength
                or name in blamed
                or (name, gap.kept) in tried
                or len(tried) == _MOST_SUSPECTS
            ):
                continue
            tried.add((name, gap.kept))
            if (evidence := self._evidence(gap, strength)) is not None:
                blamed.add(name)
                atoms = described(invariant, group_of(invariant, gap.added) or (), self._domain)
                message = (
                    f"`{name}` adds `{gap.added}` but does not delete `{gap.kept}`. With that"
                    f" delete, only one of {atoms} would hold at a time{evidence}"
                )
                yield warning("forgotten-delete", gap.added.span, message)
        odd = oddities(self._domain, self._budget)
        for move, kept, message, is_doubtful in islice(odd, _MOST_SUSPECTS):
            if move.action.name in blamed or (
                is_doubtful and kept and self._is_conserved_by(move, kept)
            ):
                continue
            if kept is None or self._is_harmless(move, kept, is_doubtful):
                blamed.add(move.action.name)
                yield warning("forgotten-delete", (kept or move.action).span, message)

    def _is_harmless(self, move: Move, atom: Atom, is_doubtful: bool = False) -> bool:
        """Returns False if adding the delete is proved to leave the task without a plan.

        If the task has no plan as written either, that counts only against a doubtful suspicion.
        """
        if self._problem is None or self._probe is None:
            return not is_doubtful
        mended = self._probe.solve(with_delete(self._problem, move, atom))
        return not mended.is_unsolvable or (not is_doubtful and self._as_written().is_unsolvable)

    def _evidence(self, gap: Gap, strength: int) -> str | None:
        """Returns the end of the message, or None if the suspicion is to be dropped."""
        problem, probe, action = self._problem, self._probe, gap.move.action
        if problem is None or probe is None:
            return "" if strength == _PLAIN else None
        if not self._is_harmless(gap.move, gap.kept):
            return None
        witness = probe.solve(reaching(problem, gap), short=True)
        if witness.plan is None:
            return "" if gap.kept in gap.move.needs else None
        steps, arguments = unmarked(witness.plan, action)
        variables = context_of(action, gap.added)[0]
        binding = dict(zip((each.name for each in variables), arguments, strict=True))
        kept, added = (as_pddl(ground(as_tuple(atom), binding)) for atom in (gap.kept, gap.added))
        return f". After {shown_run(steps)}, both `{kept}` and `{added}` hold"

    def _adds(self) -> Iterator[Diagnostic]:
        blamed = set[str]()
        for invariant, move, lost, is_plain in islice(self._losses(), _MOST_SUSPECTS):
            group, name = group_of(invariant, lost) or (), move.action.name
            if name in blamed:
                continue
            mend = (
                self._helpful_add(invariant, move, lost)
                if self._as_written().is_unsolvable
                else None
            )
            if mend is None and not is_plain:
                continue
            blamed.add(name)
            atoms = described(invariant, group, self._domain)
            message = f"`{name}` deletes `{lost}` and adds none of {atoms}"
            if is_plain:
                message += ", though every other action keeps one of them true"
            if steps := self._run_to(move):
                message += f". After {shown_run(steps)}, none of them holds"
            if mend is not None:
                message += f". There is no plan, but there is one if it adds `{mend}`"
            yield warning("forgotten-add", lost.span, message)

    def _losses(self) -> Iterator[tuple[Invariant, Move, Atom, bool]]:
        """Yields each move that is the only one to empty a group, and if that is clearly wrong."""
        never_added = [
            {name: tuple(p for p in range(arity) if p != free)}
            for name in self._synthesis.deleters
            if name not in self._synthesis.adders
            for arity in [len(self._domain.predicates[name].parameters)]
            for free in range(arity)
        ]
        invariants = self._invariants
        for invariant in filter(invariants.fits_start, [*invariants.holding, *never_added]):
            for move in invariants.emptying(invariant):
                filled = {group_of(invariant, atom) for atom in move.adds} | {None}
                unbalanced = (a for a in move.deletes if group_of(invariant, a) not in filled)
                lost = next((atom for atom in unbalanced if atom in move.needs), None)
                others = invariants.exchanges(invariant, move)
                if lost is not None and not others.losses:
                    group = set(group_of(invariant, lost) or ())
                    is_followed = bool(group) and any(group <= set(a.terms) for a in move.adds)
                    has_rivals = lost.predicate in others.consumed and others.trades > 2
                    yield invariant, move, lost, has_rivals and not is_followed

    def _helpful_add(self, invariant: Invariant, move: Move, lost: Atom) -> Atom | None:
        """Returns an atom of the group with which the task has a plan, if the move adds it."""
        assert self._problem is not None and self._probe is not None
        types, group = TypeHierarchy(self._domain.types), group_of(invariant, lost) or ()
        for predicate, positions in invariant.items():
            fixed = dict(zip(positions, group, strict=True))
            choices = [
                [fixed[k]]
                if k in fixed
                else [
                    p.name
                    for p in move.action.parameters
                    if p.name not in group
                    and any(types.is_subtype(p.types[0], t) for t in wanted.types)
                ]
                for k, wanted in enumerate(self._domain.predicates[predicate].parameters)
            ]
            for terms in islice(product(*choices), 4):
                atom = Atom(lost.span, predicate, terms)
                mended = with_effect(self._problem, lost, Add(lost.span, atom), move.action)
                if atom != lost and self._probe.solve(mended).plan is not None:
                    return atom
        return None

    def _run_to(self, move: Move) -> list[str] | None:
        if self._problem is None or self._probe is None:
            return None
        plan = self._probe.solve(marking(self._problem, move.action), short=True).plan
        return plan and unmarked(plan, move.action)[0]
