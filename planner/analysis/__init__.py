"""What can be said of a task besides its plans: warnings, causes, differences and views."""
