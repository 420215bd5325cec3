"""Implements the commands. Only this package prints or exits.

A command owns its process, so it may run Python's cycle collector less often. That saves scans of
each module as it loads, of the growing model, and of everything at exit.
"""

import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)
