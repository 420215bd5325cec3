"""A PDDL planner and plan validator."""
