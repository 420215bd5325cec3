"""The ranges of costs. This module stays interpreted, so that any other can import its names."""

# The scaled cost of an action, and of a path. Two such costs still add up within 62 bits.
MAX_COST = 2**60

# Heuristic values clamp here, which keeps an admissible one admissible.
MAX_ESTIMATE = 2**30 - 1

# The heuristic value of a state from which the goal is provably unreachable.
DEAD_END = 2**31 - 1


class CostOverflow(OverflowError):
    """A cost has passed MAX_COST."""
