"""Compiles constraints and preferences away."""

HELPER = "/"  # starts the name of each action that the plan leaves out; no name in a file has it
