"""Does the second half of grounding: relevance, mutex groups, and the finite-domain task."""

from collections.abc import Callable, Collection
from fractions import Fraction
from functools import partial

from planner.grounding.finite_domain.encoding import Encoder
from planner.grounding.finite_domain.mutexes import mutex_groups
from planner.grounding.finite_domain.variables import Variables
from planner.grounding.propositional.limits import naming_largest_part
from planner.grounding.propositional.operators import Atoms
from planner.grounding.propositional.task import PropositionalTask
from planner.grounding.task.constants import MAX_COST, NumberOverflow
from planner.grounding.task.task import Objective, Task
from planner.model.features import Capability, Feature, Features
from planner.model.formulas import parenthesised
from planner.model.solutions import Unsolvable
from planner.support.containers.arrays import IntList
from planner.support.diagnostics import InputError
from planner.support.numbers import exact_cost

# A problem may use these and still have none in its ground task. Any other feature always stays.
MAY_BE_COMPILED_AWAY = frozenset(
    {Feature.DISJUNCTION, Feature.CONDITIONAL_EFFECTS, Feature.DERIVED_PREDICATES, Feature.NUMBERS}
)


def ground(
    propositional: PropositionalTask,
    *,
    prune: bool = True,
    refute: bool = True,
    strips_for: Capability | None = None,
    boxed: bool = False,
    assume_signs: bool = False,
    keep: Collection[int] = (),
    keep_idle: bool = False,
) -> Task:
    """Returns the task to search, or raises Unsolvable.

    Without `prune`, it keeps even what cannot matter to the goal. Without `refute`, it keeps a goal
    that a mutex rules out. `strips_for` is a search that needs the STRIPS form of the task too.
    With `boxed`, all numbers are exact fractions, and none can overflow. With `assume_signs`, a
    cost that may or may not be negative stays a cost, with a `doubt` in the task's objective.
    The numeric fluents to `keep` are part of each state, even if no condition reads them. With
    `keep_idle`, it keeps every atom, and even the actions that change nothing.
    """
    if keep_idle:
        propositional.pruning.require_every_action()
    finish = partial(_ground, propositional, prune, keep_idle, refute, strips_for)
    with naming_largest_part(propositional.program, propositional.database):
        try:
            return finish(boxed, assume_signs, keep)
        except NumberOverflow:
            return finish(True, assume_signs, keep)


def _ground(
    propositional: PropositionalTask,
    prune: bool,
    keep_idle: bool,
    refute: bool,
    strips_for: Capability | None,
    boxed: bool,
    assume_signs: bool,
    keep: Collection[int],
) -> Task:
    atoms, operators, pruning = propositional.atoms, propositional.operators, propositional.pruning
    meter, goal = propositional.database.meter, propositional.goal
    if goal is None or not all(pruning.reached[literal] for literal in goal):
        from planner.grounding.explanation import why_unreachable

        raise why_unreachable(propositional)
    pruning.regress(goal if prune and not keep_idle else range(2 * atoms.count))
    numeric = None
    if propositional.comparisons is not None:
        from planner.grounding.numeric.encoding import NumericEncoder

        numeric = NumericEncoder(
            propositional, propositional.comparisons, prune, boxed, assume_signs, keep
        )
    groups = mutex_groups(atoms, operators, pruning, meter)
    if refute:
        _check_goal_is_consistent(propositional, goal, groups)

    variables = Variables(atoms, operators, pruning, groups, goal, meter)
    encoder = Encoder(atoms, operators, pruning, variables, meter)
    task = Task(
        _action_namer(propositional, encoder.sources), partial(_atom_name, atoms, encoder.atom_of)
    )
    task.cost_scale = propositional.cost_scale
    task.sources, task.atom_of = encoder.sources, encoder.atom_of
    encoder.encode(task, goal, groups)
    task.objective = Objective(start=propositional.problem.initial_cost)
    if numeric is not None:
        numeric.encode(task, encoder)
    _check_costs(propositional, task, encoder.sources)
    task.features = _features_left(propositional, task, encoder.atom_of)
    if strips_for is not None:
        from planner.grounding.strips import strips_task

        if task.numbers is not None:
            raise strips_for.refusal(propositional.features[Feature.NUMBERS])
        task.strips = strips_task(propositional, encoder.sources.tolist(), groups, strips_for)
    return task


def _features_left(propositional: PropositionalTask, task: Task, atom_of: IntList) -> Features:
    """Returns the features of the problem, less those that grounding has compiled away."""
    left = set(propositional.features.keys() - MAY_BE_COMPILED_AWAY)
    if task.conditional_effect.count:
        left.add(Feature.CONDITIONAL_EFFECTS)
    if task.numbers is not None:
        left.add(Feature.NUMBERS)
    for variable in range(task.basic_variables, task.variables):
        atom = atom_of.items[task.first_fact.items[variable] + 1]
        if propositional.comparisons and atom in propositional.comparisons.inequality_of:
            continue
        is_helper = propositional.atoms.predicate.items[atom] < 0
        left.add(Feature.DISJUNCTION if is_helper else Feature.DERIVED_PREDICATES)
    return frozenset(left)


def _atom_name(atoms: Atoms, atom_of: IntList, fact: int) -> str:
    return atoms.name(2 * atom_of.items[fact]) if atom_of.items[fact] >= 0 else ""


def _check_goal_is_consistent(
    propositional: PropositionalTask, goal: tuple[int, ...], groups: list[list[int]]
) -> None:
    wanted = set(goal)
    atoms = {literal >> 1 for literal in goal if not literal & 1}
    clashes = [(literal - 1, literal) for literal in goal if literal & 1 and literal - 1 in wanted]
    for group in groups:
        if len(shared := atoms.intersection(group)) > 1:
            clashes.append((2 * min(shared), 2 * max(shared)))
    if clashes:
        one, other = map(propositional.atoms.name, clashes[0])
        raise Unsolvable(f"The goals `{one}` and `{other}` are never true at the same time.")


def _action_namer(propositional: PropositionalTask, sources: IntList) -> Callable[[int], str]:
    """Returns a function that names an action. It keeps only the tables that names need."""
    schemas, rows = propositional.operators.schema, propositional.operators.row
    objects = propositional.database.object_names
    bindings = [
        (schema.action_name, propositional.database.tables[schema.name])
        for schema in propositional.program.schemas
    ]

    def name(action: int) -> str:
        operator = sources.items[action]
        schema_name, table = bindings[schemas.items[operator]]
        return parenthesised(schema_name, *(objects[o] for o in table.row(rows.items[operator])))

    return name


def _check_costs(propositional: PropositionalTask, task: Task, sources: IntList) -> None:
    costs = task.cost.tolist()
    if max(costs, default=0) > MAX_COST:
        action = costs.index(max(costs))
        origin = propositional.schema_of(sources.items[action]).origin
        assert origin is not None
        unit = exact_cost(Fraction(1, task.cost_scale))
        message = (
            f"the cost of `{task.action_name(action)}` is too large to add up exactly: the limit is"
            f" 2^60 steps of {unit}; use smaller costs or fewer decimal places"
        )
        raise InputError([origin.span.error(message)], "unsupported")
