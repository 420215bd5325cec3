"""Builds pattern databases and Cartesian abstractions, and partitions costs among them."""
