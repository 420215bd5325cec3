"""Arrays, tables, bit sets and queues. Nothing in here knows about planning."""
