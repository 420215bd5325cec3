"""Decoupled search, for tasks whose parts touch only a common centre."""
