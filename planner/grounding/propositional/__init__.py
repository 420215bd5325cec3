"""Turns the reachable bindings into ground operators over numbered atoms."""
