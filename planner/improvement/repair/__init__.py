"""Repairs an invalid plan with as few changes as it can find."""
