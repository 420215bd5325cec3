"""Searches a ground task: the engines, their portfolios, pruning, SAT and textbook methods."""
