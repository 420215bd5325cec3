"""Planning without grounding, for tasks that have too many actions to list."""
