"""The heuristics that ignore delete effects: h_max, h_add, h_FF and LM-cut."""
