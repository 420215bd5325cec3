"""Says why a task has no plan: which goals conflict, how near one can get, and what would help."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from planner.lint.excuses import Excuse, excuse
from planner.lint.forgotten import shown_run
from planner.model.definitions import Problem
from planner.model.formulas import And, Formula, conjuncts
from planner.model.plan import Plan, Step
from planner.portfolio.probe import Outcome, Probe, conflict_among
from planner.run.budget import LimitReached
from planner.run.meter import Meter
from planner.run.results import Diagnosis
from planner.validation.checker import Checker
from planner.validation.semantics.unmet import unmet_parts
from planner.validation.verdict import Verdict, counted

_MOST_SUBSETS = 40
_MOST_NAMED = 6


def diagnosed(problem: Problem, proof: str, meter: Meter) -> tuple[str, Diagnosis | None]:
    """Returns the message for a task that `proof` shows to have no plan, and the same as data.

    A limit only cuts the diagnosis short, since the answer is known.
    """
    diagnoser = _Diagnoser(problem, meter)
    with suppress(LimitReached, MemoryError):
        diagnoser.run()
    found = diagnoser.found
    return "\n".join(diagnoser.lines(proof)), found if any(found) else None


class _Diagnoser:
    def __init__(self, problem: Problem, meter: Meter) -> None:
        self.found = Diagnosis([], [], [], [], [], [])
        self._problem, self._meter = problem, meter
        self._goals = list(dict.fromkeys(conjuncts(problem.goal)))
        self._outcomes = {frozenset(self._goals): Outcome(is_unsolvable=True)}
        self._is_smallest = self._crowds = False

    def run(self) -> None:
        whole, each = self._meter.tuning.diagnosis_work
        self._probe = Probe(self._meter, whole // 6, each // 4)
        conflict = self._conflict()
        if self._is_smallest or len(conflict) < len(self._goals):
            self.found.goals.extend(map(str, conflict))
        change = excuse(self._problem, Probe(self._meter, 2 * whole // 3, each), self._meter)
        if change is not None and self._run_of(change.problem, change.plan).fault is None:
            for atom in change.atoms:
                (self.found.remove if atom in self._problem.init else self.found.add).append(
                    str(atom)
                )
            self.found.plan.extend(change.plan)
            self._crowds = change.crowds
        self._probe = Probe(self._meter, whole // 6, each // 2)
        self._closest(conflict, change)

    def _ask(self, goals: Sequence[Formula]) -> Outcome:
        if (key := frozenset(goals)) not in self._outcomes:
            asked = replace(self._problem, goal=And(self._problem.goal.span, tuple(goals)))
            self._outcomes[key] = self._probe.solve(asked)
        return self._outcomes[key]

    def _conflict(self) -> list[Formula]:
        """Drops goals while the rest have no plan, and then tries smaller sets."""
        conflict = conflict_among(self._goals, lambda rest: self._ask(rest).is_unsolvable)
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

    def _closest(self, conflict: list[Formula], change: Excuse | None) -> None:
        """Keeps the run that meets the most goals, or else what applies of the excuse's plan."""
        runs = [each.plan for each in self._outcomes.values() if each.plan]
        for dropped in (*([goal] for goal in conflict[:3]), conflict):
            if (rest := [g for g in self._goals if g not in dropped]) and (
                plan := self._ask(rest).plan
            ) is not None:
                runs.append(plan)
                break
        ranked = [
            (-self._run_of(self._problem, p).result.goals_met, len(p), p) for p in [[], *runs]
        ]
        best = min(ranked)[2]
        if change is not None and not best:
            verdict = self._run_of(self._problem, change.plan)
            if verdict.result.goals_met >= -ranked[0][0]:
                best = change.plan[: verdict.result.valid_steps]
        verdict, objects = (
            self._run_of(self._problem, best),
            Checker(self._problem).prepared.objects,
        )
        self.found.closest.extend(best)
        self.found.unmet.extend(
            str(g) for g in self._goals if unmet_parts(g, {}, verdict.state, objects)
        )

    def _run_of(self, problem: Problem, plan: list[str]) -> Verdict:
        words = (text[1:-1].split() for text in plan)
        steps = tuple(Step(name, tuple(arguments), problem.span) for name, *arguments in words)
        return Checker(problem).examine(Plan(steps), self._meter.budget)

    def lines(self, proof: str) -> Iterator[str]:
        goals, closest, unmet, add, remove, plan = self.found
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


def _listed(items: Sequence[str]) -> str:
    shown = [f"`{item}`" for item in items[:_MOST_NAMED]]
    shown += [f"{len(items) - _MOST_NAMED} more"] * (len(items) > _MOST_NAMED)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
