"""Puts into words why a step or the goal fails, and what would help."""
