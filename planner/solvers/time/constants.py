"""Defines the constants of the temporal kernels. It is not compiled, so any module can use it."""

# The search counts time in ticks.
TICKS_PER_UNIT = 1_000_000

# The search shortens a duration, or a wait between timed effects, to about this many ticks.
LONGEST_DURATION, LONGEST_WAIT = 10**15, 10**16

# The length of a path that does not exist, and the upper bound of a duration that has none.
NO_PATH, FOREVER = -(2**61), 2**61

# The kinds of step. See `StepSchema`.
WHOLE, START, END, GUARD, INSTANT, TIMED = range(6)

# The rows of a step's block in a `StepTable`.
FIRST, LAST, PROMISE, WATCH, ROWS_PER_BLOCK = range(5)

# A temporal network uses the columns before this one for its own bookkeeping.
FIRST_SLOT = 8
