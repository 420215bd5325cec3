"""Planning with time: a sequential plan is found first, and its steps are then scheduled."""
