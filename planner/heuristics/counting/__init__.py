"""Operator counting: lower bounds from how often a plan must take each action."""
