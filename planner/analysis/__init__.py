"""Analyses a task: it warns of mistakes, explains "no plan", compares models and gives views."""
