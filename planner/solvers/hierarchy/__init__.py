"""Hierarchical planning: progression through totally ordered networks, with no grounding."""
