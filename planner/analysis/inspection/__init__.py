"""Views of a task as it is written, for `planner inspect` and the simulator."""
