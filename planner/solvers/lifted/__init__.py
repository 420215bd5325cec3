"""Plans without grounding, for STRIPS tasks that have too many actions to list."""
