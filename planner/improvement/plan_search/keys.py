"""Groups the actions of a task into keys: the decisions that a plan is made of."""

from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import Task
from planner.improvement.plan_search.routes import Routes
from planner.support.containers.arrays import IntList, Rows, ints
from planner.support.meter import Meter

_FEW_MEMBERS = 3  # which are not worth an index


class Keys:
    """A *key* is a `fact` to achieve, and a way to do so, such as "serve c with truck t".

    Its `members` are the actions that do that from different states: here, one for each place that
    the truck may come from. They need the same variables, and no two need the same values. A
    refill, or an action that changes only numbers, has a key whose fact is -1.

    The `agent` of a key is the vehicle that it needs, or else the variable that its members move,
    or else -1. Its `pivot` is the variable that tells its members apart, if it has many. Those with
    the pivot's fact f are in row `first_row[key] + f` of `by_pivot`.

    Keys are made when they are first asked for.
    """

    def __init__(self, routes: Routes, meter: Meter) -> None:
        task: Task = routes.task
        self.routes, self._task, self._meter = routes, task, meter
        self.fact, self.agent, self.pivot, self.first_row = (
            IntList(),
            IntList(),
            IntList(),
            IntList(),
        )
        self.is_goal, self.is_refill = IntList(), IntList()
        self.members, self.by_pivot, self.lists = Rows(), Rows(), Rows()
        self.is_goal_fact = ints(task.facts, 0)
        for k in range(self._task.goal.size):
            self.is_goal_fact[self._task.goal.items[k]] = 1
        self._list_of_fact = ints(task.facts, -1)
        self._list_of_comparison = ints(task.facts, -1)
        self._variable_of = task.variable_of.tolist()
        self._key_of_action: dict[int, int] = {}  # for the keys without a fact

    def achieving(self, fact: int) -> int:
        """Returns the row of `lists` that has the keys of a fact."""
        if self._list_of_fact[fact] < 0:
            groups = self._grouped(self.routes.achievers.row(fact), False)
            self._list_of_fact[fact] = self._listed([self._add(fact, each) for each in groups])
        return self._list_of_fact[fact]

    def refilling(self, comparison: int) -> int:
        """Returns the row of `lists` that has the refills which may make a comparison hold."""
        if self._list_of_comparison[comparison] < 0:
            numbers: Numbers = self._task.numbers
            actions = set[int]()
            for k in range(numbers.slots.start[comparison], numbers.slots.start[comparison + 1]):
                rises = 1 if numbers.weight.items[k] >= 0 else 0
                actions.update(self.routes.refills.row(2 * numbers.slots.items[k] + rises))
            simple = [a for a in actions if self._task.effect.length(a) <= 1]
            keys = sorted({self._without_fact(action) for action in sorted(simple)})
            self._list_of_comparison[comparison] = self._listed(keys)
        return self._list_of_comparison[comparison]

    def of_action(self, action: int, fact: int) -> int:
        """Returns the key that has this action as a way to the fact, which may be -1."""
        if fact < 0:
            return self._without_fact(action)
        row = self.achieving(fact)
        for k in range(self.lists.start[row], self.lists.start[row + 1]):
            if self.members.contains(self.lists.items[k], action):
                return self.lists.items[k]
        raise AssertionError("every achiever is in some key")

    def _without_fact(self, action: int) -> int:
        if action not in self._key_of_action:
            effects, alike = self._task.effect.row(action), [action]
            if effects:
                alike = self.routes.achievers.row(effects[0])
            for group in self._grouped(alike, True):
                if action in group:
                    self._key_of_action.update(dict.fromkeys(group, self._add(-1, group)))
        return self._key_of_action[action]

    def _listed(self, keys: list[int]) -> int:
        for key in keys:
            self.lists.push(key)
        self.lists.end_row()
        return self.lists.count - 1

    def _grouped(self, actions: list[int], by_effects: bool) -> list[list[int]]:
        """Sorts actions into keys. With `by_effects`, the members of a key have equal effects."""
        task, groups, repeats = self._task, dict[object, list[int]](), dict[object, int]()
        variable_of = self._variable_of
        self._meter.spend(300 + 150 * len(actions))
        for action in actions:
            facts, variables = self._basic_conditions(action), []
            changed = (
                [variable_of[effect] for effect in task.effect.row(action)] if by_effects else None
            )
            for fact in facts:
                variable = task.variable_of.items[fact]
                variables.append(variable if changed is None or variable in changed else -1 - fact)
            effects = tuple(task.effect.row(action)) if by_effects else ()
            exact = tuple(facts), effects, self.routes.is_refill[action]
            repeats[exact] = repeat = repeats.get(exact, 0) + 1
            groups.setdefault((tuple(variables), effects, exact[2], repeat), []).append(action)
        return list(groups.values())

    def _basic_conditions(self, action: int) -> list[int]:
        task, facts = self._task, []
        for k in range(task.precondition.start[action], task.precondition.start[action + 1]):
            if task.variable_of.items[task.precondition.items[k]] < task.basic_variables:
                facts.append(task.precondition.items[k])
        return facts

    def _add(self, fact: int, members: list[int]) -> int:
        task, first = self._task, members[0]
        conditions = [self._basic_conditions(action) for action in members]
        spread = [len(set(column)) for column in zip(*conditions, strict=False)]
        column = spread.index(max(spread)) if len(members) > 1 and spread else -1
        pivot = self._variable_of[conditions[0][column]] if column >= 0 else -1
        self.fact.push(fact)
        self.agent.push(self._agent_of(first, pivot))
        self.is_refill.push(self.routes.is_refill[first] and task.effect.length(first) <= 1)
        self.is_goal.push(
            fact >= 0
            and self.is_goal_fact[fact]
            and not self.is_refill.items[self.is_refill.size - 1]
        )
        for action in members:
            self.members.push(action)
        self.members.end_row()
        self.pivot.push(pivot if len(members) > _FEW_MEMBERS else -1)
        self.first_row.push(self.by_pivot.count - task.first_fact.items[max(pivot, 0)])
        if pivot >= 0 and len(members) > _FEW_MEMBERS:
            self._index(pivot, members)
        return self.fact.size - 1

    def _agent_of(self, action: int, pivot: int) -> int:
        task, agent, largest = self._task, -1, 0
        for k in range(task.precondition.start[action], task.precondition.start[action + 1]):
            variable = task.variable_of.items[task.precondition.items[k]]
            size = task.first_fact.items[variable + 1] - task.first_fact.items[variable]
            if self.routes.is_vehicle[variable] and size > largest:
                agent, largest = variable, size
        for k in range(task.effect.start[action], task.effect.start[action + 1]):
            if agent < 0 and task.variable_of.items[task.effect.items[k]] == pivot:
                agent = pivot
        return agent

    def _index(self, pivot: int, members: list[int]) -> None:
        by_fact: dict[int, list[int]] = {}
        for action in members:
            by_fact.setdefault(self.routes.needed_by(action, pivot), []).append(action)
        first, end = self._task.first_fact.items[pivot], self._task.first_fact.items[pivot + 1]
        self._meter.spend(30 * (end - first))
        for fact in range(first, end):
            for action in by_fact.get(fact, ()):
                self.by_pivot.push(action)
            self.by_pivot.end_row()
