"""Improves a first plan, and repairs a plan that is invalid."""
