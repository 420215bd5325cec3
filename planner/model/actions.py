"""Action schemas."""

from fractions import Fraction

from planner.model.formulas import Effect, Element, Formula, FunctionTerm, TypedName
from planner.support.records import record

# What an action adds to total-cost, where that is a number or a static function.
# Every `match` on one ends in `assert_never`.
Amount = Fraction | FunctionTerm


@record
class Action(Element):
    """An action schema. `costs` are what it adds to total-cost, and none of them is negative."""

    name: str
    parameters: tuple[TypedName, ...]
    precondition: Formula
    effects: tuple[Effect, ...]
    costs: tuple[Amount, ...]

    senses = False  # see `uncertainty.SensingAction`


@record
class HelperAction(Action):
    """An action that a transform adds, and that no plan shows. A message gives its `meaning`."""

    meaning: str


VIOLATION = "a preference's violation"  # the meaning of a helper that gives one up, at its price
