"""What each release promised. These tests use only its public surface, and are never edited.

They import nothing from the other tests, so they can be run against that release too. A later
release may add flags, keys and names, so most assertions ask for a subset.
"""
