"""From the lifted model to the ground task."""
