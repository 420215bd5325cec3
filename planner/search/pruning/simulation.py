"""Works out which values of a variable are at least as good as which (Torralba 2017)."""

from planner.grounding.task.task import Task
from planner.support.meter import Meter

STEP = 2**20  # an action weighs its cost times this, plus one, so the shorter of equal plans wins
MOST_COST = 2**24  # of an action
_MOST_MARGIN = 2**48


def numeric_verdicts(task: Task) -> tuple[list[bool], list[bool]]:
    """Returns for each action whether its updates may help, and whether they may hurt.

    More of a fluent is never worse if each comparison gains by it and no amount depends on it.
    """
    if (numbers := task.numbers) is None:
        return [False] * task.actions, [False] * task.actions
    if numbers.has_exact_updates():
        return [True] * task.actions, [True] * task.actions
    useful = set(numbers.useful_directions())
    for fact in {*task.precondition.tolist(), *task.goal.tolist()} - {*numbers.fact_of.tolist()}:
        useful.update(2 * slot + rises for slot in numbers.slots_of(fact) for rises in (0, 1))
    harmful = {direction ^ 1 for direction in useful}
    directions = [_directions(task, action) for action in range(task.actions)]
    return (
        [each is None or not useful.isdisjoint(each) for each in directions],
        [each is None or not harmful.isdisjoint(each) for each in directions],
    )


def _directions(task: Task, action: int) -> set[int] | None:
    """Returns 2s + 1 for each slot s that rises, and 2s for each that falls, if that is fixed."""
    directions = set()
    for slot, is_additive, amount in task.numbers.updates_of(action):
        step, terms = task.numbers.form(amount)
        if terms or not is_additive:
            return None
        directions.add(2 * slot + (step > 0))
    return directions


class Simulation:
    """`margins[x, y]` is how much nearer to the goal a state is, at least, with fact y for fact x.

    There is no entry if y may be worse. A state with y follows a plan of the state with x, but
    leaves out each action that needs x. That is allowed if the action's other effects gain nothing,
    and y is as good as the value that it gives. The margins start high, and fall until that holds.
    """

    def __init__(self, task: Task, may_help: list[bool], meter: Meter) -> None:
        self._meter, self._may_help = meter, may_help
        self._variable_of, first = task.variable_of.tolist(), task.first_fact.tolist()
        self._facts = [range(first[v], first[v + 1]) for v in range(task.basic_variables)]
        self._weight = [STEP * cost + 1 for cost in task.cost.tolist()]
        self._needs, self._sets = (
            [{self._variable_of[f]: f for f in rows.row(a)} for a in range(task.actions)]
            for rows in (task.precondition, task.effect)
        )
        self._consumers = task.precondition.transposed(task.facts)
        self._blind_writers = [list[int]() for _ in self._facts]  # they need no fact of it
        for action, effects in enumerate(self._sets):
            meter.spend(3000)
            for variable in effects.keys() - self._needs[action].keys():
                self._blind_writers[variable].append(action)
        self.margins = self._highest_margins(task.goal.tolist())
        while self._lower_margins():
            pass

    def _highest_margins(self, goal: list[int]) -> dict[tuple[int, int], int]:
        margins = {}
        for facts in self._facts:
            wanted = [fact for fact in goal if fact in facts]
            if len(facts) <= self._meter.tuning.most_values_compared:
                for x, y in ((x, y) for x in facts for y in facts if x != y and x not in wanted):
                    margins[x, y] = _MOST_MARGIN if wanted else 0
        return margins

    def _lower_margins(self) -> bool:
        """Makes one pass, and returns whether it has changed anything."""
        has_changed = False
        self._gains: dict[int, set[int]] = {}
        for (x, y), old in list(self.margins.items()):
            if (new := self._margin(x, y, old)) < old:
                has_changed, self.margins[x, y] = True, new
                if new < 0:
                    del self.margins[x, y]
        return has_changed

    def _margin(self, x: int, y: int, margin: int) -> int:
        variable = self._variable_of[x]
        self._meter.spend(500 + 5 * self._consumers.length(x))
        for action in self._consumers.row(x):
            if (margin := min(margin, self._margin_without(action, x, y))) < 0:
                return margin
        for action in self._blind_writers[variable] if margin else ():  # y can take these too
            margin = min(margin, max(0, self._margin_without(action, x, y)))
        return margin

    def _margin_without(self, action: int, x: int, y: int) -> int:
        """Returns the margin if the state with y leaves out an action, or -1 if it must not."""
        variable = self._variable_of[x]
        self._meter.spend(500)
        if action not in self._gains:
            self._gains[action] = self._variables_gaining(action)
        if self._may_help[action] or self._gains[action] - {variable}:
            return -1
        after = self._sets[action].get(variable, x)
        rest = 0 if after == y else self.margins.get((after, y), -1)
        return rest if rest < 0 else rest + self._weight[action]

    def _variables_gaining(self, action: int) -> set[int]:
        """Returns the variables that an action may change for the better."""
        needs, gaining = self._needs[action], set()
        for variable, new in self._sets[action].items():
            olds = [needs[variable]] if variable in needs else self._facts[variable]
            if any(old != new and (new, old) not in self.margins for old in olds):
                gaining.add(variable)
        return gaining
