"""What the temporal kernels share. This stays interpreted, so that any module can import it."""

# The search counts time in ticks.
TICKS_PER_UNIT = 1_000_000

# In ticks, how long the search takes a duration to be at most, and a wait between timed effects.
LONGEST_DURATION, LONGEST_WAIT = 10**15, 10**16

# The length of a path that does not exist, and the upper bound of a duration that has none.
NO_PATH, FOREVER = -(2**61), 2**61

# The kinds of step. See `StepSchema`.
WHOLE, START, END, GUARD, INSTANT, TIMED = range(6)

# The rows of a step's block in a `StepTable`.
FIRST, LAST, PROMISE, WATCH, ROWS_PER_BLOCK = range(5)

# The columns of a temporal network before this one are its own.
FIRST_SLOT = 8
