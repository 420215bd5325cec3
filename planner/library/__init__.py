"""Implements the functions and classes that `import planner` offers."""
