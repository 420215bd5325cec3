"""From a temporal problem to a sequential one, whose plans can then be scheduled."""
