"""Optimal plans by operator counting, on an integer program."""
