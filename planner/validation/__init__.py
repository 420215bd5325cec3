"""Checks plans. The checker interprets the lifted model and shares no code with the planner."""
