"""The manual's table of what is supported, made from the declared capabilities.

`python -m planner.interfaces.cli.render.support` prints it.
"""

from planner.analysis.inspection.export.ground_task import EXPORTED
from planner.analysis.inspection.simulation import SIMULATOR
from planner.model.features import Feature
from planner.solvers.ground.registry import MODES, SEARCHES
from planner.solving.repair import REPAIR
from planner.validation.checker import CHECKER


def support_table() -> str:
    columns = {
        "`validate`": CHECKER.supports,
        "`plan`": SEARCHES["auto"].supports,
        "`--anytime`": MODES["anytime"].supports,
        "`--optimal`": MODES["optimal"].supports,
        "`--top-k`": MODES["many"].supports,
        "`--parallel`": MODES["parallel"].supports,
        "`--repair`": REPAIR.supports,
        "`--dependencies`": MODES["dependencies"].supports,
        "`inspect`": SIMULATOR.supports,
        "`export`": EXPORTED,
    }
    rows = [["", *columns], ["---"] * (1 + len(columns))]
    for feature in Feature:
        rows.append([feature.value, *("yes" * (feature in each) for each in columns.values())])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    print(support_table(), end="")
