"""Pattern databases and their cost partitioning."""
