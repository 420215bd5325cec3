"""Describes a numeric task as a STRIPS task with the same symmetries (Shleyfman et al. 2023)."""

from collections import Counter
from collections.abc import Hashable

from planner.grounding.task.task import Task
from planner.support.meter import Meter


def numeric_structure(task: Task, meter: Meter) -> Task | None:
    """Returns None unless the task is linear in integers, and has fixed costs.

    Slot s becomes the fact `task.facts + s`. Each distinct update becomes a further fact, among
    the effects of its actions. Extra actions link those, and the comparisons, to their slots. The
    cost of a link is negative, and stands for its meaning, such as a weight.

    Only slots that start alike are exchanged, since heuristics rely on the values that each can
    reach from its start.
    """
    numbers, labels, markers = task.numbers, dict[Hashable, int](), dict[Hashable, int]()
    if (ranges := numbers.ranges()) is None or not task.has_fixed_costs:
        return None
    actions: list[tuple[list[int], list[int], int]] = []

    def link(fact: int, meaning: Hashable, *slots: int) -> None:
        label = labels.setdefault(meaning, -1 - len(labels))
        actions.append(([fact], [task.facts + slot for slot in slots], label))

    def link_form(fact: int, constant: int, terms: tuple[tuple[int, int], ...]) -> None:
        link(fact, ("constant", constant))
        for slot, weight in terms:
            link(fact, ("weight", weight), slot)

    for slot, start_and_ends in enumerate(zip(numbers.initial_values(), ranges, strict=True)):
        link(task.facts + slot, start_and_ends)
    for comparison, fact in enumerate(numbers.fact_of.tolist()):
        link_form(fact, *numbers.form(comparison))
    for action, cost in enumerate(task.cost.tolist()):
        meter.spend(5000)
        effects = task.effect.row(action)
        updates = Counter((s, adds, numbers.form(f)) for s, adds, f in numbers.updates_of(action))
        for update in updates.items():
            if update not in markers:
                (slot, is_additive, amount), times = update
                markers[update] = task.facts + task.fluents + len(markers)
                link(markers[update], ("target", is_additive, times), slot)
                link_form(markers[update], *amount)
            effects.append(markers[update])
        actions.append((task.precondition.row(action), effects, cost))
    return task.with_markers(task.fluents + len(markers), actions)
