"""Turns the lifted model into a ground task.

`datalog` finds what is reachable, `propositional` makes operators of it, `finite_domain` and
`numeric` encode those, and `task` holds the result. `expressions` has the numeric expressions.
"""
