"""Adds numbers and a metric to a ground task. Nothing here is imported for a classical one."""
