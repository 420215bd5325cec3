"""Follows a plan while it runs: the world as it is, the forecast of the rest, and replanning."""
