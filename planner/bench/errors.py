"""The error for a benchmark that cannot start, or cannot go on."""


class BenchError(Exception):
    """Its message is for the user."""
