"""Decides which searches run for the given options, and how they share the work."""
