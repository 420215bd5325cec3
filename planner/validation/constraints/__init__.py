"""Constraints and preferences, as monitors that watch the run of a plan."""
