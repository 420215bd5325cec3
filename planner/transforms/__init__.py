"""Turns a task into an easier one, and maps the plans of that back.

The transforms remove constraints, time and chosen fluents, move the start to a later time, or put a
bound on the metric. `Transformed` says which results carry over.
"""
