"""Compares a model with a reference that has the same names, for `planner compare`."""
