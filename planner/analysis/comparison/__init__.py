"""Sets a model beside a reference with the same names, for `planner compare`."""
