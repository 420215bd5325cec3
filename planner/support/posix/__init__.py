"""All that needs POSIX. Elsewhere `--jobs` uses one process, and benchmarks cannot be run."""

import os

IS_POSIX = os.name == "posix"
