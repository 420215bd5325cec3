"""The error for a benchmark that cannot start, or cannot go on."""


class BenchError(Exception):
    """A benchmark cannot start or cannot go on. The message is for the user."""
