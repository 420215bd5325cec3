"""Estimates the cost from a state to the goal, by relaxations, landmarks and abstractions.

It also holds novelty, and the adapter for a heuristic that the user writes.
"""
