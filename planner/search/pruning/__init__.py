"""Prunes a search by h2 mutexes, symmetries and stubborn sets. Each keeps some cheapest plan."""
