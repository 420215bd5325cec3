"""Writes a ground task in Fast Downward's SAS format, version 3."""

from collections.abc import Iterable, Iterator

from planner.analysis.inspection.export.ground_task import possible_actions, possible_axioms
from planner.grounding.task.task import Task
from planner.support.meter import Meter

MOST_COST = 2**31 - 1
_VERSION = "begin_version\n3\nend_version\n"


def _block(name: str, *lines: object) -> str:
    return "\n".join([f"begin_{name}", *map(str, lines), f"end_{name}\n"])


def _counted(blocks: Iterable[str]) -> Iterator[str]:
    listed = list(blocks)
    yield f"{len(listed)}\n"
    yield from listed


def trivial_sas(is_solvable: bool) -> str:
    """Returns a task with no actions. The format has no empty goal, and no false one."""
    variable = _block("variable", "var0", -1, 2, "Atom goal()", "NegatedAtom goal()")
    start, goal = _block("state", int(not is_solvable)), _block("goal", 1, "0 0")
    return f"{_VERSION}{_block('metric', 0)}1\n{variable}0\n{start}{goal}0\n0\n"


def sas_text(task: Task, meter: Meter) -> str:
    goal = task.goal.tolist()
    variable_of, first = task.variable_of.tolist(), task.first_fact.tolist()
    if not goal or len({variable_of[fact] for fact in goal}) < len(goal):
        return trivial_sas(not goal)
    value = [fact - first[variable] for fact, variable in enumerate(variable_of)]
    pair = [f"{variable} {value[fact]}" for fact, variable in enumerate(variable_of)]
    costs, axioms = task.cost.tolist(), list(possible_axioms(task, meter))

    def facts(row: list[int]) -> list[object]:
        meter.spend(len(row))
        return [len(row), *map(pair.__getitem__, row)]

    def operators() -> Iterator[str]:
        for action, effects in possible_actions(task, meter):
            needs = task.precondition.row(action)
            before = {variable_of[fact]: value[fact] for fact in needs}
            changed, lines = set(), []
            for condition, row in effects:
                when = " ".join(map(str, facts(condition))) if condition else 0
                for fact in row:
                    changed.add(variable := variable_of[fact])
                    lines.append(f"{when} {variable} {before.get(variable, -1)} {value[fact]}")
            prevail = facts([fact for fact in needs if variable_of[fact] not in changed])
            name = task.action_name(action)[1:-1]
            yield _block("operator", name, *prevail, len(lines), *lines, costs[action])

    variables = (
        _block("variable", f"var{v}", layer, first[v + 1] - first[v], *_values(task, v, meter))
        for v, layer in enumerate(_layers(task, axioms, meter))
    )
    groups = (task.mutex_groups.row(group) for group in range(task.mutex_groups.count))
    start = [value[fact] for fact in task.initial.tolist()]
    start += [0] * (task.variables - task.basic_variables)
    return "".join(
        [
            _VERSION,
            _block("metric", int(not set(costs) <= {1})),
            *_counted(variables),
            *_counted(
                _block("mutex_group", *facts(group))
                for group in groups
                if len({variable_of[fact] for fact in group}) > 1
            ),
            _block("state", *start),
            _block("goal", *facts(goal)),
            *_counted(operators()),
            *_counted(
                _block("rule", *facts(body), f"{variable_of[head]} 0 1") for head, body in axioms
            ),
        ]
    )


def _values(task: Task, variable: int, meter: Meter) -> list[str]:
    facts = range(task.first_fact.items[variable], task.first_fact.items[variable + 1])
    names = []
    for fact in facts:
        meter.spend(200)
        name, *objects = (task.atom_name(fact) or f"(condition@{variable})")[1:-1].split()
        names.append(f"Atom {name}({', '.join(objects)})")
    if not task.is_atom.items[facts[0]]:
        names[0] = f"Negated{names[1]}" if len(facts) == 2 else "<none of those>"
    return names


def _layers(task: Task, axioms: list[tuple[int, list[int]]], meter: Meter) -> list[int]:
    """Returns each variable's layer: -1 if it is basic, and else above any that it negates."""
    basic, variable_of = task.basic_variables, task.variable_of.tolist()
    layers = [-1] * basic + [0] * (task.variables - basic)
    readers: dict[int, list[tuple[int, int]]] = {}
    for head, body in axioms:
        for fact in body:
            if variable_of[fact] >= basic:
                is_negated = not task.is_atom.items[fact]
                readers.setdefault(variable_of[fact], []).append((variable_of[head], is_negated))
    pending = list(readers)
    while pending:
        meter.spend(100)
        for reader, step in readers.get(variable := pending.pop(), ()):
            if layers[reader] < layers[variable] + step:
                layers[reader] = layers[variable] + step
                pending.append(reader)
    return layers
