"""Runs the search over plans: it encodes or builds a first plan, and anneals it in rounds."""

from collections.abc import Generator, Iterator, Sequence
from math import inf

from planner.grounding.task.task import Task
from planner.improvement.plan_search.annealing import Annealing
from planner.improvement.plan_search.keys import Keys
from planner.improvement.plan_search.records import Measure
from planner.improvement.plan_search.routes import Routes
from planner.search.context import SearchContext
from planner.support.containers.arrays import LongList
from planner.support.meter import Meter

_FINEST_WEIGHT = 2**24  # of the dearest action


def is_supported(context: SearchContext) -> bool:
    """Returns whether the decoder can run the task: its costs count, and its rules are shallow."""
    task, first = context.task, context.task.first_fact.tolist()
    cells = sum((first[v + 1] - first[v]) ** 2 for v in range(task.basic_variables))
    if task.objective.why_no_costs or cells > context.meter.tuning.most_route_cells:
        return False
    return _has_shallow_rules(task, context.meter)


def _has_shallow_rules(task: Task, meter: Meter) -> bool:
    """Returns whether each derived fact unfolds into a small tree, as the decoder evaluates it."""
    variable_of, heads = task.variable_of.tolist(), task.axiom_head.tolist()
    sizes: dict[int, int] = {}
    for _ in range(meter.tuning.deepest_decoded_rule):
        larger = dict.fromkeys((variable_of[head] for head in heads), 1)
        for axiom, head in enumerate(heads):
            body = task.axiom_body.row(axiom)
            meter.spend(200 + 50 * len(body))
            larger[variable_of[head]] += sum(sizes.get(variable_of[fact], 1) for fact in body)
        if larger == sizes or max(larger.values()) > meter.tuning.largest_decoded_rule:
            return larger == sizes
        sizes = larger
    return False


def weights_of(amounts: Sequence[float]) -> LongList:
    """Returns what actions add to the objective as whole numbers, none of which is 0."""
    weights, scale = LongList(), _FINEST_WEIGHT / (max(amounts, default=0) or 1)
    for amount in amounts:
        weights.push(1 + int(scale * amount))
    return weights


def sequence_search(context: SearchContext, seed: int) -> "PlanSearch | None":
    """Returns the search for a task whose costs add up, if it is supported."""
    if not is_supported(context):
        return None
    routes = Routes(context.task, weights_of(context.task.cost.tolist()), context.meter)
    return PlanSearch(context, routes, Measure(), seed)


class PlanSearch:
    """The search over the plans of one task. Its best plan is in `annealing`."""

    def __init__(self, context: SearchContext, routes: Routes, measure: Measure, seed: int) -> None:
        self._context, self._meter, self._tuning = context, context.meter, context.meter.tuning
        self._routes, self._tabu_share = routes, self._tuning.tabu_shares[1]
        self._keys = Keys(self._routes, context.meter)
        self.annealing = Annealing(self._keys, measure, context.initial_state(), seed, self._meter)

    def start_from(self, plan: list[int]) -> bool:
        """Makes this plan, or one much like it, the current one. Returns whether it could."""
        load = self.annealing.load
        return any(load(self._encoded(plan, keeps_moves), 0) for keeps_moves in (False, True))

    def _encoded(self, plan: list[int], keeps_moves: bool) -> list[int]:
        """Returns the keys of a plan. A move gets one only if it also achieves something new."""
        task, routes, simulator = self._context.task, self._routes, self._context.simulator
        state, keys = self._context.initial_state(), list[int]()
        with_goals = {task.variable_of.items[goal] for goal in task.goal.tolist()}

        def rank(fact: int) -> tuple[int, ...]:
            variable = task.variable_of.items[fact]
            traits = routes.is_vehicle[variable], not self._keys.is_goal_fact[fact]
            return (
                *traits,
                not task.is_atom.items[fact],
                variable not in with_goals,
                routes.achievers.length(fact),
            )

        for action in plan:
            self._meter.spend(1000)
            effects = task.effect.row(action)
            gained = [f for f in effects if state.facts[task.variable_of.items[f]] != f]
            simulator.apply(state, action)
            if routes.moved_to[action] >= 0 and not keeps_moves:
                if not (gained := [fact for fact in gained if fact != routes.moved_to[action]]):
                    continue
            elif routes.is_refill[action] and len(effects) <= 1:
                gained = []
            keys.append(self._keys.of_action(action, min(gained, key=rank, default=-1)))
        return keys

    def keys_that_work(self, plan: list[int]) -> list[int]:
        """Returns the keys of a plan that may be broken, without those that cannot be decoded."""
        annealing, kept = self.annealing, list[int]()
        annealing.measure.wants_goals = False
        for key in self._encoded(plan, keeps_moves=False):
            if annealing.load([*kept, key], self._tuning.subgoals_of_a_move):
                kept = annealing.decoder.current.keys.tolist()
        annealing.measure.wants_goals = True
        return kept

    def insert_goals(
        self, goals: list[int], done: list[int], anywhere: bool = False
    ) -> Generator[None, None, bool]:
        """Builds a plan as a dispatcher would: it adds each goal in turn, by its best key.

        That comes after the keys that are `done`, or `anywhere` among them. A goal that no key
        achieves yet waits for the others. Returns whether there is a plan.
        """
        subgoals, achieved = (
            4 * self._tuning.subgoals_of_a_move,
            {self._keys.fact.items[k] for k in done},
        )
        goals = [goal for goal in goals if goal not in achieved]
        while goals:
            waiting = []
            for goal in goals:
                longer = self._with_goal(done, goal, subgoals, anywhere)
                waiting += [goal] * (longer is None)
                done = done if longer is None else longer
                yield None
            if len(waiting) == len(goals):
                return False
            goals = waiting
        return self.annealing.load(done, subgoals)

    def _with_goal(
        self, done: list[int], goal: int, subgoals: int, anywhere: bool
    ) -> list[int] | None:
        """Returns these keys with the best ones for a goal, or None if there are none."""
        annealing, keys = self.annealing, self._keys
        annealing.measure.wants_goals = False
        ways = [
            [*done[:place], key, *done[place:]]
            for key in keys.lists.row(keys.achieving(goal))
            for place in (self._places(done, key) if anywhere else [len(done)])
        ]
        scored = [(annealing.energy_of(way, subgoals), way) for way in ways]
        energy, way = min(scored, key=lambda each: each[0], default=(inf, done))
        is_achieved = energy < inf and annealing.load(way, subgoals)
        annealing.measure.wants_goals = True
        return annealing.decoder.current.keys.tolist() if is_achieved else None

    def _places(self, done: list[int], key: int) -> list[int]:
        """Returns a few places for a key: the end, and those just after a goal of its agent."""
        agent, is_goal = self._keys.agent.tolist(), self._keys.is_goal.tolist()
        places = [n for n, k in enumerate(done, 1) if is_goal[k] and agent[k] in (agent[key], -1)]
        return [len(done), *places[:: 1 + len(places) // self._tuning.places_for_a_goal]]

    def improving(self, is_open_ended: bool, is_mild: bool = False) -> Iterator[bool]:
        """Cools down again and again, each time from the best plan and for twice as long.

        Between slices it yields whether there is a better plan to report. Unless it
        `is_open_ended`, it stops when the last two rounds have gained too little for the work of
        the next, or when the work is used up.
        """
        annealing, tuning, size = self.annealing, self._tuning, len(self.annealing.lowest_keys)
        work = min(tuning.first_round_work * size * size, tuning.most_first_round_work)
        left, energies, reported = tuning.plan_search_work, [annealing.lowest_energy] * 2, inf
        while size:
            began = self._meter.work
            for slices, is_end in enumerate(self._round(work, is_mild), 1):
                is_due = is_end or (is_open_ended and slices % tuning.slices_between_reports == 0)
                yield (is_news := is_due and annealing.best_value < reported)
                reported = annealing.best_value if is_news else reported
            energies.append(annealing.lowest_energy)
            left, work = left - (self._meter.work - began), 2 * work
            is_stuck = energies[-1] >= energies[-2] * (1 - tuning.least_gain)
            is_mild ^= is_open_ended and annealing.measure.is_timed and is_stuck
            gain = tuning.least_gain * max(
                1, work / tuning.work_for_least_gain[annealing.measure.is_timed]
            )
            if not is_open_ended and (work > left or energies[-1] >= energies[-3] * (1 - gain)):
                return

    def intensified(self, work: int) -> Iterator[None]:
        """Improves the current plan in some other way, if a subclass has one."""
        return iter(())

    def _round(self, work: int, is_mild: bool) -> Iterator[bool]:
        """Cools down geometrically, and then intensifies. It yields True at the end of each."""
        annealing, tuning = self.annealing, self._tuning
        hot, cold = tuning.temperatures[is_mild]
        slices = max(tuning.cooling_steps, work // tuning.slice_work)
        before = annealing.lowest_energy
        for number in range(slices):
            share = hot * (cold / hot) ** (number / (slices - 1))
            annealing.temperature = share * annealing.measure.unit
            annealing.advance(work // slices)
            self._sort_by_time()
            yield number == slices - 1
        annealing.load(annealing.lowest_keys, 0)
        annealed = annealing.lowest_energy
        yield from (False for _ in self.intensified(int(self._tabu_share * work)))
        if annealing.energy > annealing.lowest_energy:
            annealing.load(annealing.lowest_keys, 0)
        self._tabu_share = tuning.tabu_shares[not before > annealed <= annealing.lowest_energy]
        yield True

    def _sort_by_time(self) -> None:
        """Lists the keys of a schedule in the order in which they start, if that is no worse."""
        annealing, current = self.annealing, self.annealing.decoder.current
        if annealing.measure.is_timed:
            keys, ends = current.keys.tolist(), current.first_step.tolist()[1:]
            starts = [annealing.measure.start_of(max(0, end - 1)) for end in ends]
            ordered = [keys[k] for k in sorted(range(len(keys)), key=starts.__getitem__)]
            self._meter.spend(100 * len(keys))
            if annealing.energy_of(ordered, 0) <= annealing.energy + annealing.temperature:
                annealing.load(ordered, 0)
