"""Warnings about what is legal but almost surely a mistake, for `planner check`."""
