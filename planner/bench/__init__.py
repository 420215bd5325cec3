"""Benchmarking: generated tasks, suites, runs under limits, and their results."""
