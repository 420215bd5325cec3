"""The searches of a planning course that no portfolio uses."""
