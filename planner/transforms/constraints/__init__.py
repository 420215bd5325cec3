"""Compiles constraints and preferences away."""
