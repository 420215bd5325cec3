"""Reads plans, in the notations of planners, people and language models."""
