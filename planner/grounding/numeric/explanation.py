"""Explains why a comparison can never hold."""

from collections.abc import Iterator

from planner.grounding.datalog.conditions import Compared, Condition, Literal, Operation, Quantity
from planner.grounding.datalog.database import Binding
from planner.grounding.expressions.forms import NO_VALUE, fluents_in, value_of
from planner.grounding.propositional.task import PropositionalTask
from planner.support.numbers import number_text

_MOST_VALUES_NAMED = 4


def why_never(propositional: PropositionalTask, compared: Compared, binding: Binding) -> str:
    """Returns a clause such as "`(fuel t1)` is 7, and no reachable action raises it"."""
    assert propositional.comparisons is not None
    fluents, clauses = propositional.comparisons.fluents, dict[str, None]()
    sides = compared.left, compared.right
    for term in terms_in(compared):
        name = f"`{propositional.show(term, binding)}`"
        if not binding.keys() >= set(term.free):
            if not any(key[0] == term.predicate for key in propositional.problem.values):
                return f"{name} has no value in :init"
            continue
        if (form := fluents.form(term, binding)) == NO_VALUE:
            return f"{name} has no value in :init, and no reachable action assigns one"
        if (start := value_of(form, fluents.initial.__getitem__)) is not None:
            moved = set(fluents_in(form))
            ways = {"raises": fluents.can_rise, "lowers": fluents.can_fall}
            barred = [verb for verb, movable in ways.items() if moved.isdisjoint(movable)]
            verb = "changes" if len(barred) == 2 else "".join(barred)
            limit = f", and no reachable action {verb} it" if verb else ""
            clauses[f"{name} is {number_text(start)}{limit}"] = None
    is_ground = binding.keys() >= set(compared.free)
    if is_ground and NO_VALUE in [fluents.form(side, binding) for side in sides]:
        return "it divides by zero"
    return "; ".join(list(clauses)[:_MOST_VALUES_NAMED]) or "never true"


def lacks_value(propositional: PropositionalTask, condition: Condition, binding: Binding) -> bool:
    """Returns whether the condition reads a ground term that never has a value."""
    if not isinstance(condition, Compared):
        return False
    assert propositional.comparisons is not None
    ground = (term for term in terms_in(condition) if binding.keys() >= set(term.free))
    return any(propositional.comparisons.fluents.form(t, binding) == NO_VALUE for t in ground)


def terms_in(compared: Compared) -> list[Literal]:
    return [*_terms(compared.left), *_terms(compared.right)]


def _terms(quantity: Quantity) -> Iterator[Literal]:
    if isinstance(quantity, Literal):
        yield quantity
    elif isinstance(quantity, Operation):
        for operand in quantity.operands:
            yield from _terms(operand)
