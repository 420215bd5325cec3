"""The solvers: one for each way to plan. Each takes a problem and yields plans, slice by slice."""
