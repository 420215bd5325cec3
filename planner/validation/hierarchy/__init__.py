"""Checks the decomposition of a hierarchical plan."""
