"""The ground task: integer ids, flat arrays, packed states and successors."""
