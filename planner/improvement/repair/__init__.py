"""Mending an invalid plan with as few changes as can be found."""
