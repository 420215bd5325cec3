"""Fact landmarks, orders between goals, and the landmark-count heuristic."""
