"""The example domains, installed as `planner.domains`."""
