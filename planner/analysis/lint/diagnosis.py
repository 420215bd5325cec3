"""Says why a task has no plan: which goals conflict, how near one can get, and what would help."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product
from math import prod

from planner.analysis.lint.excuses import excuse
from planner.analysis.lint.forgotten import shown_run
from planner.analysis.lint.missing_values import missing_values, with_values
from planner.model.definitions import Problem
from planner.model.formulas import And, Forall, Formula, conjuncts
from planner.model.results import Diagnosis
from planner.model.source import Source
from planner.model.subtypes import ObjectsByType
from planner.model.traversal import substitute
from planner.solvers.probe import Outcome, Probe
from planner.support.budget import LimitReached
from planner.support.meter import Meter
from planner.validation.checker import Checker
from planner.validation.semantics.arithmetic import value_entry
from planner.validation.semantics.facts import as_pddl
from planner.validation.semantics.unmet import unmet_parts
from planner.validation.verdict import Verdict, counted

_MOST_SUBSETS = 40
_MOST_NAMED = 6
_MOST_INSTANCES = 50


def diagnosed(
    problem: Problem, proof: str, meter: Meter, kind: type[Probe] = Probe
) -> tuple[str, Diagnosis | None]:
    """Returns the message for a task that `proof` shows to have no plan, and the same as data.

    `kind` is the class of probe that solves the changed problems. Reaching a limit only makes the
    diagnosis shorter, since it is already known that there is no plan.
    """
    diagnoser = _Diagnoser(problem, meter, kind)
    with suppress(LimitReached, MemoryError):
        diagnoser.run()
    found = diagnoser.found
    return "\n".join(diagnoser.lines(proof)), found if any(found) else None


class _Diagnoser:
    def __init__(self, problem: Problem, meter: Meter, kind: type[Probe]) -> None:
        self.found = Diagnosis([], [], [], [], [], [])
        self._problem, self._meter, self._kind = problem, meter, kind
        self._objects = ObjectsByType(problem)
        self._goals = list(dict.fromkeys(_parts(problem.goal, self._objects, _MOST_INSTANCES)))
        self._outcomes = {frozenset(self._goals): Outcome(is_unsolvable=True)}
        self._is_smallest = self._crowds = False
        self._without_value: list[str] = []

    def run(self) -> None:
        whole, each = self._meter.tuning.diagnosis_work
        self._probe = self._kind(self._meter, whole // 6, each // 4)
        conflict = self._conflict()
        if self._is_smallest or len(conflict) < len(self._goals):
            self.found.goals.extend(map(str, conflict))
        if not self._give_values(self._kind(self._meter, whole // 6, each // 2)):
            self._change_atoms(self._kind(self._meter, 2 * whole // 3, each))
        if not self._problem.is_temporal:
            self._probe = self._kind(self._meter, whole // 6, each // 2)
            self._closest(conflict)

    def _give_values(self, probe: Probe) -> bool:
        """Returns whether values that are missing in :init are all that the task lacks."""
        if (found := missing_values(self._problem, probe, self._meter, self._is_valid)) is None:
            return False
        values, plan = found
        if not self._is_valid(with_values(self._problem, values), plan):
            return False
        self._without_value += map(as_pddl, values)
        self.found.add.extend(value_entry(*each) for each in values.items())
        self.found.plan.extend(plan)
        return True

    def _change_atoms(self, probe: Probe) -> None:
        change = excuse(self._problem, probe, self._meter)
        if change is not None and self._is_valid(change.problem, change.plan):
            for atom in change.atoms:
                listed = self.found.remove if atom in self._problem.init else self.found.add
                listed.append(str(atom))
            self.found.plan.extend(change.plan)
            self._crowds = change.crowds

    def _ask(self, goals: Sequence[Formula]) -> Outcome:
        if (key := frozenset(goals)) not in self._outcomes:
            asked = replace(self._problem, goal=And(self._problem.goal.span, tuple(goals)))
            self._outcomes[key] = self._probe.solve(asked)
        return self._outcomes[key]

    def _conflict(self) -> list[Formula]:
        """Drops goals while the rest have no plan, and then tries smaller sets."""
        conflict = self._probe.reduced(self._goals, lambda rest: self._ask(rest).is_unsolvable)
        smaller = (list(s) for n in range(1, len(conflict)) for s in combinations(self._goals, n))
        self._is_smallest = True
        for tried, subset in enumerate(smaller):
            outcome = self._ask(subset) if tried < _MOST_SUBSETS else Outcome()
            if outcome.is_unsolvable:
                return subset
            self._is_smallest &= outcome.plan is not None
            if tried == _MOST_SUBSETS:
                break
        return conflict

    def _closest(self, conflict: list[Formula]) -> None:
        """Finds the run that meets the most goals, or else the valid start of the excuse's plan."""
        runs = [each.plan for each in self._outcomes.values() if each.plan]
        for dropped in (*({goal} for goal in conflict[:3]), set(conflict)):
            if (rest := [g for g in self._goals if g not in dropped]) and (
                plan := self._ask(rest).plan
            ) is not None:
                runs.append(plan)
                break
        ranked = [
            (-self._run_of(self._problem, p).result.goals_met, len(p), p) for p in [[], *runs]
        ]
        best = min(ranked)[2]
        if self.found.plan and not best:
            verdict = self._run_of(self._problem, self.found.plan)
            if verdict.result.goals_met >= -ranked[0][0]:
                best = self.found.plan[: verdict.result.valid_steps]
        state, unmet = self._run_of(self._problem, best).state, []
        for goal in dict.fromkeys(conjuncts(self._problem.goal)):
            self._meter.budget.poll()
            unmet += [str(goal)] if unmet_parts(goal, {}, state, self._objects) else []
        self.found.closest.extend(best)
        self.found.unmet.extend(unmet)

    def _run_of(self, problem: Problem, plan: list[str]) -> Verdict:
        checker = Checker(problem)
        return checker.examine(checker.read(Source("<plan>", "\n".join(plan))), self._meter.budget)

    def _is_valid(self, problem: Problem, plan: list[str]) -> bool:
        return self._run_of(problem, plan).fault is None

    def lines(self, proof: str) -> Iterator[str]:
        goals, closest, unmet, add, remove, plan = self.found
        if (lacking := self._without_value) and "no value" not in proof:  # it blames something else
            verb = "has" if len(lacking) == 1 else "have"
            proof = f"{_listed(lacking)} {verb} no value in :init."
        # A missing value or a missed deadline says more than the change that gets round it.
        if leads := bool(lacking or self._problem.timed_effects):
            yield proof
        if add or remove:
            changes = [
                f"{verb} {_listed(atoms)}"
                for verb, atoms in (("add", add), ("remove", remove))
                if atoms
            ]
            length = counted(len(plan), "step")
            yield f"If you {' and '.join(changes)} in :init, the task has a plan of {length}."
            if self._crowds:
                yield "But that puts something in two places at once, so the goal may be wrong."
        if not leads:
            yield proof
        if goals and len(self._goals) > 1 and not (len(goals) == 1 and f"`{goals[0]}`" in proof):
            if len(goals) == 1:
                yield f"The goal `{goals[0]}` cannot be met, even on its own."
            else:
                least = "; any fewer can" if self._is_smallest else ""
                yield f"These goals cannot be met together{least}: {_listed(goals)}."
        if closest:
            yield (
                f"The closest state that was found lacks {_listed(unmet)}. It comes"
                f" after {shown_run(closest)}."
            )


def _parts(goal: Formula, objects: ObjectsByType, most: int) -> Iterator[Formula]:
    """Yields the conjuncts, and for a `forall` its instances, unless they are more than `most`."""
    for part in conjuncts(goal):
        variables = part.variables if isinstance(part, Forall) else ()
        columns = [objects.of_type(each.types) for each in variables]
        if isinstance(part, Forall) and 0 < (count := prod(map(len, columns))) <= most:
            for chosen in product(*columns):
                binding = dict(zip((each.name for each in variables), chosen, strict=True))
                yield from _parts(substitute(part.body, binding), objects, most // count)
        else:
            yield part


def _listed(items: Sequence[str]) -> str:
    shown = [f"`{item}`" for item in items[:_MOST_NAMED]]
    shown += [f"{len(items) - _MOST_NAMED} more"] * (len(items) > _MOST_NAMED)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
