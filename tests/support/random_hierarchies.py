"""Seeded random hierarchies over the random tasks, and what they mean, as plainly as possible."""

import random
from functools import cache

from planner.parsing.reader import read_problem
from planner.support.budget import Budget
from tests.support.random_tasks import DERIVED, FLUENT, STATIC, Writer, declare, form, random_task
from tests.support.reference import Reference, ground

TASKS = {"t0": (), "t1": ("place",), "t2": ("thing", "place"), "t3": ("place", "place")}


@cache
def random_hierarchy(seed, **features):
    """Mostly one that can end in several states, with a goal that tells one from the others."""
    rng = random.Random(f"hierarchy {seed} {features}")
    for _ in range(rng.choice([1, 15, 15, 15])):
        domain, problem = draw(rng, *random_task(seed, **features), features)
        reference = HierarchyReference(read_problem(domain, problem % "", Budget())[0])
        if len(ends := sorted(map(sorted, reference.final_states()))) > 2:
            break
    atoms = sorted({atom for end in ends for atom in reference.initial.symmetric_difference(end)})
    goal = [
        form(*atom) if atom in (target if rng.random() < 0.8 else ()) else form("not", form(*atom))
        for target in rng.sample(ends, min(1, len(ends)))
        for atom in rng.sample(atoms, min(3, len(atoms)))
    ]
    return domain, problem % " ".join(goal)


def draw(rng, domain, problem, features):
    """Methods recurse anywhere, and have free, narrowed, repeated and constant arguments."""
    flat = read_problem(domain, problem, Budget())[0]
    adl, derived = features.get("adl", False), features.get("derived", False)
    writer = Writer(rng, True, False, adl, derived)
    writer.constants = {name: each.type_name for name, each in flat.domain.constants.items()}
    objects = {name: each.type_name for name, each in flat.objects.items()}
    actions = {
        name: tuple(each.type_name for each in action.parameters)
        for name, action in flat.domain.actions.items()
    }

    def task(name, types, scope, known):
        terms = []
        for kind in types:
            options = writer.fitting(known | scope, kind)
            if not options or (len(scope) < 3 and writer.chance(0.5)):
                options = [f"?m{len(scope)}"]
                scope[options[0]] = rng.choice([kind] * 8 + ["object"])
            terms.append(rng.choice(options))
        return form(name, *terms)

    def subtasks(scope, known, counts, odds_of_action):
        choices = writer.some(lambda: actions if writer.chance(odds_of_action) else TASKS, counts)
        listed = [task(*rng.choice(list(each.items())), scope, known) for each in choices]
        return form("and", *listed)

    sections = []
    for name, types in TASKS.items():
        parameters = declare({f"?a{n}": kind for n, kind in enumerate(types)})
        sections.append(f"(:task {name} :parameters ({parameters}))")
        for number in range(rng.choice([1, 2, 3, 3])):
            scope = {}
            head = task(name, types, scope, writer.constants)
            body = subtasks(scope, writer.constants, [0, 1, 1, 2, 2, 3], 0.6)
            scope |= {"?only": rng.choice(["place", "thing"])} if writer.chance(0.2) else {}
            readable = FLUENT | STATIC | (DERIVED if derived else {})
            conditions = [
                writer.condition(scope, readable) for _ in range(rng.choice([0, 0, 1, 2]))
            ]
            sections.append(
                f"(:method {name}-{number} :parameters ({declare(scope)}) :task {head}\n"
                f"  :precondition {form('and', *conditions)} :ordered-subtasks {body})"
            )
    scope = {}
    root = subtasks(scope, objects, [1, 2, 3], 0.1)
    network = f"(:htn :parameters ({declare(scope)}) :ordered-subtasks {root})"
    metric = "(:metric minimize (total-cost))" if flat.minimises_cost else ""
    start = problem[: problem.index("(:goal")].replace("(:init", f"{network} (:init")
    problem = f"{start} (:goal (and %s)) {metric})"
    return domain.rstrip()[:-1] + "\n".join(sections) + ")", problem


class HierarchyReference(Reference):
    def __init__(self, problem):
        super().__init__(problem)
        self.methods = problem.domain.hierarchy.methods
        self.tasks = problem.domain.hierarchy.tasks
        self.facts = cache(self.with_derived)
        self.moves = cache(lambda state: {n: after for n, _, after in self.successors(state)})
        self.networks = cache(self._networks)

    def _networks(self, task, state, only=None):
        """The ground subtasks of each method for a task, or with None of the initial network."""
        options = [(None, self.problem.network)]
        if task is not None:
            declared = self.tasks[task[0]].parameters
            if task[1:] not in {tuple(each.values()) for each in self.bindings(declared, {})}:
                return set()
            options = [(m.task, m.network) for n, m in self.methods.items() if only in (None, n)]
        return {
            tuple(ground(each.predicate, each.terms, binding) for each in network.subtasks)
            for head, network in options
            if head is None or head.predicate == task[0]
            for binding in self.bindings(network.parameters, {})
            if head is None or ground(head.predicate, head.terms, binding) == task
            if self.holds(network.condition, self.facts(state), binding)
        }

    def final_states(self):
        """Grows the set of states in which each task can end, from each state, to a fixpoint."""
        ends = {(None, self.initial): frozenset()}

        def after(task, state):
            if task[0] in self.tasks:
                return ends.setdefault((task, state), frozenset())
            return {self.moves(state).get(form(*task))} - {None}

        before = None
        while ends != before:
            before = dict(ends)
            for task, start in before:
                for network in self.networks(task, start):
                    states = {start}
                    for subtask in network:
                        states = {end for state in states for end in after(subtask, state)}
                    ends[task, start] |= states
        return ends[None, self.initial]

    def accepts(self, steps, root, tasks):
        """`steps` maps ids to actions, in order, and `tasks` to (task, method, ids)."""
        visited, state = [], self.initial

        def carry_out(task, method, ids):
            nonlocal state
            if not all(number in steps or number in tasks for number in ids):
                return False
            listed = tuple(steps[n] if n in steps else tasks[n][0] for n in ids)
            if listed not in self.networks(task, state, method):
                return False
            for number in ids:
                if number in visited:
                    return False
                visited.append(number)
                if number in steps:
                    state = self.moves(state).get(form(*steps[number]))
                    if state is None:
                        return False
                elif tasks[number][0][0] not in self.tasks or not carry_out(*tasks[number]):
                    return False
            return True

        return (
            carry_out(None, None, root)
            and len(visited) == len(steps) + len(tasks)
            and [number for number in visited if number in steps] == list(steps)
            and self.is_goal(state)
        )


class Tree:
    """A hierarchical plan that can be changed, and written out again."""

    def __init__(self, plan):
        self.steps = {
            number: (step.action, *step.arguments)
            for number, step in zip(plan.tree.step_ids, plan.steps, strict=True)
        }
        self.root = list(plan.tree.root)
        self.tasks = {
            number: [(task.action, *task.arguments), method, list(ids)]
            for number, (task, method, ids) in plan.tree.applications.items()
        }

    def lists(self):
        return [self.root, *(ids for _, _, ids in self.tasks.values())]

    def text(self):
        rows = [(number, *step) for number, step in self.steps.items()]
        rows.append(("root", *self.root))
        rows += [(n, *task, "->", method, *ids) for n, (task, method, ids) in self.tasks.items()]
        return "\n".join(["==>", *(" ".join(map(str, row)) for row in rows), "<=="])
