"""The checker. It interprets the lifted model and shares no code with the planner."""
