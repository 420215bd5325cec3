"""A decomposition drawn as a tree, in plain text."""

from collections.abc import Iterator

from planner.model.plan import Plan

_DEEPEST_INDENT = 30


def tree_lines(plan: Plan) -> Iterator[str]:
    """Yields the lines of the tree.

    Past a certain depth, a line gives its depth as a number and is indented no further.
    """
    assert plan.tree is not None
    steps = dict(zip(plan.tree.step_ids, plan.steps, strict=True))
    stems: list[str] = []
    yield "root"
    for number, depth, is_last in plan.tree.walk():
        if number in steps:
            label = str(steps[number])
        else:
            task, method, _ = plan.tree.applications[number]
            label = f"{task} -> {method}"
        stems[depth:] = ["    " if is_last else "|   "]
        indent = "".join(stems[: min(depth, _DEEPEST_INDENT)])
        branch = f"[{depth + 1}]" if depth >= _DEEPEST_INDENT else "`--" if is_last else "|--"
        yield f"{indent}{branch} {number} {label}"
