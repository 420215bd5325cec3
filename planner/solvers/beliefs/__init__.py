"""Plans and policies for an agent that sees only what it senses."""
