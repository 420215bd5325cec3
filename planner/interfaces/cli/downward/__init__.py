"""Standing in for Fast Downward's driver."""
