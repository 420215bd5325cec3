"""Plans with time: it searches for a sequence of steps, and schedules those steps.

A durative action is either *compressed* into one step, or *split* into a start and an end (snap
actions). A *stage* is the ground task for one such choice. An *event* is a start, an end, an
instantaneous action or a timed effect. An *invariant* is an `over all` condition.
"""
