"""The search algorithms, and what they share."""
