"""Defines the lifted model: domains, problems and plans as written, solutions and results."""
