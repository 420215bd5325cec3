"""Makes ground tasks from parts, for solvers that ask many classical questions."""

from collections.abc import Mapping, Sequence

from planner.grounding.task.task import Task
from planner.model.features import Feature
from planner.support.containers.arrays import IntList, Rows

Facts = Sequence[int]
# A precondition, the sure effects, and pairs of a condition and its effects, with deletes first
Operator = tuple[Facts, Facts, Sequence[tuple[Facts, Facts]]]


def starting_in(task: Task, facts: Facts) -> Task:
    other = task.with_costs(task.cost)
    other.initial = IntList(facts)
    return other


def with_clauses(task: Task, clauses: Mapping[int, Sequence[frozenset[int]]]) -> Task:
    """Returns the task in which some actions also need a fact of each of their clauses."""
    other, heads = task.with_costs(task.cost), {}
    other.first_fact = IntList(task.first_fact.tolist())
    other.variable_of, other.is_atom = (
        IntList(task.variable_of.tolist()),
        IntList(task.is_atom.tolist()),
    )
    other.axiom_head, other.axiom_body = IntList(task.axiom_head.tolist()), Rows()
    other.precondition = Rows()
    for axiom in range(task.axiom_body.count):
        other.axiom_body.copy_row(task.axiom_body, axiom)
    for action in range(task.actions):
        other.precondition.push_row(task.precondition, action)
        for clause in clauses.get(action, ()):
            if clause not in heads:
                bodies = [[fact] for fact in sorted(clause)]
                heads[clause] = min(clause) if len(clause) == 1 else _add_derived(other, bodies)
            other.precondition.push(heads[clause])
        other.precondition.end_set()
    return other


def binary_task(
    truths: Sequence[bool],
    derived: Sequence[Sequence[Facts]],
    operators: Sequence[Operator],
    goal: Facts,
) -> Task:
    """Returns a task in which variable v has the facts 2v, for false, and 2v + 1.

    The basic variables start with these `truths`. Each of the `derived` has its axioms' bodies.
    """
    task = Task(str, str)
    for truth in truths:
        task.initial.push(_add_variable(task) - 1 + truth)
    task.basic_variables, task.features = task.variables, frozenset([Feature.NEGATION])
    for bodies in derived:
        _add_derived(task, bodies)
    task.goal, task.actions = IntList(sorted(set(goal))), len(operators)
    for precondition, effects, conditional in operators:
        _add_row(task.precondition, precondition)
        _add_row(task.effect, effects)
        task.cost.push(1)
        for condition, facts in conditional:
            _add_row(task.conditional_condition, condition)
            _add_row(task.conditional_effect, facts)
        task.first_conditional.push(task.conditional_effect.count)
    if task.conditional_effect.count:
        task.features |= {Feature.CONDITIONAL_EFFECTS}
    return task


def _add_row(rows: Rows, facts: Facts) -> None:
    for fact in facts:
        rows.push(fact)
    rows.end_set()


def _add_variable(task: Task) -> int:
    """Adds a variable with two facts, and returns the true one."""
    for truth in range(2):
        task.variable_of.push(task.variables)
        task.is_atom.push(truth)
    task.variables, task.facts = task.variables + 1, task.facts + 2
    task.first_fact.push(task.facts)
    return task.facts - 1


def _add_derived(task: Task, bodies: Sequence[Facts]) -> int:
    head = _add_variable(task)
    for body in bodies:
        _add_row(task.axiom_body, body)
        task.axiom_head.push(head)
    if Feature.DISJUNCTION not in task.features:
        task.features |= {Feature.DISJUNCTION}
    return head
