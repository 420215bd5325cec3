"""`python -m planner`."""

from planner.cli.main import main

main(prog_name="planner")
