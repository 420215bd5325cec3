"""Turns a temporal problem into a sequential one, whose plans can then be scheduled."""
