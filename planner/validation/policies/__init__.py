"""Checks a policy, or a plain plan, against a task with uncertainty."""
