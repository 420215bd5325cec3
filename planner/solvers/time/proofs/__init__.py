"""Lower bounds and optimal schedules for a temporal problem."""
