"""Deorders a plan: it finds the least orderings that its steps need, and their slack."""
