"""What the manual of each release promised, and the files that each release stored.

A test here asserts only what that manual shows, so more flags, keys and fields may be added. The
tests import nothing from the other tests, so they can be run against their release too.
"""
