"""Search over plans: it changes the few decisions of a plan, and rebuilds the steps between them.

`routes` finds the steps that only move a vehicle, and `keys` groups the others into decisions.
`decoding` turns a list of keys into a plan, `moves` changes such a list, and `annealing` searches.
"""
