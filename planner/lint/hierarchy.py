"""What is legal in a hierarchy, but almost surely a mistake."""

from collections.abc import Iterator

from planner.lint.names import warning
from planner.model.definitions import Domain
from planner.model.hierarchy import Hierarchy, Network
from planner.run.diagnostics import Diagnostic


def lint_hierarchy(domain: Domain, initial: Network | None) -> Iterator[Diagnostic]:
    """Yields warnings of tasks that cannot be done, and of networks that `plan` would refuse."""
    if (hierarchy := domain.hierarchy) is None:
        return
    methods, finished = hierarchy.methods_by_task(), _finished(hierarchy)
    for name, task in hierarchy.tasks.items():
        if not methods[name]:
            yield warning("unfinishable-task", task.span, f"task `{name}` has no method")
        elif name not in finished:
            message = f"task `{name}` can never be finished: no decomposition ends in actions alone"
            yield warning("unfinishable-task", task.span, message)
    networks = {f"method `{name}`": method.network for name, method in hierarchy.methods.items()}
    for owner, network in (
        networks | ({"the initial network": initial} if initial else {})
    ).items():
        if network.unordered:
            yield warning("partial-order", network.span, network.why_unsupported(owner))


def _finished(hierarchy: Hierarchy) -> set[str]:
    """Returns the tasks that some decomposition turns into actions, ignoring preconditions."""
    unfinished = set(hierarchy.tasks)
    while found := {
        method.task.predicate
        for method in hierarchy.methods.values()
        if method.task.predicate in unfinished
        and unfinished.isdisjoint(subtask.predicate for subtask in method.network.subtasks)
    }:
        unfinished -= found
    return hierarchy.tasks.keys() - unfinished
