"""One run of the planner, from the files to a checked plan."""
