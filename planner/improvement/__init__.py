"""Better plans from a first one, and the repair of a plan that is wrong."""
