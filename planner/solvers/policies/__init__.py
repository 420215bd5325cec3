"""Policies for uncertain outcomes that the agent can see."""
