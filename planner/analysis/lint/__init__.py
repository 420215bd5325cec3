"""Finds likely mistakes in a model for `planner check`, and explains why a task has no plan."""
