"""The commands. Only this package prints or exits.

A command owns its process, so it may spare itself the cycle collector's scans: of each module as it
loads, of the growing model again and again, and of everything on the way out.
"""

import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)
