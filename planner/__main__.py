"""`python -m planner`."""

from planner.interfaces.cli.launch import main

main()
