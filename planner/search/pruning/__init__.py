"""Symmetries and stubborn sets, which let A* skip states and still be optimal."""
