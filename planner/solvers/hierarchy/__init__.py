"""Plans for totally ordered task networks, by progression or by a classical translation."""
