"""What conditions and actions mean in a state, worked out without grounding."""
