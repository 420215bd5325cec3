"""Reads the actions as Datalog rules, to find the atoms and bindings that can be reached."""
