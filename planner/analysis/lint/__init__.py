"""What is wrong with a model: the warnings of `planner check`, and why there is no plan."""
