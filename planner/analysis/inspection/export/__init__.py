"""The ground task, written for other programs."""
