"""Limits, counted work, containers and forks. Nothing in here knows of planning."""
