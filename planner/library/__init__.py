"""What `import planner` offers."""
