"""`python -m planner`."""

from planner.cli.launch import main

main()
