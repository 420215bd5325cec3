"""The forward searches that the portfolios are made of, one file each."""
