"""Adapters for other libraries. Each needs an extra."""
