"""Each transform turns a task into an easier one, and maps its plans back."""
