"""Builds the model from the syntax tree, and checks its names and types."""
